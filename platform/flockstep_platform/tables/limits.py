"""How much one upload may hold, and use."""

import os

from flockstep_platform.errors import InputError

MAX_FILE_BYTES = 20 * 10**9  # an upload, and all that an archive unpacks to
MAX_TABLE_BYTES = 4 * 10**9
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 400_000_000
MAX_FILES = 200_000
MAX_ITEM_BYTES = 100 * 10**6  # one image or text in an archive
MAX_PIXELS = 120_000_000
THREADS = min(4, os.cpu_count() or 1)


def threads_for(rows: int) -> int:
    """Arrow and NumPy work outside the interpreter's lock, which pays only on long columns."""
    return THREADS if rows > 20_000 else 1


def check_bytes(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{what} takes {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB.")


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has more than {limit:,} {what}, which is the limit. "
                "Use a sample of its rows, or fewer columns."
            )
