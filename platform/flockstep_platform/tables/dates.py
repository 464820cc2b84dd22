"""Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24 2:05 PM, 31 Jan 2024."""

import re
from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc

from flockstep_platform.tables.numbers import all_match

DATE = pa.timestamp("us")
ORDERS = ("day-first", "month-first")

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = "|".join(f"{name}|{name[:3]}" for name in _MONTH_NAMES) + "|sept"
_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?"
_ZONE = r"(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)"
_TIME = rf"(?:(?:t|,? | at )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?{_ZONE})?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(\d{4}|\d\d)"
# Each spelling, with where its year, month and day stand when the day comes first and when not.
_SPELLINGS = (
    (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", r"\1-\2-\3", r"\1-\2-\3"),
    (rf"(\d\d?)[-/](\d\d?)[-/]{_YEAR}", r"\3-\2-\1", r"\3-\1-\2"),
    (r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})", r"\3-\2-\1", r"\3-\1-\2"),
    (r"(\d\d)\.(\d\d)\.(\d\d)", r"\3-\2-\1", r"\3-\1-\2"),
    (rf"(\d\d?)(?:st|nd|rd|th|\.)?[- ]?({_MONTHS})[-., ]*{_YEAR}", r"\3-\2-\1", r"\3-\2-\1"),
    (rf"({_MONTHS})[-. ]+(\d\d?)(?:st|nd|rd|th)?[-, ]+{_YEAR}", r"\3-\1-\2", r"\3-\1-\2"),
)
ANY_DATE = rf"(?i){_WEEKDAY}(?:{'|'.join(pattern for pattern, _, _ in _SPELLINGS)}){_TIME}"


def readings(texts: pa.Array) -> dict[str, pa.Array]:
    """The dates under each order of day and month that fits all the texts.

    Times with a zone become UTC. A year of two digits is between 1969 and 2068, as in POSIX.
    """
    for zone, kind in (("", DATE), (r"(Z|[-+]\d\d:\d\d)", pa.timestamp("us", "UTC"))):
        if all_match(texts, _ISO + zone) and (dates := _cast(texts, kind)):
            return dict.fromkeys(ORDERS, dates.cast(DATE))
    if not all_match(texts, ANY_DATE):
        return {}
    parts = pc.extract_regex(pc.utf8_lower(texts), rf"^{_WEEKDAY}(?P<day>.*?)(?P<time>{_TIME})$")
    days, times = parts.field("day").dictionary_encode(), parts.field("time").dictionary_encode()
    try:
        clock = pa.array(map(_since_midnight, times.dictionary.to_pylist()), pa.duration("us"))
    except ValueError:
        return {}
    return {
        order: pc.add(dates.take(days.indices), clock.take(times.indices))
        for order in ORDERS
        if (dates := _cast(_as_iso(days.dictionary, order)))
    }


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


def _since_midnight(text: str) -> timedelta:
    found = re.search(r"(\d+):(\d+):?([\d.]*) ?([ap]m)? ?(?:([-+])(\d\d):?(\d*))?", text)
    if not found:
        return timedelta()
    hours, minutes, seconds = int(found[1]), int(found[2]), float(found[3] or 0)
    if hours > 24 or minutes > 59 or seconds >= 61:
        raise ValueError(text)
    if found[4]:
        hours = hours % 12 + (12 if found[4] == "pm" else 0)
    if found[5]:
        minutes -= int(found[5] + "1") * (60 * int(found[6]) + int(found[7] or 0))
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _cast(texts: pa.Array, kind: pa.DataType = DATE) -> pa.Array | None:
    try:
        return texts.cast(kind)
    except pa.ArrowInvalid:
        return None
