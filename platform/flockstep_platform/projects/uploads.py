"""Files that wait to become projects."""

import uuid
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from flockstep_platform.job_kinds import IMPORT
from flockstep_platform.models import Job, Upload, User
from flockstep_platform.projects.names import free_slug
from flockstep_platform.tables.schema import ReadOptions, Setup, Task

KEPT_FOR = timedelta(days=2)


def stage_upload(*, user: User, file: "UploadedFile[bytes]") -> Upload:
    for forgotten in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        discard_upload(upload=forgotten)
    stored = default_storage.save(f"uploads/{uuid.uuid4().hex}", file)
    return Upload.objects.create(user=user, name=(file.name or "table")[-60:], file=stored)


def discard_upload(*, upload: Upload) -> None:
    default_storage.delete(upload.file)
    upload.delete()


def start_import(*, upload: Upload, name: str, setup: Setup) -> Job:
    free_slug(name)
    return IMPORT.start(
        f"Creating {name}", user=upload.user, upload=str(upload.pk), name=name, setup=asdict(setup)
    )


def setup_from_json(data: dict[str, Any]) -> Setup:
    """The inverse of `asdict`. Missing keys take their defaults."""
    baseline = data.get("baseline")
    typed: dict[str, Any] = {
        "exclude": tuple(data.get("exclude", ())),
        "baseline": None if baseline is None else tuple(baseline),
        "task": Task(data["task"]) if data.get("task") else None,
        "reading": ReadOptions(**data.get("reading", {})),
    }
    return Setup(**(data | typed))
