from argparse import ArgumentParser
from typing import Any

from flockstep.errors import InputError
from flockstep_platform.command_line import printable
from flockstep_platform.jobs.control import stop
from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.models import Job


class Command(FlockstepCommand):
    help = "Cancel a job that is queued or running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("job", type=int, help="the job's id, from `flockstep jobs`")

    def handle(self, *args: Any, **options: Any) -> None:
        job = Job.objects.filter(pk=options["job"]).first()
        if job is None:
            raise InputError(f"There is no job {options['job']}. `flockstep jobs` lists them.")
        stop(job=job, by="a command on the server")
        job.refresh_from_db()
        if job.status != Job.Status.CANCELLED:
            raise InputError(f"Job {job.pk} has already ended. Its status is {job.status}.")
        self.stdout.write(printable(f"Cancelled job {job.pk}: {job.title}"))
