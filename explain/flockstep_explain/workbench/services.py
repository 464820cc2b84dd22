"""What people can do on the workbench."""

from flockstep.errors import InputError
from flockstep.tables.schema import Task
from flockstep.tables.wording import quote
from flockstep_explain.waiting import job_to_wait_for
from flockstep_explain.workbench.job_kinds import SNAPSHOT
from flockstep_explain.workbench.models import Expectation, Snapshot
from flockstep_features.models import Feature, Origin
from flockstep_features.stored.changes import log
from flockstep_platform.access import role_in
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Job, Project, Role, User

PREPARING = "Preparing the workbench"


def request_snapshot(*, project: Project, user: User) -> Job:
    return job_to_wait_for(
        SNAPSHOT, PREPARING, project=project, user=user, revision=project.revision
    )


def keep_workbench_current(*, project: Project, revision: int) -> None:
    """A workbench that has been opened before is made ready for the next visit."""
    if Snapshot.objects.filter(project=project, revision__lt=revision).exists():
        SNAPSHOT.start(PREPARING, project=project, revision=revision)


def may_expect(user: User, feature: Feature) -> bool:
    """Any member may set a column's expectation. For code, only its author or a reviewer."""
    role = role_in(user, feature.project)
    is_reviewer = role is not None and role.covers(Role.REVIEWER)
    return feature.origin != Origin.CODE or feature.author_id == user.pk or is_reviewer


def set_expectation(*, feature: Feature, trend: str, output: int, user: User) -> None:
    if not may_expect(user, feature):
        raise InputError(f"Only the author of “{feature}” or a reviewer can say what to expect.")
    with writing(feature.project_id):
        values = {"trend": trend, "author": user}
        Expectation.objects.update_or_create(feature=feature, output=output, defaults=values)
        reason = f"The prediction should go {trend} as it increases." if trend else "None."
        if feature.project.task == Task.MULTICLASS:
            reason = f"For {quote(feature.project.classes[output])}: {reason}"
        log(feature, "set the expected direction of", reason=reason, actor=user)
