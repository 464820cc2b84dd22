"""Claiming and running jobs, and recovering those whose worker died."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import Error, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from flockstep.errors import InputError
from flockstep_platform.db.locks import writing
from flockstep_platform.errors import StorageError
from flockstep_platform.jobs.kinds import KINDS, asked_for, kinds_in
from flockstep_platform.jobs.queue import THREADS
from flockstep_platform.jobs.run import LEASE, Run, Superseded
from flockstep_platform.models import Job, Project
from flockstep_platform.storage.files import delete_folder

MAX_CRASHES = 3
MAX_RUNNING_IF_AWAITED = 2  # of one project's jobs in a lane

logger = logging.getLogger(__name__)
_running: set[Run] = set()


def attempt(run: Run) -> None:
    """Call the job's function, and record how it ended."""
    job = run.job
    command = asked_for.set(None)
    try:
        run.authorise()
        run.done(import_string(KINDS[job.kind].function)(run, **job.args))
    except Superseded:
        pass
    except (InputError, StorageError) as error:
        run.own_row().update(status=Job.Status.FAILED, message=str(error))
    except (InterfaceError, OperationalError):
        raise  # the database is down; the lease will expire, and the job will be retried
    except Exception as error:
        # The text of an unforeseen error may quote data, so it goes to the log alone.
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        message = f"Something went wrong ({type(error).__name__}). The server's log has details."
        run.own_row().update(status=Job.Status.FAILED, message=message)
    finally:
        asked_for.reset(command)


def run_job(job_id: int, how: Callable[[Run], None] = attempt, *, awaited: bool = False) -> bool:
    """Run the job here, unless it is already claimed or must wait. Returns whether it ran.

    `awaited` means that the caller needs the result and runs the job in its own thread. Then even a
    spare job needn't wait for the project's other spare job, which may take minutes.
    """
    run = _claim(job_id, awaited)
    if run is None:
        return False
    job, kind = run.job, KINDS[run.job.kind]
    started = time.monotonic()
    try:
        with _holding(run):
            how(run)
    except KeyboardInterrupt:
        run.own_row().update(status=Job.Status.QUEUED)
        raise
    if job.project is not None and not Project.objects.filter(key=job.project.key).exists():
        delete_folder(job.project.folder)  # the project was deleted while the job ran
    logger.info("Job %s (%s) ended after %.2f s", job.pk, job.kind, time.monotonic() - started)
    for waiting in _in_lane_of(job).filter(status=Job.Status.QUEUED).order_by("pk")[:3]:
        kind.announce(waiting)  # they may have had to wait for this job
    return True


def finish(jobs: QuerySet[Job], *, announce: Callable[[str], None] | None = None) -> None:
    """Return once none of `jobs` is unfinished, running here those that no worker has taken."""
    while pending := list(jobs.filter(status__in=Job.UNFINISHED).order_by("pk")):
        for job in pending:
            if job.status == Job.Status.QUEUED and run_job(job.pk, awaited=True):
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


def renew_own() -> None:
    """Renew this process's leases, in case it was paused and its jobs look abandoned."""
    for run in _running.copy():
        if run.own_row().filter(lease_until__lt=timezone.now() + LEASE / 2).exists():
            with suppress(Superseded):
                run.renew()


def hand_back() -> None:
    """Queue this process's jobs again as it stops, so that their leases needn't expire."""
    for run in _running.copy():
        run.own_row().update(status=Job.Status.QUEUED)


def _claim(job_id: int, awaited: bool) -> Run | None:
    job = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).select_related("project").first()
    if job is None or job.kind not in KINDS:  # during an upgrade, a newer worker will know it
        return None
    with writing(job.project_id):
        unclaimed = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED, claim=job.claim)
        job.status, job.claim = Job.Status.RUNNING, job.claim + 1
        won = not _must_wait(job, awaited) and unclaimed.update(
            status=job.status, claim=job.claim, lease_until=timezone.now() + LEASE
        )
    return Run(job) if won else None


def _must_wait(job: Job, awaited: bool) -> bool:
    """A project gets half of a lane's threads, and identical coalesced jobs never run together."""
    running = _in_lane_of(job).filter(status=Job.Status.RUNNING)
    most = MAX_RUNNING_IF_AWAITED if awaited else THREADS[KINDS[job.kind].lane] // 2
    if job.project_id is not None and running.count() >= most:
        return True
    return KINDS[job.kind].coalesce and running.filter(kind=job.kind, args=job.args).exists()


def _in_lane_of(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(project=job.project_id, kind__in=kinds_in(KINDS[job.kind].lane))


@contextmanager
def _holding(run: Run) -> Iterator[None]:
    """Renew the lease from another thread, since one step of a job may take longer than a lease."""
    over = threading.Event()

    def keep_alive() -> None:
        while not over.wait(LEASE.total_seconds() / 4):
            with suppress(Superseded, Error):
                run.renew()
            connection.close()

    _running.add(run)
    threading.Thread(target=keep_alive, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        _running.discard(run)
