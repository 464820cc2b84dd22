"""What an owner can do to a project as a whole."""

from flockstep.errors import InputError
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Project
from flockstep_platform.projects.leftovers import discard_upload, uploads_for
from flockstep_platform.signals import project_deleting
from flockstep_platform.storage.files import delete_folder

MAX_DESCRIPTION = 2_000


def describe_project(*, project: Project, description: str) -> None:
    if len(description) > MAX_DESCRIPTION:
        raise InputError(f"Keep the description to {MAX_DESCRIPTION:,} characters.")
    project.description = description
    project.save(update_fields=["description"])


def delete_project(*, project: Project) -> None:
    with writing(project.pk):
        project_deleting.send(Project, project=project)
        uploads = uploads_for(project)
        project.delete()
    for upload in uploads:
        discard_upload(upload=upload)
    delete_folder(project.folder)
