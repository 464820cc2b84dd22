"""The worker process: Huey's consumer threads, and a regular *sweep* of the jobs table.

The sweep recovers jobs whose worker died, and queues again those that Huey no longer holds.
"""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from django.db import close_old_connections
from django.utils.module_loading import import_string

from flockstep.compute.priority import lower_process
from flockstep_platform.jobs.isolation import attempt_for_parent
from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.jobs.queue import THREADS, Lane, announce, task_of
from flockstep_platform.jobs.run import LEASE
from flockstep_platform.jobs.runner import hand_back, recover_abandoned, renew_own
from flockstep_platform.jobs.unconfined_workers import report_if_unconfined
from flockstep_platform.models import Job
from flockstep_platform.signals import tidying

SECONDS_BETWEEN_SWEEPS = min(2, LEASE.total_seconds() / 4)
SECONDS_BETWEEN_TIDYINGS = 60

logger = logging.getLogger(__name__)


def work(*, until_stdin_closes: bool) -> NoReturn:
    lower_process()
    logging.getLogger("flockstep_platform.jobs").setLevel(logging.INFO)
    stop = threading.Event()
    if until_stdin_closes:
        _stop_with_parent(stop.set)
    for lane in Lane:
        # By default Huey's polling slows to once in ten seconds, too slow for a waiting user.
        task_of(lane).huey.create_consumer(
            workers=THREADS[lane], periodic=False, initial_delay=0.05, max_delay=0.1
        ).start()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    threading.Thread(target=_warm_up, daemon=True).start()
    threading.Thread(target=_keep_tidy, args=[stop], daemon=True).start()

    while not stop.is_set():
        try:
            close_old_connections()
            _sweep()
        except Exception as error:
            logger.warning("Could not look for waiting jobs: %s", error)
        stop.wait(SECONDS_BETWEEN_SWEEPS)
    try:
        hand_back()
    finally:
        os._exit(0)  # don't wait for threads that are mid-fit: their jobs are queued again


def work_on_one(job_id: int, claim: int) -> NoReturn:
    """Run one job as a subprocess of a worker, and exit if that worker does."""
    _stop_with_parent(lambda: os._exit(0))
    attempt_for_parent(job_id, claim)
    os._exit(0)


def _stop_with_parent(stop: Callable[[], None]) -> None:
    """Call `stop` when the pipe from the parent closes, as it does even after a SIGKILL."""
    # On Windows, importing NumPy hangs while a thread waits on standard input. So the pipe gets
    # another descriptor, and standard input becomes empty.
    pipe, empty = os.dup(sys.stdin.fileno()), os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, sys.stdin.fileno())
    os.close(empty)

    def wait() -> None:
        os.read(pipe, 1)
        stop()

    threading.Thread(target=wait, daemon=True).start()


def _warm_up() -> None:
    for path in sorted({kind.warm_up for kind in KINDS.values() if kind.warm_up}):
        try:
            import_string(path)()
        except Exception as error:
            logger.warning("%s", error)


def _keep_tidy(stop: threading.Event) -> None:
    while not stop.wait(SECONDS_BETWEEN_TIDYINGS):
        close_old_connections()
        tidying.send_robust(None)  # which logs any error


def _sweep() -> None:
    renew_own()
    report_if_unconfined()
    recover_abandoned()
    idle = {lane for lane in Lane if not task_of(lane).huey.pending_count()}
    queued = Job.objects.filter(status=Job.Status.QUEUED, kind__in=KINDS).order_by("pk")
    for job_id, kind in queued.values_list("pk", "kind"):
        if KINDS[kind].lane in idle:
            announce(KINDS[kind].lane, job_id)
