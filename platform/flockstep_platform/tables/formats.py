"""From the bytes of a file, in any format that we read, to cells."""

import codecs
import json
import re
import zipfile
from datetime import date, datetime
from io import BytesIO

import pyarrow as pa
import webencodings

from flockstep_platform.errors import InputError
from flockstep_platform.tables.delimited import read_delimited
from flockstep_platform.tables.layout import TOP_ROWS, Cells, column_of, find_header, title_notes
from flockstep_platform.tables.limits import MAX_TABLE_BYTES, check_bytes, check_shape
from flockstep_platform.tables.schema import AmbiguityError, ReadOptions
from flockstep_platform.tables.wording import quote, some, spell

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"Rar!", b"7z\xbc", b"SQLite format")
_ENCODINGS = (
    "Save the file as UTF-8, or name its encoding: --encoding windows-1252 is what Excel writes "
    "in Western Europe and the Americas; others are windows-1250, windows-1251, shift_jis, gbk, "
    "euc-kr and utf-16le."
)
_FENCE = re.compile(rb"\s*```\w*\r?\n(.*)```\s*", re.DOTALL)  # as copied from a chat or a README
_BETWEEN_RECORDS = r"(?:\s|(?://|#).*)*+"
_JSON = re.compile(_BETWEEN_RECORDS.encode() + rb'(\[\s*)?\{\s*["}]')


def read_cells(data: bytes, options: ReadOptions) -> Cells:
    """The content tells the format: names and extensions are often wrong or lost."""
    if data.startswith(b"PAR1"):
        return _read_parquet(data)
    if data.startswith(_WORKBOOK):
        return _read_workbook(data, options.sheet)
    if data.startswith(_NOT_TABLES):
        raise InputError(
            "The file is not a CSV, TSV, Excel, Parquet or JSON Lines table, or a ZIP."
        )
    if options.encoding or not data.isascii():  # else it is UTF-8 as it stands
        data = decode(data, options.encoding).encode()
    if b"\0" in data[:4]:
        raise AmbiguityError(f"The file does not start with text. {_ENCODINGS}", "encoding")
    if fenced := _FENCE.fullmatch(data):
        data = fenced[1]
    return _read_json(data.decode()) if _JSON.match(data) else read_delimited(data)


def decode(data: bytes, encoding: str) -> str:
    """As the byte-order mark says, or else as `encoding` or UTF-8. A guess could garble names."""
    try:
        codec = webencodings.lookup(encoding or "utf-8") or codecs.lookup(encoding).name
        text: str = webencodings.decode(data, codec, errors="strict")[0]
    except LookupError:
        raise AmbiguityError(
            f"There is no encoding {quote(encoding)}. {_ENCODINGS}", "encoding"
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AmbiguityError(
            f"Line {line:,} is not {encoding or 'UTF-8'} text. {_ENCODINGS}", "encoding"
        ) from None
    return text


def _read_parquet(data: bytes) -> Cells:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"The Parquet file is damaged: {error}") from None
    row_numbers = [name for name in table.column_names if name.startswith("__index_level_")]
    return Cells(table.drop_columns(row_numbers))


def _read_json(text: str) -> Cells:
    """JSON Lines, or one array of objects."""
    decoder, skip = json.JSONDecoder(), re.compile(_BETWEEN_RECORDS)
    records, at = [], 0
    try:
        while (gap := skip.match(text, at)) and gap.end() < len(text):
            value, at = decoder.raw_decode(text, gap.end())
            records += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno:,} is not valid JSON: {error.msg}.") from None
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"Record {number:,} is {quote(record)}, not a JSON object.")
    names = list({name: None for record in records for name in record})
    check_shape(len(records), len(names))
    return Cells(pa.table({name: column_of([r.get(name) for r in records]) for name in names}))


def _read_workbook(data: bytes, sheet: str) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            unpacked = sum(entry.file_size for entry in zipfile.ZipFile(BytesIO(data)).infolist())
            check_bytes("Unpacked, the workbook", unpacked, MAX_TABLE_BYTES)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        if sheet and sheet not in book.sheet_names:
            raise AmbiguityError(
                f"There is no sheet {quote(sheet)}. The sheets are {some(book.sheet_names)}. "
                "Choose one with --sheet.",
                "sheet",
            )
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [sheet] if sheet else visible
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"The file cannot be opened as a workbook ({error}). Save it again, with no password."
        ) from None
    sheets = [s for s in sheets if s.height > 1 and s.width > 1] or [s for s in sheets if s.height]
    if not sheets:
        raise InputError("The file is empty.")
    if len(sheets) > 1:
        raise AmbiguityError(
            f"The workbook has tables on the sheets {some([s.name for s in sheets], 10)}. "
            "Choose one with --sheet.",
            "sheet",
        )
    check_shape(sheets[0].height, sheets[0].width)
    rows = sheets[0].to_python()
    top = [[spell(cell) for cell in row] for row in rows[:TOP_ROWS]]
    at = find_header(top)
    columns = [
        column_of([_sheet_value(row[i]) for row in rows[at + 1 :]]) for i in range(len(top[at]))
    ]
    return Cells(pa.table(columns, names=top[at]), title_notes(top[:at]))


def _sheet_value(cell: object) -> object:
    """A sheet has no whole numbers or missing values, and drops the time at midnight."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if type(cell) is date:
        return datetime(cell.year, cell.month, cell.day)
    return None if cell == "" else cell
