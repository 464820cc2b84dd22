"""Submitting an uploaded file: one feature, or a ZIP of a Ballet project's `contrib` folder."""

import tempfile
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from flockstep_features.models import Feature
from flockstep_features.submitting.sources import read_sources, require_readable
from flockstep_features.submitting.submissions import submit_file
from flockstep_platform.models import Project, User


def submit_upload(*, project: Project, file: "UploadedFile[bytes]", author: User) -> list[Feature]:
    with tempfile.NamedTemporaryFile() as copy:
        copy.writelines(file.chunks())
        copy.flush()
        sources = read_sources(Path(copy.name), file.name or "")
    require_readable(sources)
    with transaction.atomic():
        return [submit_file(project=project, file=source, author=author) for source in sources]
