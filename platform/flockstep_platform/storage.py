"""Files in Django's storage. A name is written once, so what is read from it can be cached."""

import io
import uuid
from contextlib import suppress
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

if TYPE_CHECKING:
    import pandas as pd


def save_frame(folder: str, frame: "pd.DataFrame") -> str:
    """Store a frame as Parquet under a new name, and return that name."""
    buffer = io.BytesIO()
    frame.to_parquet(buffer, index=False)
    name = f"{folder}/{uuid.uuid4().hex}.parquet"
    return default_storage.save(name, ContentFile(buffer.getvalue()))


def load_frame(name: str) -> "pd.DataFrame":
    from pyarrow.parquet import ParquetFile

    with default_storage.open(name) as file:
        frame: pd.DataFrame = ParquetFile(file).read().to_pandas()
    return frame


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in files:
            default_storage.delete(f"{folder}/{name}")
        for name in folders:
            delete_folder(f"{folder}/{name}")
        default_storage.delete(folder)
