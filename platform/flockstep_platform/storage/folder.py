"""Django's storage in a folder, with atomic writes: as in S3, a file is complete or absent."""

import os
import tempfile
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from flockstep_platform.errors import StorageError

PARTIAL = ".partial"


class FolderStorage(FileSystemStorage):
    def _save(self, name: str, content: "File[Any]") -> str:
        try:
            _write_whole(Path(self.path(name)), content)
        except OSError as error:
            raise StorageError("store a file", str(error.strerror).lower()) from error
        return name


def _write_whole(path: Path, content: "File[Any]") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(PARTIAL, dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.writelines(content.chunks())
            file.flush()
            os.fsync(file.fileno())  # it must be on disk before the database refers to it
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
