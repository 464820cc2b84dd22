"""Excel and OpenDocument workbooks."""

import pickle
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flockstep.errors import InputError
from flockstep.tables.layout import (
    TOP_ROWS,
    Cells,
    find_header,
    named_header,
    table_of,
    title_notes,
)
from flockstep.tables.limits import TooLarge, check_shape, check_unpacked, size_text
from flockstep.tables.schema import AmbiguityError, ReadOptions
from flockstep.tables.units import SIGNS, shifted
from flockstep.tables.wording import quote, some, spell

if TYPE_CHECKING:
    from flockstep.tables.workbook_child import Sheets

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how the files start
_FAR = 100  # empty rows or columns
_CHILD = Path(__file__).with_name("workbook_child.py")
_OUT_OF_ROOM = re.compile("memory allocation|MemoryError|Cell limit exceeded")
_PYTHON_ITSELF = 100 * 10**6  # bytes


def sheet_names(data: bytes, limit: int) -> list[str]:
    return _open(data, "/", limit)[0] if data.startswith(WORKBOOK) else []  # "/" matches no sheet


def read_workbook(data: bytes, options: ReadOptions, limit: int) -> Cells:
    sheet = options.sheet
    names, tables = _open(data, sheet, limit)
    if sheet and sheet not in names:
        raise AmbiguityError(
            f"There is no sheet {quote(sheet)}. The sheets are {some(names)}. "
            "Choose one with --sheet.",
            "sheet",
        )
    if not tables:
        raise InputError("The file is empty.")
    if len(tables) > 1:
        raise AmbiguityError(
            f"The workbook has tables on the sheets {some(list(tables), 10)}. "
            "Choose one with --sheet.",
            "sheet",
        )
    (only,) = tables.values()
    assert only is not None
    start, rows, formats = only
    _check_strays(rows, *start)
    check_shape(len(rows), len(rows[0]))
    if options.header_row:
        at = max(0, named_header(options.header_row, start[0] + len(rows)) - start[0])
    else:
        at = find_header([[spell(cell) for cell in row] for row in rows[:TOP_ROWS]])
    *above, names = ([spell(_sheet_value(cell)) for cell in row] for row in rows[: at + 1])
    columns = [[_sheet_value(row[i]) for row in rows[at + 1 :]] for i in range(len(names))]
    shown = [""] * len(names)
    for i in {i for (_, i), code in formats.items() if any(_shows(code))}:
        code = ""
        for row, value in enumerate(columns[i]):
            # Formats are read for the first rows only. Later rows keep the last one.
            code = formats.get((at + 1 + row, i), code)
            if type(value) in (int, float) and any(_shows(code)):
                columns[i][row] = _on_screen(value, code)
                shown[i] = "%" if _shows(code)[0] == "%" else shown[i] or "."
    return Cells(table_of(names, columns, shown), title_notes(above))


@lru_cache
def _shows(code: str) -> tuple[str, int]:
    """The unit that a number format shows, and the length to which it pads with zeros."""
    code = code.partition(";")[0]
    if re.fullmatch("000+", code):
        return "", len(code)
    bare = re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", code)
    if "%" in bare:
        return "%", 0
    code = re.sub(r"\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].", r"\1", code)
    unit = re.sub(r'[-#0?.,"\\ ()]', "", code)
    is_unit = re.fullmatch(rf"[A-Z]{{0,2}}[{SIGNS}]|[^\W\d]{{1,6}}", unit) and unit != "E"
    return (f" {unit}" if is_unit and re.search("[0#]", bare) else ""), 0


def _on_screen(number: Any, code: str) -> object:
    """The number as the sheet displays it, with its unit or leading zeros, but never rounded."""
    unit, digits = _shows(code)
    if digits:
        return str(number).zfill(digits) if type(number) is int else number
    return spell(shifted(number, 2) if unit == "%" else number) + unit


def _check_strays(rows: list[list[Any]], top: int, left: int) -> None:
    """Refuse a lone cell far below or beside the table: it would be read as a row or a column."""
    last, width = len(rows) - 1, len(rows[0])
    filled = [i for i, cell in enumerate(rows[last]) if cell != ""]
    if (
        len(filled) == 1
        and last > _FAR
        and all({*cells} == {""} for cells in rows[last - _FAR : last])
    ):
        row, column = last, filled[0]
    elif width > _FAR and all({*cells[-_FAR - 1 : -1]} == {""} for cells in rows):
        row, column = max(range(len(rows)), key=lambda i: rows[i][-1] != ""), width - 1
    else:
        return
    from openpyxl.utils import get_column_letter  # type: ignore[import-untyped]

    raise InputError(
        "The sheet has a stray cell far outside its table: "
        f"{get_column_letter(left + column + 1)}{top + row + 1} holds {quote(rows[row][column])}. "
        "Delete it."
    )


def _open(data: bytes, sheet: str, limit: int) -> "Sheets":
    if data.startswith(b"PK"):
        try:
            check_unpacked(
                sum(e.file_size for e in zipfile.ZipFile(BytesIO(data)).infolist()), limit
            )
        except zipfile.BadZipFile as error:
            raise _unreadable(str(error)) from None
    # -P keeps this folder, whose numbers.py would hide Python's, off the child's path.
    command = [sys.executable, "-P", str(_CHILD), str(limit + _PYTHON_ITSELF)]
    child = subprocess.run(command, input=pickle.dumps((data, sheet)), capture_output=True)
    found: Sheets | str = "its reader stopped" if child.returncode else pickle.loads(child.stdout)
    if isinstance(found, str) and _OUT_OF_ROOM.search(
        found + child.stderr.decode(errors="replace")
    ):
        raise TooLarge(
            f"Opened, the workbook takes more than {size_text(limit)}, which is the limit. "
            "Delete any stray cells far from the table, or save it as CSV."
        )
    if isinstance(found, str):
        raise _unreadable(found)
    return found


def _unreadable(cause: str) -> InputError:
    return InputError(
        f"The file cannot be opened as a workbook ({cause}). Save it again, with no password."
    )


def _sheet_value(cell: object) -> object:
    """Restore what a sheet doesn't store: integers, missing values, and the time at midnight."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if type(cell) is date:
        return datetime(cell.year, cell.month, cell.day)
    return None if cell == "" else cell
