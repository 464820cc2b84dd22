"""Claiming and running jobs, and recovering those whose worker died."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from flockstep_platform.errors import InputError
from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.jobs.run import LEASE, Run, Superseded
from flockstep_platform.models import Job

MAX_CRASHES = 3

logger = logging.getLogger(__name__)
_running: set[Run] = set()


def run_job(job_id: int) -> bool:
    """Run the job here, unless someone else has it or it must wait. Says whether it ran."""
    run = _claim(job_id)
    if run is None:
        return False
    job, kind = run.job, KINDS[run.job.kind]
    try:
        with _holding(run):
            run.done(import_string(kind.function)(run, **job.args))
    except Superseded:
        pass
    except InputError as error:
        run.own_row().update(status=Job.Status.FAILED, message=str(error))
    except Exception as error:
        # The text of an unforeseen error may quote data, so it goes to the log alone.
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        message = f"Something went wrong ({type(error).__name__}). The server's log has details."
        run.own_row().update(status=Job.Status.FAILED, message=message)
    except KeyboardInterrupt:
        run.own_row().update(status=Job.Status.QUEUED)
        raise
    if kind.coalesce:
        for waiting in _like(job).filter(status=Job.Status.QUEUED):
            kind.announce(waiting)
    return True


def finish(jobs: QuerySet[Job], *, announce: Callable[[str], None] | None = None) -> None:
    """Return once none of `jobs` is unfinished, running here those that no worker has taken."""
    while pending := list(jobs.filter(status__in=Job.UNFINISHED).order_by("pk")):
        for job in pending:
            if job.status == Job.Status.QUEUED and run_job(job.pk):
                if announce:
                    job.refresh_from_db()
                    announce(f"{job.title}: {job.message or job.status}")
                break
        else:
            time.sleep(0.05)
            recover_abandoned()


def recover_abandoned() -> None:
    """Queue again the jobs whose lease ran out, and give up on those that keep crashing."""
    expired = Job.objects.filter(status=Job.Status.RUNNING, lease_until__lt=timezone.now())
    if expired.exists():
        expired.filter(crashes__gte=MAX_CRASHES - 1).update(
            status=Job.Status.FAILED,
            message=f"Its worker died {MAX_CRASHES} times. It may need more memory.",
        )
        expired.update(status=Job.Status.QUEUED, crashes=F("crashes") + 1)


def hand_back() -> None:
    """Give up this process's jobs as it stops, so the next worker need not wait for leases."""
    for run in _running.copy():
        run.own_row().update(status=Job.Status.QUEUED)


def _like(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(kind=job.kind, project=job.project_id, args=job.args)


def _claim(job_id: int) -> Run | None:
    with transaction.atomic():
        job = Job.objects.select_for_update().filter(pk=job_id, status=Job.Status.QUEUED).first()
        if job is None:
            return None
        if KINDS[job.kind].coalesce and _like(job).filter(status=Job.Status.RUNNING).exists():
            return None
        job.status, job.claim = Job.Status.RUNNING, job.claim + 1
        job.lease_until = timezone.now() + LEASE
        job.save(update_fields=["status", "claim", "lease_until"])
    return Run(job)


@contextmanager
def _holding(run: Run) -> Iterator[None]:
    """Keep the lease alive from another thread, since one step may outlast it."""
    over = threading.Event()

    def keep_alive() -> None:
        while not over.wait(LEASE.total_seconds() / 4):
            with suppress(Superseded, DatabaseError):
                run.renew()
        connection.close()

    _running.add(run)
    threading.Thread(target=keep_alive, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        _running.discard(run)
