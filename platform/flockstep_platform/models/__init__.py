from flockstep_platform.models.accounts import ApiToken, User
from flockstep_platform.models.jobs import Job, PendingFolder
from flockstep_platform.models.projects import Column, Project, RelatedTable, TableVersion, Upload
from flockstep_platform.models.teams import Invitation, Membership, Role

__all__ = [
    "ApiToken",
    "Column",
    "Invitation",
    "Job",
    "Membership",
    "PendingFolder",
    "Project",
    "RelatedTable",
    "Role",
    "TableVersion",
    "Upload",
    "User",
]
