"""What the commands that make a new version share."""

from flockstep.errors import InputError
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.models import Job, TableVersion


class VersionCommand(FlockstepCommand):
    def see_through(self, job: Job) -> None:
        """Run the job, or wait for a worker that has claimed it, and print the result."""
        finish(Job.objects.filter(pk=job.pk))
        job.refresh_from_db()
        if job.status != Job.Status.DONE:
            raise InputError(job.message)
        version = TableVersion.objects.get(project=job.project, number=job.result["version"])
        for note in version.notes:
            self.note(note)
        self.stdout.write(
            f"Version {version.number}: {version.summary}. The table has {version.n_labelled:,} "
            f"labelled rows, {version.n_holdout:,} of them in the holdout."
        )
