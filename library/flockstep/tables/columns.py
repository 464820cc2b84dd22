"""From cells to typed columns. What one column leaves ambiguous, the others may settle."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.errors import InputError
from flockstep.tables import numbers
from flockstep.tables.arrays import storable, to_series
from flockstep.tables.chosen_types import read_as
from flockstep.tables.layout import Cells
from flockstep.tables.limits import threads_for
from flockstep.tables.schema import AmbiguityError, Kind, ReadOptions
from flockstep.tables.texts import Choice, read_texts
from flockstep.tables.wording import quote, spell

_BOOLEANS = ("false", "true")
_QUESTIONS = {
    "decimal": "Say which mark starts the decimals, with --decimal . or --decimal ,",
    "date_order": "Say which with --date-order day-first or --date-order month-first.",
}


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    # How the file spells false and true, for each column that was read as booleans.
    spellings: dict[str, dict[bool, str]] = field(default_factory=dict)


def type_columns(cells: Cells, options: ReadOptions, types: Mapping[str, Kind]) -> Table:
    names = cells.table.column_names
    notes: dict[str, list[str]] = {name: [] for name in names}
    evidence: dict[str, set[str]] = {option: set() for option in _QUESTIONS}
    spellings = {}

    def read(name: str, column: pa.ChunkedArray) -> pd.Series | Choice:
        column = storable(column)
        if name in types:
            typed = read_as(types[name], name, column, notes[name])
        elif column.type == pa.large_string():
            typed = read_texts(name, column, notes[name])
        else:
            typed = column
        if isinstance(typed, Choice):
            if len(typed.readings) == 1:
                evidence[typed.option].update(typed.readings)
            is_plain = "." in typed.readings and typed.settled
            return typed.per_row(typed.readings["."]) if is_plain else typed
        if pa.types.is_boolean(typed.type) and column.type == pa.large_string():
            written = (word.strip() for word in column.unique().drop_null().to_pylist()[::-1])
            spellings[name] = {w.lower() == "true": w for w in written if w.lower() in _BOOLEANS}
        return to_series(typed)

    with ThreadPoolExecutor(threads_for(cells.table.num_rows)) as pool:
        columns = list(pool.map(read, names, cells.table.columns))
    frame = {
        name: _decide(name, column, options, evidence[column.option], cells.separator)
        if isinstance(column, Choice)
        else column
        for name, column in zip(names, columns, strict=True)
    }
    for name, kind in types.items():
        if kind is Kind.NUMBER and pd.api.types.is_string_dtype(frame[name]):
            raise InputError(f"{quote(name)} should hold numbers, but can be read only as text.")
    found = (note for name in names for note in notes[name])
    return Table(pd.DataFrame(frame, copy=False), (*cells.notes, *found), spellings)


def text_columns(cells: Cells) -> pd.DataFrame:
    frame = {}
    for name, column in zip(cells.table.column_names, cells.table.columns, strict=True):
        column = storable(column)
        if column.type != pa.large_string():
            column = pa.array([None if v is None else spell(v) for v in column.to_pylist()], "str")
        frame[name] = to_series(column.fill_null(""))
    return pd.DataFrame(frame, copy=False)


def _decide(
    name: str, choice: Choice, options: ReadOptions, evidence: set[str], separator: str
) -> pd.Series:
    """The only reading; or the owner's answer; or the one that the file itself proves."""
    answer = getattr(options, choice.option)
    if separator == "," and "." in evidence and "." not in choice.readings and answer != ",":
        if not answer:  # beside columns with decimal points, "1,2" may well be a list
            at = pc.index(pc.match_substring(choice.texts, ","), True).as_py()
            raise _ask(name, choice, at, "text", choice.readings[","][at].as_py())
        return choice.per_row(choice.texts)
    if choice.settled:
        answer = next(iter(choice.readings))
    elif not answer and len(evidence) == 1:
        (answer,) = evidence
    elif not answer:
        first, second = choice.readings.values()
        at = pc.index(pc.equal(first, second), False).as_py()
        # Those who write decimal commas split their cells with semicolons.
        points = choice.option == "decimal" and separator != ";" and not evidence
        if not (points and numbers.suit_a_decimal_point(choice.texts)):
            raise _ask(name, choice, at, first[at].as_py(), second[at].as_py())
        answer = "."
    return choice.per_row(choice.readings[answer])


def _ask(name: str, choice: Choice, at: int, first: object, second: object) -> AmbiguityError:
    return AmbiguityError(
        f"In the column {quote(name)}, {quote(choice.texts[at])} could be {spell(first)} or "
        f"{spell(second)}. {_QUESTIONS[choice.option]}",
        choice.option,
    )
