"""Give each column of cells a type. Other columns may settle an ambiguous number or date."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.errors import InputError
from flockstep.tables import dates, numbers, units
from flockstep.tables.arrays import storable, to_series
from flockstep.tables.chosen_types import read_as
from flockstep.tables.layout import Cells, shown_as
from flockstep.tables.limits import threads_for
from flockstep.tables.schema import AmbiguityError, Format, Formats, Kind, ReadOptions
from flockstep.tables.texts import Choice, read_texts
from flockstep.tables.wording import quote, spell

_BOOLEANS = ("false", "true")
_QUESTIONS = {
    "decimal": "Give the decimal separator, with --decimal . or --decimal ,",
    "date_order": "Say which with --date-order day-first or --date-order month-first.",
}


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    # How the file spells false and true, for each column that was read as booleans.
    spellings: dict[str, dict[bool, str]] = field(default_factory=dict)
    formats: dict[str, Format] = field(default_factory=dict)


def type_columns(
    cells: Cells, options: ReadOptions, types: Mapping[str, Kind], formats: Formats
) -> Table:
    """Parse every column.

    `types` fixes the types of some columns, and the rest are inferred. `formats` records how an
    earlier file's columns were read. A column in `types` but not in `formats` is a new choice by
    the owner.
    """
    names = cells.table.column_names
    notes: dict[str, list[str]] = {name: [] for name in names}
    shown = {one.name: shown_as(one) for one in cells.table.schema}
    first = {name: formats.get(name, Format(verbatim=name in types)) for name in names}
    evidence: dict[str, set[str]] = {option: set() for option in _QUESTIONS}
    found = {name: Format(unit="", verbatim=first[name].verbatim) for name in names}
    spellings = {}

    def read(name: str, column: pa.ChunkedArray) -> pd.Series | Choice:
        if pa.types.is_duration(column.type) and types.get(name, Kind.NUMBER) is Kind.NUMBER:
            found[name] = replace(found[name], unit="s")
            return pd.Series(column.to_pandas().dt.total_seconds())
        column = storable(column)
        if name in types:
            typed = read_as(types[name], name, column, first[name], notes[name])
        elif column.type == pa.large_string():
            typed = read_texts(name, column, notes[name])
        else:
            typed = column
        if isinstance(typed, Choice):
            found[name] = replace(found[name], unit=typed.unit)
            # Only a format that differs from the first file's counts as evidence.
            if len(typed.readings) == 1:
                evidence[typed.option].update(
                    {*typed.readings} - {getattr(first[name], typed.option)}
                )
                found[name] = replace(found[name], **{typed.option: next(iter(typed.readings))})  # type: ignore[arg-type]
            if typed.option == "decimal" and name not in types:
                notes[name] += _merged(name, typed)
            is_plain = "." in typed.readings and (typed.settled or shown[name])
            return typed.per_row(typed.readings["."]) if is_plain else typed
        if pa.types.is_boolean(typed.type) and column.type == pa.large_string():
            written = (word.strip() for word in column.unique().drop_null().to_pylist()[::-1])
            spellings[name] = {w.lower() == "true": w for w in written if w.lower() in _BOOLEANS}
        return to_series(typed)

    with ThreadPoolExecutor(threads_for(cells.table.num_rows)) as pool:
        columns = list(pool.map(read, names, cells.table.columns))
    # A column that doesn't reveal its decimal separator or date order takes that of the other
    # columns.
    usual = {
        option: getattr(options, option) or (next(iter(seen)) if len(seen) == 1 else "")
        for option, seen in evidence.items()
    }
    frame = {}
    for name, column in zip(names, columns, strict=True):
        how: dict[str, Any] = {
            option: getattr(found[name], option) or usual[option] for option in usual
        }
        if isinstance(column, Choice):
            seen = evidence[column.option]
            answer = _decide(name, column, options, seen, cells.separator, first[name])
            if not answer and name in types:
                raise InputError(
                    f"{quote(name)} should hold numbers, but can be read only as text."
                )
            if not column.settled:
                how[column.option] = answer
            choice, column = column, column.per_row(column.readings.get(answer, column.texts))
            if column.dtype.kind == "M" and dates.has_short_years(choice.texts):
                year = first[name].last_year if name in formats else dates.last_year_for(column)
                if year != Format.last_year:
                    column, how["last_year"] = dates.until(column, year), year
                    notes[name].append(
                        f"In {quote(name)}, two-digit years are read as {year - 99} to {year}."
                    )
        unit = found[name].unit or ""
        if column.dtype.kind in "if":
            if name in formats:
                column = _in_first_unit(name, column, unit, first[name], shown[name])
            if unit and not first[name].unit:
                notes[name].append(f"{quote(name)} is read as numbers, in {unit}.")
            if unit == "%":
                how["below_one"] = units.share_below_one(column)
        frame[name], found[name] = column, replace(found[name], **how)
    noted = (*cells.notes, *(note for name in names for note in notes[name]))
    return Table(pd.DataFrame(frame, copy=False), noted, spellings, found)


def _in_first_unit(name: str, values: pd.Series, unit: str, first: Format, shown: str) -> pd.Series:
    """The values in the unit that the column had in the first file. Another unit is refused."""
    if first.unit is None and shown == unit == "%":  # until 0.2.0, a workbook's 5% was 0.05
        return values.map(lambda number: units.shifted(number, -2))
    units.check_unit(name, unit, first)
    if first.unit == "%" and not unit:
        units.check_not_fractions(name, values, first)
    return values


def _merged(name: str, choice: Choice) -> list[str]:
    """A note if two texts, such as 345.1 and 345.10, parse to one number: they may be codes."""
    values = next(iter(choice.readings.values()))
    if not pa.types.is_floating(values.type):
        return []
    texts = choice.texts[:1000].unique().drop_null()
    if len(texts) == pc.count_distinct(values[:1000]).as_py():
        return []
    longer = texts.filter(pc.ends_with(texts, "0"))
    shorter = pc.utf8_rtrim(longer, "0")
    twins = pc.and_(pc.is_in(shorter, texts), pc.match_substring_regex(shorter, r"^\d+\.\d+$"))
    if (at := pc.index(twins, True).as_py()) < 0:
        return []
    both = f"{quote(shorter[at])} and {quote(longer[at])}"
    return [
        f"In {quote(name)}, {both} are one number. If they are codes, choose the type category."
    ]


def text_columns(cells: Cells) -> pd.DataFrame:
    """Every cell as text, with "" for a missing one."""
    frame = {}
    for name, column in zip(cells.table.column_names, cells.table.columns, strict=True):
        column = storable(column)
        if column.type != pa.large_string():
            column = pa.array([None if v is None else spell(v) for v in column.to_pylist()], "str")
        frame[name] = to_series(column.fill_null(""))
    return pd.DataFrame(frame, copy=False)


def _decide(
    name: str,
    choice: Choice,
    options: ReadOptions,
    evidence: set[str],
    separator: str,
    first: Format,
) -> str:
    """Choose a column's decimal separator or date order, or raise `AmbiguityError`.

    The first of these decides: only one choice parses, the owner gave an option, the file's other
    columns show it, or the project's first file did.

    The result is empty if the column should stay text.
    """
    answer: str = getattr(options, choice.option)
    before: str = getattr(first, choice.option)
    if (
        separator == ","
        and "." in evidence
        and "." not in choice.readings
        and "," not in (answer, before)
    ):
        if not answer:  # beside columns with decimal points, "1,2" may well be a list
            at = pc.index(pc.match_substring(choice.texts, ","), True).as_py()
            raise _ask(name, choice, at, "text", choice.readings[","][at].as_py())
        return ""
    if choice.settled:
        return next(iter(choice.readings))
    if answer or len(evidence) == 1:
        return answer or next(iter(evidence))
    if not evidence:
        # Files with decimal commas usually have semicolons as their delimiter.
        commas = separator == ";" and pc.any(pc.match_substring(choice.texts, ",")).as_py()
        if before and not (before == "." and commas):
            return before
        may_be_points = choice.option == "decimal" and separator != ";"
        if may_be_points and numbers.suit_a_decimal_point(choice.texts):
            return "."
    one, other = choice.readings.values()
    at = pc.index(pc.equal(one, other), False).as_py()
    raise _ask(name, choice, at, one[at].as_py(), other[at].as_py())


def _ask(name: str, choice: Choice, at: int, first: object, second: object) -> AmbiguityError:
    return AmbiguityError(
        f"In the column {quote(name)}, {quote(choice.texts[at])} could be {spell(first)} or "
        f"{spell(second)}. {_QUESTIONS[choice.option]}",
        choice.option,
    )
