"""Read a column as the type that the owner chose, in place of the inferred type."""

from collections.abc import Callable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.errors import InputError
from flockstep.tables import dates, numbers, units
from flockstep.tables.arrays import to_series
from flockstep.tables.schema import Format, Kind
from flockstep.tables.texts import Choice, plain_text, read_texts
from flockstep.tables.wording import count, quote, spell

_TRUE = ("true", "yes", "t", "y", "1", "1.0")
_SERIAL = r"\d{5}(\.\d+)?"  # a spreadsheet's count of days, for 1927 to 2173
_SERIAL_START = "1899-12-30"
_NOUNS = {Kind.NUMBER: "a number", Kind.DATE: "a date", Kind.BOOLEAN: "yes or no"}
_PATTERNS = {
    Kind.NUMBER: (numbers.spelling("."), numbers.spelling(",")),
    Kind.DATE: (dates.ANY_DATE, r"\d{8}", _SERIAL),
    Kind.BOOLEAN: (r"(?i:true|false|yes|no|[tfyn]|[01](\.0)?)",),
}
_EMPTY = {Kind.NUMBER: pa.float64(), Kind.DATE: dates.DATE, Kind.BOOLEAN: pa.bool_()}
_FITS: dict[Kind, Callable[[pa.DataType], bool]] = {
    Kind.NUMBER: lambda type_: pa.types.is_integer(type_) or pa.types.is_floating(type_),
    Kind.DATE: pa.types.is_timestamp,
    Kind.BOOLEAN: pa.types.is_boolean,
}
MOST_STRAYS = 0.05


def read_as(
    kind: Kind, name: str, column: pa.ChunkedArray, first: Format, notes: list[str]
) -> pa.ChunkedArray | Choice:
    """Up to 5% of the cells may fail to parse: they become missing, with a note. More is refused.

    `first` is the column's format in the project's first file.
    """
    if kind in _FITS and _FITS[kind](column.type):
        return column
    if column.type != pa.large_string():
        cells = [None if pd.isna(cell) else spell(cell) for cell in column.to_pylist()]
        column = pa.chunked_array([cells], pa.large_string())
    if kind not in _FITS:
        return plain_text(column, verbatim=first.verbatim)
    if (typed := _typed(kind, name, column, notes)) is not None:
        return typed

    column = plain_text(column)
    if kind is Kind.NUMBER and first.unit:
        for unit in units.units_in(column):
            units.check_unit(name, unit, first)
        column = units.without(first.unit, column)
    fitting = max(
        (pc.match_substring_regex(column, f"^(?:{pattern})$") for pattern in _PATTERNS[kind]),
        key=lambda fits: pc.sum(fits).as_py() or 0,
    )
    blank = pc.is_in(pc.utf8_lower(column), pa.array(numbers.NO_NUMBER, column.type))
    strays = pc.and_not(pc.invert(fitting), blank).fill_null(False)
    n_strays, row = pc.sum(strays).as_py(), pc.index(strays, True).as_py()
    row = row if n_strays else pc.index(column.is_valid(), True).as_py()
    example = f"row {row + 1:,} holds {quote(column[row])}"
    if n_strays <= MOST_STRAYS * (len(column) - column.null_count):
        column = pc.if_else(fitting, column, None)
        typed = _typed(kind, name, column, notes)
        typed = _converted(kind, column) if typed is None else typed
        if typed is not None:
            if n_strays:
                which = f"{count(n_strays, 'cell')} of {quote(name)}"
                notes.append(
                    f"Read as missing, because the value is not {_NOUNS[kind]}: {which}; {example}."
                )
            return typed
    raise InputError(f"Each cell of {quote(name)} should be {_NOUNS[kind]}, but {example}.")


def _typed(
    kind: Kind, name: str, column: pa.ChunkedArray, notes: list[str]
) -> pa.ChunkedArray | Choice | None:
    """The column as type inference would read it, or None if that gives another type."""
    found: list[str] = []
    typed = read_texts(name, column, found)
    values = next(iter(typed.readings.values())) if isinstance(typed, Choice) else typed
    if pa.types.is_null(values.type):
        return values.cast(_EMPTY[kind])
    if not _FITS[kind](values.type):
        return None
    notes += found
    return typed


def _converted(kind: Kind, column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Parse the formats that need an explicit type: "yes", 00123, 20240131 and 45322."""
    if kind is Kind.BOOLEAN:
        said = pc.is_in(pc.utf8_lower(column), pa.array(_TRUE, column.type))
        return pc.if_else(column.is_valid(), said, None)
    try:
        if kind is Kind.NUMBER:
            return pc.replace_substring(column, ",", ".").cast(pa.float64())
        if numbers.all_match(column, _SERIAL):
            days = pd.to_datetime(
                to_series(column.cast(pa.float64())), unit="D", origin=_SERIAL_START
            )
            return pa.array(days.dt.round("s"), dates.DATE)
        return pa.array(pd.to_datetime(to_series(column), format="%Y%m%d"), dates.DATE)
    except ValueError:
        return None
