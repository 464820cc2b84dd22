"""Turn the bytes of a file, in any supported format, into cells."""

import codecs
import json
import re
from collections import defaultdict
from typing import Any

import webencodings

from flockstep.errors import InputError
from flockstep.tables.delimited import read_delimited
from flockstep.tables.layout import Cells, table_of
from flockstep.tables.limits import (
    CELL_BYTES,
    MAX_NESTING,
    check_shape,
    check_unpacked,
    table_limit,
)
from flockstep.tables.schema import AmbiguityError, ReadOptions
from flockstep.tables.wording import quote
from flockstep.tables.workbooks import WORKBOOK, read_workbook

_OTHER_PROGRAMS = {  # each format's first bytes, and the pandas function that reads it
    "a Stata": (rb"<stata_dta>|[n-s][\x01\x02]\x01\x00", "read_stata"),
    "an SPSS": (rb"\$FL[23]@", "read_spss"),
    "a SAS": (rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "read_sas"),
    "a Feather": (rb"ARROW1\x00", "read_feather"),
    "an R data": (rb"RD[XA][23]\n|X\n\x00\x00\x00", ""),
}
_NOT_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"Rar!", b"7z\xbc", b"SQLite format")
_ENCODINGS = (
    "Save the file as UTF-8, or name its encoding with --encoding. Excel writes windows-1252 "
    "in Western Europe and the Americas; others are windows-1250, windows-1251, shift_jis, gbk, "
    "euc-kr and utf-16le."
)
_TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep, which is the limit."
_FENCE = re.compile(rb"\s*```\w*\r?\n(.*)```\s*", re.DOTALL)  # as copied from a chat or a README
_BETWEEN_RECORDS = r"(?:\s|(?://|#).*)*+"
_JSON = re.compile(_BETWEEN_RECORDS.encode() + rb'(\[\s*)?\{\s*["}]')


def read_cells(data: bytes, options: ReadOptions, limit: int | None = None) -> Cells:
    """The format is detected from the content, since extensions are often wrong or missing."""
    limit = table_limit(limit)
    if data.startswith(b"PAR1"):
        from flockstep.tables.parquet import read_parquet

        return read_parquet(data, limit)
    if data.startswith(WORKBOOK):
        return read_workbook(data, options, limit)
    for program, (start, reader) in _OTHER_PROGRAMS.items():
        if re.match(start, data):
            other_way = f", or convert it with pandas.{reader}" if reader else ""
            raise InputError(f"This is {program} file. Export it as CSV{other_way}.")
    if data.startswith(_NOT_TABLES):
        raise InputError(
            "The file is not a CSV, TSV, Excel, Parquet or JSON Lines table, or a ZIP."
        )
    if options.encoding or not data.isascii():  # ASCII is valid UTF-8 already
        data = decode(data, options.encoding).encode()
    if b"\0" in data[:4]:
        raise AmbiguityError(f"The file does not start with text. {_ENCODINGS}", "encoding")
    if fenced := _FENCE.fullmatch(data):
        data = fenced[1]
    if _JSON.match(data):
        return _read_json(data.decode(), limit)
    return read_delimited(data, options.header_row)


def decode(data: bytes, encoding: str) -> str:
    """Decode by the byte-order mark, or else as `encoding`, or else as UTF-8.

    The encoding is never guessed, since a wrong guess garbles text without an error.
    """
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


def _read_json(text: str, limit: int) -> Cells:
    """JSON Lines, or one array of objects."""
    decoder, skip = json.JSONDecoder(), re.compile(_BETWEEN_RECORDS)
    records, at = [], 0
    try:
        while (gap := skip.match(text, at)) and gap.end() < len(text):
            value, at = decoder.raw_decode(text, gap.end())
            records += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno:,} is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError:
        raise InputError("The JSON holds a number with thousands of digits.") from None
    cells = _count_cells(records, len(records))
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"Record {number:,} is {quote(record)}, not a JSON object.")
    names = list({name: None for record in records for name in record})
    check_shape(len(records), len(names))
    check_unpacked(cells * CELL_BYTES, limit)
    try:
        return Cells(table_of(names, [[r.get(name) for r in records] for name in names]))
    except UnicodeEncodeError:
        raise InputError(
            "The JSON holds half of a character: an unpaired surrogate, such as \\ud83d."
        ) from None


def _count_cells(values: list[Any], rows: int, depth: int = 0) -> int:
    """How many cells nested values take in Arrow, where every object gets all the others' keys."""
    if not {list, dict}.intersection(map(type, values)):
        return 0
    if depth == MAX_NESTING:
        raise InputError(_TOO_DEEP)
    fields, items = defaultdict(list), []
    for value in values:
        if isinstance(value, list):
            items += value
        elif isinstance(value, dict):
            for key, inner in value.items():
                fields[key].append(inner)
    in_fields = sum(rows + _count_cells(field, rows, depth + 1) for field in fields.values())
    return in_fields + len(items) + _count_cells(items, len(items), depth + 1)
