"""Files in Django's storage. A file is never rewritten, so its contents can be cached by name."""

import io
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

if TYPE_CHECKING:
    import pandas as pd

ROWS_TO_A_PART = 50_000


def save_frame(folder: str, frame: "pd.DataFrame") -> str:
    """Store a frame as Parquet under a new name, and return that name."""
    buffer = io.BytesIO()
    frame.to_parquet(buffer, index=False, write_statistics=False)
    name = f"{folder}/{uuid.uuid4().hex}.parquet"
    return default_storage.save(name, ContentFile(buffer.getvalue()))


def load_frame(name: str) -> "pd.DataFrame":
    from pyarrow.parquet import ParquetFile

    with default_storage.open(name) as file:
        frame: pd.DataFrame = ParquetFile(file).read().to_pandas()
    return frame


def load_head(name: str, n_rows: int) -> tuple["pd.DataFrame", int]:
    """A stored frame's first rows and its length, without loading the rest."""
    from pyarrow.parquet import ParquetFile

    with default_storage.open(name) as file:
        stored = ParquetFile(file)
        head = next(stored.iter_batches(n_rows), stored.schema_arrow.empty_table())
        return head.to_pandas(), stored.metadata.num_rows


def load_in_parts(name: str) -> "Iterator[pd.DataFrame]":
    """A stored frame as consecutive smaller frames, of which there is at least one."""
    from pyarrow.parquet import ParquetFile

    with default_storage.open(name) as file:
        stored = ParquetFile(file)
        if not stored.metadata.num_rows:
            yield stored.read().to_pandas()
        for batch in stored.iter_batches(ROWS_TO_A_PART):
            yield batch.to_pandas()


def copy_to(path: Path, name: str) -> Path:
    """Copy a stored file to this machine."""
    with default_storage.open(name) as stored, path.open("wb") as copy:
        shutil.copyfileobj(stored, copy)
    return path


def files_under(folder: str) -> Iterator[str]:
    folders, files = _entries(folder)
    yield from files
    for inner in folders:
        yield from files_under(inner)


def delete_folder(folder: str) -> None:
    folders, files = _entries(folder)
    for inner in folders:
        delete_folder(inner)
    for name in [*files, folder]:
        default_storage.delete(name)


def _entries(folder: str) -> tuple[list[str], list[str]]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []
    return [f"{folder}/{name}" for name in folders], [f"{folder}/{name}" for name in files]
