"""Delete files that never became a project: abandoned uploads, and those of killed imports."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.db.models import F, Q
from django.utils import timezone

from flockstep_platform.models import Job, PendingFolder, Project, Upload
from flockstep_platform.storage.files import delete_folder

KEPT_FOR = timedelta(days=2)  # time for the user to correct a failed or cancelled import


def delete_leftovers() -> None:
    expired = Q(created_at__lt=timezone.now() - KEPT_FOR)
    for upload in Upload.objects.filter(expired):
        if not Job.objects.filter(status__in=Job.UNFINISHED, args__upload=str(upload.pk)).exists():
            discard_upload(upload=upload)
    running = Q(job__status=Job.Status.RUNNING, job__claim=F("claim"))
    for pending in PendingFolder.objects.filter(expired | Q(job__isnull=False)).exclude(running):
        discard_folder(pending=pending)


def discard_upload(*, upload: Upload) -> None:
    default_storage.delete(upload.file)
    upload.delete()


def discard_upload_of(job: Job) -> None:
    for upload in Upload.objects.filter(pk=job.args["upload"]):
        discard_upload(upload=upload)


def uploads_for(project: Project) -> list[Upload]:
    """The uploads that were sent to the project, or that one of its jobs refers to."""
    named = project.jobs.filter(args__has_key="upload").values_list("args", flat=True)
    ids = [args["upload"] for args in named]
    return list(Upload.objects.filter(Q(project=project) | Q(pk__in=ids)))


def discard_folder(*, pending: PendingFolder) -> None:
    if not Project.objects.filter(key=pending.key).exists():
        delete_folder(Project(key=pending.key).folder)
    PendingFolder.objects.filter(key=pending.key).delete()
