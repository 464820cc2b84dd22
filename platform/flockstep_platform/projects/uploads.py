"""Uploaded files that will become a project, or be added to one."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from flockstep.errors import InputError
from flockstep.tables.schema import Kind, ReadOptions, Setup, Task
from flockstep_platform.job_kinds import IMPORT
from flockstep_platform.models import Job, Project, Upload, User
from flockstep_platform.projects.leftovers import delete_leftovers
from flockstep_platform.projects.names import free_slug
from flockstep_platform.storage.files import copy_to


def stage_upload(
    *, user: User | None, file: "File[bytes]", project: Project | None = None
) -> Upload:
    """Store an upload. If it is for an existing `project`, it is deleted with that project."""
    delete_leftovers()
    stored = default_storage.save(f"uploads/{uuid.uuid4().hex}", file)
    name = (file.name or "table")[-60:]
    return Upload.objects.create(user=user, project=project, name=name, file=stored)


def stage_path(path: Path) -> Upload:
    """Upload a local file or folder to storage, where a worker on any machine can read it."""
    with tempfile.TemporaryDirectory() as folder:
        if path.is_dir():
            path = Path(shutil.make_archive(f"{folder}/{path.resolve().name}", "zip", path))
        with path.open("rb") as file:
            return stage_upload(user=None, file=File(file, path.name))


def find_upload(upload_id: str) -> Upload:
    if upload := Upload.objects.filter(pk=upload_id).first():
        return upload
    raise InputError("The uploaded file has expired. Upload it again.")


@contextmanager
def local_copy(upload: Upload) -> Iterator[Path]:
    """Copy the upload to a temporary local file with its original name."""
    with tempfile.TemporaryDirectory() as folder:
        yield copy_to(Path(folder, upload.name), upload.file)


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
        "types": {name: Kind(kind) for name, kind in data.get("types", {}).items()},
        "reading": ReadOptions(**data.get("reading", {})),
    }
    return Setup(**(data | typed))
