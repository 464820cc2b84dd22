"""A job whose worker died runs next in a process of its own.

Nobody knows which of a dead worker's jobs killed it. Apart, the guilty one can kill only itself.
"""

import subprocess
import threading

from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.jobs.queue import Lane
from flockstep_platform.jobs.run import Run
from flockstep_platform.jobs.runner import attempt, run_job
from flockstep_platform.models import Job
from flockstep_platform.program import WORKER

# One process for each lane at most, since it may be memory that ran out.
_turns = {lane: threading.Lock() for lane in Lane}


def run_in_worker(job_id: int) -> None:
    """A job that has to wait for its turn is announced again by the worker's sweep."""
    suspect = Job.objects.filter(pk=job_id, crashes__gt=0, kind__in=KINDS).only("kind").first()
    if suspect is None:
        run_job(job_id)
    elif (turn := _turns[KINDS[suspect.kind].lane]).acquire(blocking=False):
        try:
            run_job(job_id, _attempt_apart)
        finally:
            turn.release()


def attempt_for_parent(job_id: int, claim: int) -> None:
    """The other side of `_attempt_apart`."""
    if job := Job.objects.filter(pk=job_id, claim=claim, status=Job.Status.RUNNING).first():
        attempt(Run(job))


def _attempt_apart(run: Run) -> None:
    """The worker keeps the lease meanwhile. If the process dies, the lease runs out as usual."""
    command = [*WORKER, "--attempt", str(run.job.pk), str(run.job.claim)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
        process.wait()
