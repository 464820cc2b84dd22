"""Submitting an uploaded file: one feature, or a ZIP of a Ballet project's `contrib` folder."""

from django.core.files.uploadedfile import UploadedFile

from flockstep_features.models import Feature
from flockstep_features.submitting.sources import read_sources, require_readable
from flockstep_features.submitting.submissions import submit_batch
from flockstep_platform.models import Project, User
from flockstep_platform.web.uploads import on_disk


def submit_upload(*, project: Project, file: "UploadedFile[bytes]", author: User) -> list[Feature]:
    with on_disk(file) as path:
        sources = read_sources(path, file.name or "")
    require_readable(sources)
    return submit_batch(project=project, files=sources, author=author)
