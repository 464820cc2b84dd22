"""Numbers as people write them: 1,234.5 and 1.234,5 and (12) and $40 and 7 kg."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.tables import units

# What pandas reads as missing, except "None", which is often a real category.
MISSING = (
    *("", "NA", "N/A", "n/a", "<NA>", "#N/A", "#N/A N/A", "#NA", "NULL", "null"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
)
# Among numbers or dates these mean missing too, in any letter case.
NO_NUMBER = frozenset(word.lower() for word in MISSING) | {
    *("none", "nat", "n.a.", "missing", "unknown", "?", ".", "..", "-", "--", "–", "—", "\\n"),
    *("0000-00-00", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}

_RESPELLINGS = (
    (r"^[−–]", "-"),
    (r"^\+", ""),
    (r"^\((.*)\)$", r"-\1"),
    (r"^(.*\d)-$", r"-\1"),
)


def all_match(texts: pa.Array, pattern: str) -> bool:
    """Whether every text matches in full. The first 64 are tried first, to fail fast."""
    return all(
        pc.all(pc.match_substring_regex(part, f"^(?:{pattern})$"), min_count=0).as_py()
        for part in (texts[:64], texts[64:])
    )


def plain_readings(texts: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """The fast path of `readings`, for unambiguous numbers written like -1234.5."""
    top = texts[:1000].drop_null()
    if not len(top) or top[0].as_py()[:1] not in "-0123456789" or are_padded(texts):
        return {}
    try:
        if all_match(top, r"-?\d+"):
            return dict.fromkeys(".,", texts.cast(pa.int64()))
        for mark, other in (".", ","), (",", "."):
            plain = rf"-?\d+([{mark}]\d+)?([eE][-+]?\d+)?"
            if all_match(top, plain) and not all_match(top, spelling(other)):
                pointed = texts if mark == "." else _with_marks_swapped(texts.combine_chunks())
                return {mark: pointed.cast(pa.float64())}
    except pa.ArrowInvalid:
        pass
    return {}


def _with_marks_swapped(texts: pa.Array) -> pa.Array:
    """Swap commas and points, directly in the array's bytes."""
    valid, offsets, data = texts.buffers()
    swapped = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b".,", b",.")))
    buffers = [valid, offsets, swapped]
    return pa.Array.from_buffers(texts.type, len(texts), buffers, offset=texts.offset)


def readings(texts: pa.Array) -> tuple[dict[str, pa.Array], str]:
    """The parsed numbers for each decimal separator that fits all the texts, and their unit."""
    if len(texts) > 64 and not readings(texts[:64])[0]:
        return {}, ""
    texts, unit = _without_unit(texts)
    too_long = pc.max(pc.binary_length(texts)).as_py() > 18
    if (too_long and all_match(texts, r"\+?\d+")) or (not unit and are_padded(texts)):
        return {}, ""
    for old, new in _RESPELLINGS:
        texts = pc.replace_substring_regex(texts, old, new)
    marks = [mark for mark in ".," if all_match(texts, spelling(mark))]
    return {mark: _convert(texts, mark) for mark in marks}, unit


def spelling(decimal: str) -> str:
    """The pattern of a number with this decimal separator."""
    group = rf"[{'.' if decimal == ',' else ','} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+"
    if decimal == ".":
        whole += r"|[1-9]\d?(,\d\d)+,\d{3}"  # lakhs and crores
    return rf"(?i)-?((({whole})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?|inf(inity)?)"


def suit_a_decimal_point(texts: pa.Array) -> bool:
    """Whether ambiguous numbers are more likely to have a decimal point than a decimal comma.

    That holds for 1.234, and for 950 beside 12,500: a program that wrote 12.5 as "12,500" would
    have written 950 as "950,000".
    """

    def has(pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())

    return not has(",") or (has(r"^[^,]*[1-9][^,]*$") and has(r",\d\d0"))


def are_padded(texts: pa.Array) -> bool:
    """Whether any text is a code with leading zeros, like 00123 or 038.1, but not 07."""
    # Every numeric column is checked, so this works on the raw bytes, for speed.
    for part in getattr(texts, "chunks", [texts]):
        _, offsets, data = part.buffers()
        if not (data and data.size):
            continue
        width: Any = np.int64 if part.type == pa.large_string() else np.int32
        ends = np.frombuffer(offsets, width, len(part) + 1, part.offset * width().itemsize)
        starts = ends[:-1]
        codes = np.frombuffer(data, np.uint8)
        rows = np.flatnonzero(codes.take(starts, mode="clip") == ord("0"))
        first = starts[rows]
        rows = rows[(ends[rows + 1] - first > 2) & (codes.take(first + 1, mode="clip") >= ord("0"))]
        if len(rows) and pc.any(pc.match_substring_regex(part.take(rows), r"^0\d\d")).as_py():
            return True
    return False


def _without_unit(texts: pa.Array) -> tuple[pa.Array, str]:
    """Strip the column's unit, and return it too. A word in only a few cells ("5 plus") is kept."""
    for unit, n in units.units_in(texts[:1000]).most_common(1):
        if unit[-1] in units.SIGNS or 2 * n >= len(texts[:1000]):
            return units.without(unit, texts), unit
    return texts, ""


def _convert(texts: pa.Array, decimal: str) -> pa.Array:
    texts = pc.replace_substring_regex(texts, rf"[{'.' if decimal == ',' else ','} '’]", "")
    texts = pc.replace_substring(texts, ",", ".")
    return texts.cast(pa.int64() if all_match(texts, r"-?\d{1,18}") else pa.float64())
