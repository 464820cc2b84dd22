from flockstep_platform.models.accounts import ApiToken, User
from flockstep_platform.models.jobs import Job
from flockstep_platform.models.projects import Column, Project, Upload
from flockstep_platform.models.teams import Invitation, Membership, Role

__all__ = [
    "ApiToken",
    "Column",
    "Invitation",
    "Job",
    "Membership",
    "Project",
    "Role",
    "Upload",
    "User",
]
