"""Excel and OpenDocument workbooks."""

import pickle
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from flockstep.errors import InputError
from flockstep.tables.layout import TOP_ROWS, Cells, column_of, find_header, title_notes
from flockstep.tables.limits import TooLarge, check_shape, check_unpacked, size_text
from flockstep.tables.schema import AmbiguityError
from flockstep.tables.wording import quote, some, spell

if TYPE_CHECKING:
    from flockstep.tables.workbook_child import Sheets

_CHILD = Path(__file__).with_name("workbook_child.py")
_OUT_OF_ROOM = re.compile("memory allocation|MemoryError|Cell limit exceeded")
_PYTHON_ITSELF = 100 * 10**6  # bytes


def read_workbook(data: bytes, sheet: str, limit: int) -> Cells:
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
    (rows,) = tables.values()
    check_shape(len(rows), len(rows[0]))
    top = [[spell(cell) for cell in row] for row in rows[:TOP_ROWS]]
    at = find_header(top)
    columns = [
        column_of([_sheet_value(row[i]) for row in rows[at + 1 :]]) for i in range(len(top[at]))
    ]
    return Cells(pa.table(columns, names=top[at]), title_notes(top[:at]))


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
    """A sheet has no whole numbers or missing values, and drops the time at midnight."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if type(cell) is date:
        return datetime(cell.year, cell.month, cell.day)
    return None if cell == "" else cell
