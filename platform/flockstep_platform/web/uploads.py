"""An uploaded file, for code that reads a path."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile


@contextmanager
def on_disk(file: "UploadedFile[bytes]") -> Iterator[Path]:
    """The copy is closed before it is read: Windows can't open a temporary file twice."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        yield path
