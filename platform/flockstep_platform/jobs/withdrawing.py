"""A command that is stopped deletes the jobs that it started, or a worker would still run them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.module_loading import import_string

from flockstep_platform.db.locks import writing
from flockstep_platform.jobs.kinds import KINDS, asked_for
from flockstep_platform.models import Job


@contextmanager
def withdrawing_if_stopped() -> Iterator[None]:
    jobs: list[Job] = []
    before = asked_for.set(jobs)
    try:
        yield
    except BaseException:
        for job in jobs:
            withdraw(job=job)
        raise
    finally:
        asked_for.reset(before)


def withdraw(*, job: Job) -> None:
    """Delete the job unless it is done. A worker that is running it can then write nothing more."""
    with writing(job.project_id):
        # Match the creation time too, since SQLite reuses the id of a row that was rolled back.
        same = Job.objects.filter(pk=job.pk, created_at=job.created_at)
        if same.exclude(status=Job.Status.DONE).exists():
            if undo := KINDS[job.kind].undo:
                import_string(undo)(job)
            same.delete()
