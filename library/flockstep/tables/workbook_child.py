"""Opening a workbook, in a process of its own whose memory is limited.

A small workbook can need any amount: a sheet is a full grid up to its farthest cell, and every
cell gets its own copy of a shared text. When memory runs out, calamine ends the whole process.

Its argument is the limit, and its input a pickle of the workbook and the sheet chosen, if any.
It prints a pickle of the sheets' names and the rows of those with a table, or of an error's text.
"""

import pickle
import sys
from contextlib import suppress
from io import BytesIO
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

Sheets = tuple[list[str], dict[str, list[list[Any]]]]


def _sheets(data: bytes, chosen: str) -> Sheets:
    """Rows are given only if there is no doubt about the sheet."""
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    names = [name for name in book.sheet_names if name == chosen] if chosen else visible
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheets = [s for s in sheets if s.height > 1 and s.width > 1] or [s for s in sheets if s.height]
    return book.sheet_names, {s.name: s.to_python() if len(sheets) == 1 else [] for s in sheets}


def _limit_memory(size: int) -> None:
    if sys.platform == "win32":  # it has no such limits
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # the process may have a lower limit already
        resource.setrlimit(resource.RLIMIT_AS, (size, size))


if __name__ == "__main__":
    _limit_memory(int(sys.argv[1]))
    workbook, sheet = pickle.load(sys.stdin.buffer)
    found: Sheets | str
    try:
        found = _sheets(workbook, sheet)
    except CalamineError as error:
        found = str(error)
    pickle.dump(found, sys.stdout.buffer)
