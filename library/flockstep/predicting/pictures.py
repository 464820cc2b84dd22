"""Load the pictures that come with new rows, and find the column that names them."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.archives import Member
from flockstep.tables.image_names import IMAGE_SUFFIXES, ImageNames
from flockstep.tables.wording import count, quote, some


def naming_column(texts: pd.DataFrame, files: list[Member]) -> str:
    """The first column that holds mostly the names of image files, or else of these `files`."""
    filled = {name: [cell for cell in texts[name] if cell.strip()] for name in texts.columns}
    for is_name in (_is_image_file, ImageNames(files).matches):
        for name, cells in filled.items():
            if sum(bool(is_name(cell)) for cell in cells) > len(cells) / 2:
                return name
    return ""


def unnamed_note(cells: list[str], files: list[Member]) -> Iterator[str]:
    names = ImageNames(files)
    named = {member for cell in cells for member in names.matches(cell)}
    if left := [member.path for member in files if member not in named]:
        skipped = count(len(left), "picture")
        yield f"Skipped {skipped} that the table doesn't name: {some(left, 20)}."


def load_pictures(
    column: str, cells: list[str], files: list[Member], white: int | None = None
) -> "pd.Series[Any]":
    """Each cell's picture, prepared as the project's were."""
    from flockstep.tables.images import to_jpeg, white_of

    white = white_of(files) if white is None else white
    names = ImageNames(files)

    def picture(cell: str) -> bytes | None:
        if not cell.strip():
            return None
        if len(found := names.matches(cell)) != 1:
            raise InputError(
                f"In the column {quote(column)}, {quote(cell)} names {len(found) or 'none'} of the "
                "pictures sent. Put the pictures, and any table that names them, in one ZIP."
            )
        try:
            return to_jpeg(found[0].read(limits.MAX_ITEM_BYTES), white)
        except InputError as error:
            raise InputError(f"The picture {quote(cell)} can't be used: {error}.") from None

    return pd.Series([picture(cell) for cell in cells], dtype=object)


def _is_image_file(cell: str) -> bool:
    return PurePosixPath(cell.strip()).suffix.lower() in IMAGE_SUFFIXES
