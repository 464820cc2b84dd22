"""From cells to typed columns. What one column leaves ambiguous, the others may settle."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Literal
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep_platform.tables import dates, numbers
from flockstep_platform.tables.layout import Cells
from flockstep_platform.tables.schema import AmbiguityError, ReadOptions
from flockstep_platform.tables.wording import quote, spell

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


@dataclass(frozen=True)
class _Choice:
    """A column's distinct texts, and their values under each answer to `option` that fits."""

    option: str
    texts: pa.Array
    readings: dict[str, pa.Array]
    positions: pa.Array  # of each row's text

    @property
    def settled(self) -> bool:
        first, *others = self.readings.values()
        return all(first.equals(other) for other in others)


def type_columns(cells: Cells, options: ReadOptions) -> Table:
    notes, spellings = list(cells.notes), {}
    columns: dict[str, pd.Series | _Choice] = {}
    evidence: dict[str, set[str]] = {option: set() for option in _QUESTIONS}
    for name, column in zip(cells.table.column_names, cells.table.columns, strict=True):
        column = _storable(column)
        if column.type != pa.large_string():
            columns[name] = _series(column)
            continue
        typed = _read_texts(name, column, notes)
        if isinstance(typed, _Choice):
            if len(typed.readings) == 1:
                evidence[typed.option].update(typed.readings)
            columns[name] = typed
            continue
        if pa.types.is_floating(typed.type):
            evidence["decimal"].add(".")
        elif pa.types.is_boolean(typed.type):
            written = (word.strip() for word in column.unique().drop_null().to_pylist()[::-1])
            spellings[name] = {w.lower() == "true": w for w in written if w.lower() in _BOOLEANS}
        columns[name] = _series(typed)
    frame = {
        name: _decide(name, column, options, evidence[column.option], cells.separator)
        if isinstance(column, _Choice)
        else column
        for name, column in columns.items()
    }
    return Table(pd.DataFrame(frame, copy=False), tuple(notes), spellings)


def text_columns(cells: Cells) -> pd.DataFrame:
    frame = {}
    for name, column in zip(cells.table.column_names, cells.table.columns, strict=True):
        column = _storable(column)
        if column.type != pa.large_string():
            column = pa.array([None if v is None else spell(v) for v in column.to_pylist()], "str")
        frame[name] = _series(column.fill_null(""))
    return pd.DataFrame(frame, copy=False)


def _read_texts(name: str, column: pa.ChunkedArray, notes: list[str]) -> pa.ChunkedArray | _Choice:
    if (plain := numbers.read_plain(column)) is not None:
        return plain
    column = _blank_out(pc.utf8_trim(column, " \t\r\n\0\xa0\ufeff\u200b\u3000"), numbers.MISSING)
    if (plain := numbers.read_plain(column)) is not None:
        return plain
    if column.null_count == len(column):
        return pa.nulls(len(column))
    column = _composed(column)
    if _may_be_values(column):
        texts = column.unique().drop_null()
        texts = texts.filter(pc.invert(_is_placeholder(texts)))
        if len(texts) and (typed := _read_values(name, column, texts, notes)) is not None:
            return typed
    return column


def _read_values(
    name: str, column: pa.ChunkedArray, texts: pa.Array, notes: list[str]
) -> pa.ChunkedArray | _Choice | None:
    """Booleans, numbers or dates, if all the column's distinct texts are of one of these kinds."""
    if numbers.all_match(texts, "(?i)true|false"):
        return pc.equal(pc.utf8_lower(texts), "true").take(pc.index_in(column, texts))
    plain = _respelled(texts, r"[\x{ff01}-\x{ff5e}\x{202f}\x{2009}]", "NFKC")
    readings, unit = numbers.readings(plain)
    if readings:
        if unit:
            notes.append(f"{quote(name)} is read as numbers, in {unit}.")
        return _Choice("decimal", texts, readings, pc.index_in(column, texts))
    if readings := dates.readings(plain):
        return _Choice("date_order", texts, readings, pc.index_in(column, texts))
    if numbers.all_match(texts, dates.ANY_DATE):
        notes.append(
            f"{quote(name)} is kept as text: no order of day and month fits all its dates."
        )
    elif stray := stray_text(texts):
        row = pc.index(column, stray).as_py() + 1
        notes.append(f"{quote(name)} is kept as text, because row {row:,} holds {quote(stray)}.")
    return None


