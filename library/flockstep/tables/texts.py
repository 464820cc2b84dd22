"""Infer whether a column of text cells holds booleans, numbers, dates or plain text."""

from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.plain import SPACES
from flockstep.tables import dates, numbers
from flockstep.tables.arrays import to_series
from flockstep.tables.wording import quote

_COMBINING = r"[\pM\x{1100}-\x{11ff}]"  # accents, and the parts of Korean syllables
_NUMBER_LIKE = r"([a-z]{0,2}[^a-z\d]+)?[\d０-９][^a-z]*(e[-+]?\d+)?( \S{1,6})?"
_VALUE_LIKE = rf"(?i)^(true|false|-?inf|{_NUMBER_LIKE}|{dates.ANY_DATE})$"


@dataclass(frozen=True)
class Choice:
    """A column that may parse in more than one way.

    `option` is "decimal" or "date_order". `readings` has the parsed `texts` for each value of that
    option that fits them all.
    """

    option: str
    texts: pa.Array
    readings: dict[str, pa.Array]
    positions: pa.Array | None = None  # of each row's text; None if there is a text for each row
    unit: str = ""

    @property
    def settled(self) -> bool:
        """Whether all the readings give the same values."""
        first, *others = self.readings.values()
        return all(other is first or other.equals(first) for other in others)

    def per_row(self, values: pa.Array) -> pd.Series:
        return to_series(values if self.positions is None else values.take(self.positions))


def read_texts(name: str, column: pa.ChunkedArray, notes: list[str]) -> pa.ChunkedArray | Choice:
    """Parse a column of text. Anything that the owner should know is added to `notes`."""
    if plain := _read_plain(column):
        return plain
    written = column
    column = _blank_out(pc.utf8_trim(column, SPACES), numbers.MISSING)
    if column.null_count == len(column):
        return pa.nulls(len(column))
    changed = column.null_count > written.null_count or column.nbytes < written.nbytes
    if changed and (plain := _read_plain(column)):
        return plain
    column = _composed(column)
    if _may_be_values(column) and (typed := _read_values(name, column, notes)) is not None:
        return typed
    if (
        changed
        and numbers.all_match(column[:1000], "[A-Z]{2}")
        and pc.index(written, "NA").as_py() >= 0
    ):
        notes.append(
            f"“NA” in {quote(name)} is read as missing. If it is a code like the others, "
            "choose the column's type, and its cells are kept as written."
        )
    return column


def plain_text(column: pa.ChunkedArray, *, verbatim: bool = False) -> pa.ChunkedArray:
    """The cells as `read_texts` gives them when they are nothing but text."""
    missing = ("",) if verbatim else numbers.MISSING
    return _composed(_blank_out(pc.utf8_trim(column, SPACES), missing))


def _read_plain(column: pa.ChunkedArray) -> Choice | None:
    if readings := numbers.plain_readings(column):
        return Choice("decimal", column, readings)
    if readings := dates.plain_readings(column):
        return Choice("date_order", column, readings)
    return None


def _read_values(name: str, column: pa.ChunkedArray, notes: list[str]) -> pa.Array | Choice | None:
    """Booleans, numbers or dates, if all the column's distinct texts are of one of these kinds."""
    encoded = column.dictionary_encode().combine_chunks()
    is_value = ~_is_placeholder(encoded.dictionary).to_numpy(zero_copy_only=False)
    if not is_value.any():
        return None
    texts = encoded.dictionary.filter(is_value)
    positions = pa.array(is_value.cumsum() - 1, mask=~is_value).take(encoded.indices)
    if numbers.all_match(texts, "(?i)true|false"):
        return pc.equal(pc.utf8_lower(texts), "true").take(positions)
    plain = _respelled(texts, r"[\x{ff01}-\x{ff5e}\x{202f}\x{2009}]", "NFKC")
    readings, unit = numbers.readings(plain)
    if readings:
        return Choice("decimal", texts, readings, positions, unit)
    if readings := dates.readings(plain):
        return Choice("date_order", texts, readings, positions)
    if numbers.all_match(texts, dates.ANY_DATE):
        notes.append(
            f"{quote(name)} is kept as text: no order of day and month fits all its dates."
        )
    elif (
        numbers.are_padded(texts)
        and pc.any(pc.match_substring_regex(texts, r"^0\d+[.,]\d+$")).as_py()
    ):
        notes.append(f"{quote(name)} is kept as text: with leading zeros, it looks like codes.")
    elif stray := stray_text(texts):
        row = pc.index(column, stray).as_py() + 1
        notes.append(f"{quote(name)} is kept as text, because row {row:,} holds {quote(stray)}.")
    return None


def stray_text(texts: pa.Array) -> str:
    """The first text that isn't a number or a date, if nearly all the others are. Else empty."""
    for pattern in (numbers.spelling("."), numbers.spelling(","), dates.ANY_DATE):
        for part in (texts[:1000], texts):
            strays = part.filter(pc.invert(pc.match_substring_regex(part, f"^(?:{pattern})$")))
            if len(strays) > max(1, len(part) // 20):
                break
        else:
            return str(strays[0].as_py()) if len(strays) and len(texts) > 3 else ""
    return ""


def _may_be_values(column: pa.ChunkedArray) -> bool:
    """A quick test on the first 1,000 cells, so that columns of words and codes skip parsing."""
    top = column[:1000].unique().drop_null()
    top = top.filter(pc.invert(_is_placeholder(top)))
    if not pc.any(pc.match_substring_regex(top, r"(?i)[\d０-９]|^(true|false|-?inf)$")).as_py():
        return not len(top)
    return 2 * (pc.sum(pc.match_substring_regex(top, _VALUE_LIKE)).as_py() or 0) >= len(top)


def _is_placeholder(texts: pa.Array) -> pa.Array:
    return pc.is_in(pc.utf8_lower(texts), pa.array(numbers.NO_NUMBER, texts.type))


def _blank_out(column: pa.ChunkedArray, words: tuple[str, ...]) -> pa.ChunkedArray:
    blank = pc.is_in(column, pa.array(words, column.type))
    return pc.if_else(blank, None, column) if pc.any(blank).as_py() else column


def _composed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Normalise text that looks the same: Unicode NFC, and ordinary spaces for
    non-breaking ones.
    """
    if pc.all(pc.string_is_ascii(column)).as_py():
        return column
    column = pc.replace_substring(column, "\xa0", " ")
    return pa.chunked_array([_respelled(column.combine_chunks(), _COMBINING, "NFC")])


def _respelled(texts: pa.Array, where: str, form: Literal["NFC", "NFKC"]) -> pa.Array:
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    odd = pc.match_substring_regex(texts, where).fill_null(False)
    normal = [normalize(form, text) for text in texts.filter(odd).to_pylist()]
    return pc.replace_with_mask(texts, odd, pa.array(normal, texts.type)) if normal else texts
