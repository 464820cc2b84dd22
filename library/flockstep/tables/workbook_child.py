"""Open a workbook in a subprocess with a memory limit.

A small workbook can need any amount of memory: a sheet is a full grid up to its farthest cell, and
every cell gets its own copy of a shared text. When memory runs out, calamine aborts the process.

The script's argument is the limit in bytes, and its input is a pickle of the workbook and the
chosen sheet. It prints a pickle of `Sheets`, or of an error message.
"""

import pickle
import re
import sys
import zipfile
from contextlib import suppress
from io import BytesIO
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

# A sheet's first cell's position, its rows, and the number formats in its first rows.
Sheet = tuple[tuple[int, int], list[list[Any]], dict[tuple[int, int], str]]
Sheets = tuple[list[str], dict[str, Sheet | None]]

FORMAT_ROWS = 500  # openpyxl, which alone gives formats, is slow
# Styles that may show a unit or leading zeros: Excel's own currencies and percentages, or any new.
_TELLING = re.compile(rb'<(\w+:)?xf [^>]*numFmtId="([5-9]|10|4[24])"|formatCode="[^"]*[0#]')


def _sheets(data: bytes, chosen: str) -> Sheets:
    """All sheet names, and the sheets that hold a table. Cells are read only if there is one."""
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    names = [name for name in book.sheet_names if name == chosen] if chosen else visible
    sheets = [book.get_sheet_by_name(name) for name in names]
    sheets = [s for s in sheets if s.height > 1 and s.width > 1] or [s for s in sheets if s.height]
    return book.sheet_names, {s.name: _cells(data, s) if len(sheets) == 1 else None for s in sheets}


def _cells(data: bytes, sheet: CalamineSheet) -> Sheet:
    (top, left), rows = sheet.start or (0, 0), sheet.to_python()
    with suppress(MergedCellsNotSupported):  # a vertically merged cell fills each of its rows
        for (first, column), (last, right) in sheet.merged_cell_ranges:
            if column == right and first >= top and 0 <= column - left < sheet.width:
                for row in rows[first - top + 1 : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
    return (top, left), rows, _number_formats(data, sheet.name, top, left)


def _number_formats(data: bytes, name: str, top: int, left: int) -> dict[tuple[int, int], str]:
    try:
        if not _TELLING.search(zipfile.ZipFile(BytesIO(data)).read("xl/styles.xml")):
            return {}
    except (KeyError, zipfile.BadZipFile):  # it is not an .xlsx file
        return {}
    # openpyxl would import NumPy, whose threads reserve more memory than this process may have.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    import openpyxl  # type: ignore[import-untyped]

    sheet = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)[name]
    sheet.reset_dimensions()
    return {
        (cell.row - 1 - top, cell.column - 1 - left): cell.number_format
        for row in sheet.iter_rows(max_row=top + FORMAT_ROWS)
        for cell in row
        if type(cell.value) in (int, float)
    }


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
