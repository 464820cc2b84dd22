"""Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24 2:05 PM, 31 Jan 2024."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.tables.numbers import all_match
from flockstep.tables.schema import DATE_ORDERS, Format

DATE = pa.timestamp("us")
SEVERAL = 3

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = "|".join(f"{name}|{name[:3]}" for name in _MONTH_NAMES) + "|sept"
_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?"
_ZONES = {  # hours ahead of UTC
    **{"pst": -8, "pdt": -7, "mst": -7, "mdt": -6, "cst": -6, "cdt": -5, "est": -5, "edt": -4},
    **{"wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3},
    **{"jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}
_ZONE = rf"(?:z|utc|gmt|{'|'.join(_ZONES)}|(?:(?:utc|gmt)[-+]\d?|[-+]\d)\d(?::?\d\d)?)"
_BEFORE_HOUR = r"(?:t|,? | at )"
_AFTER_HOUR = rf":[0-5]\d(?::[0-6]\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?{_ZONE})?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(\d{4}|\d\d)"
# Each format's pattern, and how to reorder it as year-month-day: if day-first, and if month-first.
_SPELLINGS = (
    (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", r"\1-\2-\3", r"\1-\2-\3"),
    (rf"(\d\d?)[-/](\d\d?)[-/]{_YEAR}", r"\3-\2-\1", r"\3-\1-\2"),
    (r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})", r"\3-\2-\1", r"\3-\1-\2"),
    (r"(\d\d)\.(\d\d)\.(\d\d)", r"\3-\2-\1", r"\3-\1-\2"),
    (rf"(\d\d?)(?:st|nd|rd|th|\.)?[- ]?({_MONTHS})[-., ]*{_YEAR}", r"\3-\2-\1", r"\3-\2-\1"),
    (rf"({_MONTHS})[-. ]+(\d\d?)(?:st|nd|rd|th)?[-, ]+{_YEAR}", r"\3-\1-\2", r"\3-\1-\2"),
)
_ANY_DAY = re.sub(r"\((?!\?)", "(?:", "|".join(pattern for pattern, _, _ in _SPELLINGS))
_TIME = rf"(?:[01]?\d|2[0-4]){_AFTER_HOUR}"
# As Java and MTurk write times (Fri Mar 01 09:00:00 PST 2024), and as SAS does (01MAR2024:09:00).
_REORDERED = (
    (rf"{_WEEKDAY}((?:{_MONTHS}) +\d\d?) ({_TIME}) (\d{{4}})", r"\1 \3 \2"),
    (rf"(\d\d?(?:{_MONTHS}){_YEAR}):({_TIME})", r"\1 \3"),
)
_USUAL = rf"{_WEEKDAY}(?:{_ANY_DAY})(?:{_BEFORE_HOUR}{_TIME})?"
ANY_DATE = rf"(?i)(?:{_USUAL}|{'|'.join(pattern for pattern, _ in _REORDERED)})"
_DAY_AND_HOUR = rf"^{_WEEKDAY}(?P<day>{_ANY_DAY})(?:{_BEFORE_HOUR}(?P<hour>\d\d?))?$"
_REST = re.compile(r"(\d*):?([\d.]*) ?([ap]m)? ?([a-z]*)(?:([-+])(\d\d?):?(\d\d)?:$)?")


def plain_readings(texts: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """The fast path of `readings`, for ISO 8601."""
    top = texts[:1000].drop_null()
    if not len(top) or not all_match(top, rf"{_ISO}(Z|[-+]\d\d:\d\d)?"):
        return {}
    dates = _cast(texts, DATE if all_match(top, _ISO) else pa.timestamp("us", "UTC"))
    return dict.fromkeys(DATE_ORDERS, dates.cast(DATE)) if dates else {}


def readings(texts: pa.Array) -> dict[str, pa.Array]:
    """The dates under each order of day and month that fits all the texts.

    Times with a zone become UTC. A year of two digits is between 1969 and 2068, as in POSIX.
    """
    if not all_match(texts, f"(?i){_USUAL}"):
        if not all_match(texts, ANY_DATE):
            return {}
        for pattern, usual in _REORDERED:
            texts = pc.replace_substring_regex(texts, f"(?i)^{pattern}$", usual)
    # Split at the first colon. Each side has few distinct values, even among a million timestamps,
    # so each distinct value is parsed once.
    colon, nothing = pa.scalar(":", texts.type), pa.scalar("", texts.type)
    sides = pc.split_pattern(
        pc.binary_join_element_wise(pc.ascii_lower(texts), nothing, colon), ":", max_splits=1
    )
    left, right = (pc.list_element(sides, i).dictionary_encode() for i in (0, 1))
    parts = pc.extract_regex(left.dictionary, _DAY_AND_HOUR)
    hours = (
        pc.ascii_lpad(parts.field("hour"), 1, "0").cast(pa.int64()).take(left.indices).to_numpy()
    )
    rests = np.array([_after_hour(text) for text in right.dictionary.to_pylist()])
    wrap, microseconds = rests[right.indices.to_numpy()].T
    clock = pa.array(hours % wrap * 3600 * 10**6 + microseconds, pa.duration("us"))
    days = parts.field("day").dictionary_encode()
    return {
        order: pc.add(dates.take(days.indices).take(left.indices), clock)
        for order in DATE_ORDERS
        if (dates := _cast(_as_iso(days.dictionary, order)))
    }


def has_short_years(texts: pa.Array) -> bool:
    """Whether no text has a year of four digits. The first few usually settle it."""
    long = (pc.match_substring_regex(part, r"^[^:]*\d{4}| \d{4}$") for part in (texts[:99], texts))
    return not any(pc.any(found).as_py() for found in long)


def last_year_for(dates: pd.Series) -> int:
    """Where the century of two-digit years should end, from the dates that `readings` gave.

    Birth dates from '40 to '99 would jump from 2068 back to 1969. So if the decades on both sides
    of that point have several years each, the century ends late in the longest gap instead, which
    leaves room for later rows. One placeholder, such as 1/1/70, moves nothing.
    """
    years = np.unique(dates.dt.year.dropna())
    gaps, end = np.diff(years), Format.last_year
    either_side = np.sum(years <= end - 90), np.sum(years > end - 10)
    if min(either_side) < SEVERAL or gaps.max() <= years[0] + 100 - years[-1]:
        return end
    return int(years[gaps.argmax()] + gaps.max() * 3 // 4)


def until(dates: pd.Series, last_year: int) -> pd.Series:
    """The dates, with those after `last_year` moved back by a century."""
    return dates.mask(dates.dt.year > last_year, dates - pd.DateOffset(years=100))


def _as_iso(days: pa.Array, order: str) -> pa.Array:
    for pattern, day_first, month_first in _SPELLINGS:
        places = day_first if order == "day-first" else month_first
        days = pc.replace_substring_regex(days, f"^{pattern}$", "=" + places)
    for number, month in enumerate(_MONTH_NAMES, 1):
        days = pc.replace_substring_regex(days, f"-{month[:3]}[a-z]*-", f"-{number}-")
    for old, new in (
        (r"^=(69|[7-9]\d)-", r"19\1-"),
        (r"^=(\d\d)-", r"20\1-"),
        ("^=", ""),
        (r"-(\d)\b", r"-0\1"),
    ):
        days = pc.replace_substring_regex(days, old, new)
    return days


def _after_hour(text: str) -> tuple[int, int]:
    """Parse what follows the hour, such as "30 pm +01:00": the hour's modulus, and
    an offset in microseconds.
    """
    minutes, seconds, half, zone, sign, zone_hours, zone_minutes = _REST.findall(text)[0]
    total = int(minutes or 0) + (12 * 60 if half == "pm" else 0) - 60 * _ZONES.get(zone, 0)
    if sign:
        total -= int(sign + "1") * (60 * int(zone_hours) + int(zone_minutes or 0))
    return 12 if half else 25, round((60 * total + float(seconds or 0)) * 10**6)


def _cast(texts: pa.Array, kind: pa.DataType = DATE) -> pa.Array | None:
    try:
        return texts.cast(kind)
    except pa.ArrowInvalid:
        return None
