"""Numbers as people write them: 1,234.5 and 1.234,5 and (12) and $40 and 7 kg."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# What pandas reads as missing, less "None", which is often a real category.
MISSING = (
    *("", "NA", "N/A", "n/a", "<NA>", "#N/A", "#N/A N/A", "#NA", "NULL", "null"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
)
# Among numbers or dates these mean missing too, in any letter case.
NO_NUMBER = frozenset(word.lower() for word in MISSING) | {
    *("none", "nat", "n.a.", "missing", "unknown", "?", ".", "..", "-", "--", "–", "—", "\\n"),
    *("0000-00-00", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}

_UNIT = re.compile(
    r"(?P<before>[-+(]?(?:[A-Z]{0,2}[$€£¥₹]))?.*?(?P<after> ?[%$€£¥₹]| [^\d\s]{1,6})?\)?"
)
_RESPELLINGS = (
    (r"^[−–]", "-"),
    (r"^\+", ""),
    (r"^\((.*)\)$", r"-\1"),
    (r"^(.*\d)-$", r"-\1"),
)


def all_match(texts: pa.Array, pattern: str) -> bool:
    """Whether every text matches in full. The first few settle most columns."""
    return all(
        pc.all(pc.match_substring_regex(part, f"^(?:{pattern})$"), min_count=0).as_py()
        for part in (texts[:64], texts[64:])
    )


def plain_readings(texts: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """The fast path of `readings`, for numbers as programs write them, when one reading fits."""
    top = texts[:1000].drop_null()
    if not len(top) or not all_match(top, r"-?\d+([.,]\d+)?([eE][-+]?\d+)?"):
        return {}
    try:
        if all_match(top, r"-?\d+"):
            return {} if _are_padded(texts) else dict.fromkeys(".,", texts.cast(pa.int64()))
        marks = [mark for mark in ".," if all_match(top, spelling(mark))]
        if marks == ["."]:
            return {".": texts.cast(pa.float64())}
        if marks == [","]:
            return {",": _with_marks_swapped(texts.combine_chunks()).cast(pa.float64())}
    except pa.ArrowInvalid:
        pass
    return {}


def _with_marks_swapped(texts: pa.Array) -> pa.Array:
    """Commas for points and points for commas, straight on the bytes."""
    valid, offsets, data = texts.buffers()
    swapped = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b".,", b",.")))
    buffers = [valid, offsets, swapped]
    return pa.Array.from_buffers(texts.type, len(texts), buffers, offset=texts.offset)


def readings(texts: pa.Array) -> tuple[dict[str, pa.Array], str]:
    """The numbers under each decimal mark that fits all the texts, and their unit, if any."""
    if len(texts) > 64 and not readings(texts[:64])[0]:
        return {}, ""
    texts, unit = _without_unit(texts)
    too_long = pc.max(pc.binary_length(texts)).as_py() > 18
    if (too_long or _are_padded(texts)) and all_match(texts, r"\+?\d+"):
        return {}, ""
    for old, new in _RESPELLINGS:
        texts = pc.replace_substring_regex(texts, old, new)
    marks = [mark for mark in ".," if all_match(texts, spelling(mark))]
    return {mark: _convert(texts, mark) for mark in marks}, unit


def spelling(decimal: str) -> str:
    """The pattern of a number with this decimal mark."""
    group = rf"[{'.' if decimal == ',' else ','} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+"
    if decimal == ".":
        whole += r"|[1-9]\d?(,\d\d)+,\d{3}"  # lakhs and crores
    return rf"(?i)-?((({whole})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?|inf(inity)?)"


def suit_a_decimal_point(texts: pa.Array) -> bool:
    """True of 1.234, and of 950 beside 12,500: decimals keep all their last zeros, or none."""

    def has(pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())

    return not has(",") or (has(r"^[^,]*[1-9][^,]*$") and has(r",\d\d0"))


def _are_padded(texts: pa.Array) -> bool:
    """00123 is a code, whose zeros matter. 07 is just July, or seven o'clock."""
    long = pc.greater(pc.binary_length(texts), 2)
    return bool(pc.any(long).as_py() and pc.any(pc.and_(long, pc.starts_with(texts, "0"))).as_py())


def _without_unit(texts: pa.Array) -> tuple[pa.Array, str]:
    found = _UNIT.fullmatch(texts[0].as_py()[:40])
    unit = (found["before"] or found["after"] or "").strip("-+( ") if found else ""
    if not unit:
        return texts, ""
    sign = re.escape(unit)
    return pc.replace_substring_regex(texts, rf"^([-+(]?){sign} ?| ?{sign}(\)?)$", r"\1\2"), unit


def _convert(texts: pa.Array, decimal: str) -> pa.Array:
    texts = pc.replace_substring_regex(texts, rf"[{'.' if decimal == ',' else ','} '’]", "")
    texts = pc.replace_substring(texts, ",", ".")
    return texts.cast(pa.int64() if all_match(texts, r"-?\d{1,18}") else pa.float64())
