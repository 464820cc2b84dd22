"""The one reader of tables, which every upload and command shares."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

import pandas as pd
import pyarrow as pa

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.archives import DAMAGED, find_table, is_archive, open_archive
from flockstep.tables.columns import Table, text_columns, type_columns
from flockstep.tables.formats import read_cells
from flockstep.tables.layout import Cells, headed_by, header_advice, tidy, without_margins
from flockstep.tables.schema import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    AmbiguityError,
    Formats,
    Kind,
    ReadOptions,
)
from flockstep.tables.wording import quote, some

DEFAULTS = ReadOptions()
NO_TYPES: Mapping[str, Kind] = {}
NO_FORMATS: Formats = {}
T = TypeVar("T")


def read_table(
    path: Path,
    options: ReadOptions = DEFAULTS,
    *,
    as_text: bool = False,
    expected: str = "",
    types: Mapping[str, Kind] = NO_TYPES,
    limit: int | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, Excel, Parquet or JSON Lines, zipped or not.

    Columns are int64, float64 (whole numbers too, when some are missing), booleans, `str` or
    datetime64. With `as_text` every cell is the `str` that was written, and none is missing.
    A column that `types` names is read as that type, whatever it looks like.
    The name of an `expected` column helps to find the header. `limit` lowers the most bytes that
    the table may take, unpacked.
    """
    cells = read_cells(table_bytes(path, limit), options, limit)
    if expected and not options.header_row:
        cells = headed_by(cells, lambda name: _squeezed(name) == _squeezed(expected))
    return text_columns(tidy(cells)) if as_text else parse_table(cells, options, types).frame


def parse_table(
    cells: Cells,
    options: ReadOptions,
    types: Mapping[str, Kind] = NO_TYPES,
    formats: Formats = NO_FORMATS,
) -> Table:
    for option, answers in (("decimal", DECIMAL_MARKS), ("date_order", DATE_ORDERS)):
        if (answer := getattr(options, option)) and answer not in answers:
            flag = option.replace("_", "-")
            raise AmbiguityError(
                f"--{flag} is one of {some(answers)}, not {quote(answer)}.", option
            )
    cells = without_margins(tidy(cells))
    names = cells.table.column_names
    return type_columns(cells, options, by_real_name(types, names), by_real_name(formats, names))


def table_bytes(path: Path, limit: int | None = None) -> bytes:
    limit = limits.table_limit(limit)
    if is_archive(path):
        with open_archive(path) as members:
            if table := find_table(members):
                return table.read(limit)
        raise InputError("There is no CSV, TSV, Excel, Parquet or JSON Lines file inside.")
    limits.check_bytes("The table", path.stat().st_size, limit)
    data = path.read_bytes()
    return _gunzip(data, limit) if data.startswith(b"\x1f\x8b") else data


def _gunzip(data: bytes, limit: int) -> bytes:
    """A gzip file has no reliable size field, so a first pass measures it without keeping it."""
    size, block = 0, bytearray(1 << 20)
    try:
        with pa.CompressedInputStream(pa.BufferReader(data), "gzip") as file:
            while read := file.readinto(block):
                limits.check_unpacked(size := size + read, limit)
        with pa.CompressedInputStream(pa.BufferReader(data), "gzip") as file:
            return bytes(file.read(size))
    except OSError:
        raise InputError(DAMAGED) from None


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column that someone means by `name`, whatever its letter case and spacing."""
    columns = list(columns)
    if name in columns:
        return name
    alike = [column for column in columns if _squeezed(column) == _squeezed(name)]
    if len(alike) == 1:
        return alike[0]
    by_key = {fold(column): column for column in columns}
    nearest = alike or [by_key[key] for key in difflib.get_close_matches(fold(name), by_key, 1)]
    hint = f"Did you mean {some(nearest)}?" if nearest else f"The columns are {some(columns, 12)}."
    raise InputError(
        f"There is no column {quote(name)}. {hint}{'' if nearest else header_advice(columns)}"
    )


def match_columns(names: Iterable[str], columns: Iterable[str]) -> dict[str, str]:
    """The column that each name matches, ignoring case and spacing. Unclear names are left out."""
    names, real = list(names), set(columns)
    alike = defaultdict(list)
    for column in real.difference(names):
        alike[_squeezed(column)].append(column)
    found = {name: [name] if name in real else alike[_squeezed(name)] for name in names}
    return {name: matches[0] for name, matches in found.items() if len(matches) == 1}


def by_real_name(given: Mapping[str, T], columns: Iterable[str]) -> dict[str, T]:
    """`given`, with its keys spelled as the columns that they match."""
    return {real: given[name] for name, real in match_columns(given, columns).items()}


def _squeezed(name: str) -> str:
    return fold(name).replace(" ", "").replace("_", "")


def fold(text: str) -> str:
    """The same key for spellings that differ only in letter case or spacing."""
    return " ".join(normalize("NFKC", text).casefold().split())
