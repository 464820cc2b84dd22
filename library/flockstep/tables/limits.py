"""Limits on the size of an upload, and on the threads that read it."""

import os

from flockstep.errors import InputError

MAX_FILE_BYTES = 20 * 10**9  # an upload, and all that an archive unpacks to
MAX_TABLE_BYTES = 4 * 10**9
MAX_REQUEST_BYTES = 32 * 10**6  # of a table, unpacked, that is read while a request waits
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 400_000_000
CELL_BYTES = 8  # the least memory that a cell takes
MAX_NESTING = 32  # of JSON's arrays and objects
MAX_FILES = 200_000
MAX_ITEM_BYTES = 100 * 10**6  # one image or text in an archive
MAX_PIXELS = 120_000_000
THREADS = min(4, os.cpu_count() or 1)


class TooLarge(InputError):
    """A file or a table is over its size limit."""


def table_limit(lower: int | None) -> int:
    return lower or MAX_TABLE_BYTES


def threads_for(rows: int) -> int:
    """Arrow and NumPy release the GIL, but threads are worth starting only for long columns."""
    return THREADS if rows > 20_000 else 1


def check_bytes(what: str, size: int, limit: int) -> None:
    if size > limit:
        if size_text(size) == size_text(limit):
            raise TooLarge(f"{what} takes more than {size_text(limit)}, which is the limit.")
        raise TooLarge(f"{what} takes {size_text(size)}; the limit is {size_text(limit)}.")


def check_unpacked(at_least: int, limit: int) -> None:
    """Check a lower bound on the unpacked size. Measuring stops once it passes the limit."""
    check_bytes("Unpacked, the table", min(at_least, limit + 1), limit)


def size_text(size: int) -> str:
    if size < 1_000:
        return f"{size} bytes"
    return f"{size / 1e6:,.0f} MB" if size >= 10**6 else f"{size / 1e3:,.0f} kB"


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
