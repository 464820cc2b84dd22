"""A job whose worker died is retried in a subprocess.

There is no telling which of the worker's jobs caused the crash. In its own process, that job can't
take the others down again.
"""

import subprocess
import threading

from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.jobs.queue import Lane
from flockstep_platform.jobs.run import Run
from flockstep_platform.jobs.runner import attempt, run_job
from flockstep_platform.models import Job
from flockstep_platform.program import WORKER

# At most one subprocess per lane, since the crash may have been from lack of memory.
_turns = {lane: threading.Lock() for lane in Lane}


def run_in_worker(job_id: int) -> None:
    """Run a job from the queue. If it can't start yet, the worker's sweep queues it again."""
    suspect = Job.objects.filter(pk=job_id, crashes__gt=0, kind__in=KINDS).only("kind").first()
    if suspect is None:
        run_job(job_id)
    elif (turn := _turns[KINDS[suspect.kind].lane]).acquire(blocking=False):
        try:
            run_job(job_id, _attempt_apart)
        finally:
            turn.release()


def attempt_for_parent(job_id: int, claim: int) -> None:
    """Run the job. This is called in the subprocess that `_attempt_apart` starts."""
    if job := Job.objects.filter(pk=job_id, claim=claim, status=Job.Status.RUNNING).first():
        attempt(Run(job))


def _attempt_apart(run: Run) -> None:
    """Run the job in a subprocess, while this worker renews its lease.

    If the subprocess dies, the lease expires and the job is retried as usual.
    """
    command = [*WORKER, "--attempt", str(run.job.pk), str(run.job.claim)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as process:
        process.wait()
