"""What the commands that make a new version share."""

from flockstep_platform.errors import InputError
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.models import Job, TableVersion
from flockstep_platform.projects.leftovers import discard_upload
from flockstep_platform.projects.uploads import find_upload


class VersionCommand(FlockstepCommand):
    def see_through(self, job: Job) -> None:
        """Run the job, unless a worker is quicker, and say what came of it."""
        same = Job.objects.filter(pk=job.pk)
        try:
            finish(same)
        except KeyboardInterrupt:
            same.filter(status__in=Job.UNFINISHED).delete()
            raise
        job.refresh_from_db()
        if job.status != Job.Status.DONE:
            if "upload" in job.args:
                discard_upload(upload=find_upload(job.args["upload"]))
            same.delete()  # there is nothing left for the browser to try again
            raise InputError(job.message)
        version = TableVersion.objects.get(project=job.project, number=job.result["version"])
        for note in version.notes:
            self.note(note)
        self.stdout.write(
            f"Version {version.number}: {version.summary}. The table has {version.n_labelled:,} "
            f"labelled rows, {version.n_holdout:,} of them in the holdout."
        )
