"""Jobs that bring a project from an older version up to date. Migrations queue them."""

from collections.abc import Callable

from django.db.models import QuerySet

from flockstep.errors import InputError
from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job, Project


def finish_upgrades(project: Project, *, announce: Callable[[str], None]) -> None:
    """Run them here. One that stopped is tried again, since its cause may have been mended."""
    _stopped(project).update(status=Job.Status.QUEUED, message="", progress=0)
    finish(_upgrades(project), announce=announce)


def require_upgraded(project: Project) -> None:
    if job := _stopped(project).first():
        raise InputError(
            f"This project's upgrade stopped, so its data is out of date. An owner can see why, "
            f"and retry “{job.title}”, on the page of the data's versions."
        )


def _upgrades(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[kind.name for kind in KINDS.values() if kind.upgrades])


def _stopped(project: Project) -> QuerySet[Job]:
    return _upgrades(project).filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
