"""A view whose results come from a job starts that job on the first visit, and waits for it."""

from typing import Any

from django.db.models import Q

from flockstep_platform.db.locks import writing
from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.models import Job, Project, User


def job_to_wait_for(kind: JobKind, title: str, *, project: Project, user: User, **args: Any) -> Job:
    """The job with these arguments that is under way, or else a new one.

    A failed or cancelled job is shown only to the user who started it and can retry it. Other users
    get a new job.
    """
    shown = Q(status__in=Job.UNFINISHED) | (Q(user=user) & ~Q(status=Job.Status.DONE))
    with writing(project.pk):
        job = project.jobs.filter(shown, kind=kind.name, args=args).order_by("pk").last()
        return job or kind.start(title, project=project, user=user, **args)