def stray_text(texts: pa.Array) -> str:
    """The first of a few texts that keep the rest from being numbers or dates."""
    for pattern in (r"[-+]?[\d.,]+", dates.ANY_DATE):
        for part in (texts[:1000], texts):
            strays = part.filter(pc.invert(pc.match_substring_regex(part, f"^(?:{pattern})$")))
            if len(strays) > max(1, len(part) // 20):
                break
        else:
            return str(strays[0].as_py()) if len(strays) and len(texts) > 3 else ""
    return ""


def _decide(
    name: str, choice: _Choice, options: ReadOptions, evidence: set[str], separator: str
) -> pd.Series:
    """The only reading; or the owner's answer; or the one that the file itself proves."""
    answer = getattr(options, choice.option)
    if separator == "," and "." in evidence and "." not in choice.readings and answer != ",":
        if not answer:  # beside columns with decimal points, "1,2" may well be a list
            at = pc.index(pc.match_substring(choice.texts, ","), True).as_py()
            raise _ask(name, choice, at, "text", choice.readings[","][at].as_py())
        return _series(choice.texts.take(choice.positions))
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
    return _series(choice.readings[answer].take(choice.positions))


def _ask(name: str, choice: _Choice, at: int, first: object, second: object) -> AmbiguityError:
    return AmbiguityError(
        f"In the column {quote(name)}, {quote(choice.texts[at])} could be {spell(first)} or "
        f"{spell(second)}. {_QUESTIONS[choice.option]}",
        choice.option,
    )


def _may_be_values(column: pa.ChunkedArray) -> bool:
    """A glance at the first cells spares columns of words any further work."""
    top = column[:1000].drop_null()
    top = top.filter(pc.invert(_is_placeholder(top)))
    short = pc.less(pc.binary_length(top), 60)
    values = pc.and_(short, pc.match_substring_regex(top, r"(?i)\pN|^(true|false|-?inf)"))
    return 2 * (pc.sum(values).as_py() or 0) >= len(top)


def _is_placeholder(texts: pa.Array) -> pa.Array:
    return pc.is_in(pc.utf8_lower(texts), pa.array(numbers.NO_NUMBER, texts.type))


def _blank_out(column: pa.ChunkedArray, words: tuple[str, ...]) -> pa.ChunkedArray:
    blank = pc.is_in(column, pa.array(words, column.type))
    return pc.if_else(blank, None, column) if pc.any(blank).as_py() else column


def _composed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """One spelling for text that looks the same: joined accents, and ordinary spaces."""
    if pc.all(pc.string_is_ascii(column)).as_py():
        return column
    column = pc.replace_substring(column, "\xa0", " ")
    return _respelled(column.combine_chunks(), r"[\pM\x{1100}-\x{11ff}]", "NFC")


def _respelled(texts: pa.Array, where: str, form: Literal["NFC", "NFKC"]) -> pa.Array:
    odd = pc.match_substring_regex(texts, where).fill_null(False)
    normal = [normalize(form, text) for text in texts.filter(odd).to_pylist()]
    return pc.replace_with_mask(texts, odd, pa.array(normal, texts.type)) if normal else texts


def _storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any Arrow type as one of five: int64, float64, boolean, timestamp or text."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _storable(column.cast(kind.value_type))
    if types.is_boolean(kind) or types.is_null(kind):
        return column
    if types.is_integer(kind):
        return column.cast(pa.int64() if _largest(column) < 2**63 else pa.large_string())
    if types.is_floating(kind) or types.is_decimal(kind):
        return column.cast(pa.float64())
    if types.is_timestamp(kind) or types.is_date(kind):
        return column.cast(dates.DATE, safe=False)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return column.cast(pa.large_string())
    dump = partial(json.dumps, default=str, ensure_ascii=False) if types.is_nested(kind) else str
    return pa.array([None if v is None else dump(v) for v in column.to_pylist()], pa.large_string())


def _largest(integers: pa.ChunkedArray) -> int:
    return max(abs(int(end or 0)) for end in pc.min_max(integers).as_py().values())


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_null(column.type):
        column = column.cast(pa.float64())
    elif pa.types.is_integer(column.type) and column.null_count and _largest(column) > 2**53:
        column = column.cast(pa.large_string())  # as floats, long ids would lose digits
    nullable = {pa.bool_(): pd.BooleanDtype()} if column.null_count else {}
    series: pd.Series = column.to_pandas(types_mapper=nullable.get)
    return series.copy()  # Arrow lends its numbers read-only
