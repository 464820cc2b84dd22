"""A command that is run with --unconfined runs only the code that its user asked for."""

from collections.abc import Callable

from django.db.models import QuerySet

from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.models import Job
from flockstep_platform.unconfined import is_unconfined


def safe_to_run(waiting: QuerySet[Job], note: Callable[[str], None]) -> QuerySet[Job]:
    """Of the jobs that a command did not start, those that it may finish. It notes the others.

    Running the others confined would not be enough: a release would then run, unconfined, the
    code that they had just accepted.
    """
    if not is_unconfined():
        return waiting
    with_code = [kind.name for kind in KINDS.values() if kind.admits_code]
    for job in waiting.filter(kind__in=with_code, status=Job.Status.QUEUED).order_by("pk"):
        note(
            f"{job.title}: left for a worker, or for a command without --unconfined, "
            "because it may run or accept other people's code."
        )
    return waiting.exclude(kind__in=with_code)
