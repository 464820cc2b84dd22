"""What a number measures, going by the vocabulary, its name and its values.

It decides which formulas make sense. Only amounts are multiplied or divided, and only those of
one unit are added or subtracted. Years are subtracted from years, and codes get no arithmetic.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from flockstep.model.design import Floats
from flockstep.scout.names import words_of

YEARS = (1600, 2200)
LIKE_SIZES = 20  # one amount may be this many times another that it is added to
_UNITS = {
    "money": "price cost amount amt income salary wage charge fee fare tip toll tax balance bal "
    "revenue profit spend spent debt rent budget usd eur gbp dollar euro",
    "area": "area sf sqft sqm acre hectare",
    "length": "length width height depth distance diameter radius elevation altitude",
    "weight": "weight mass",
    "temperature": "temp temperature",
    "year": "age year yr",
    "share": "rate ratio share percent percentage pct",
    "count": "count number num n",
    **{unit: unit for unit in ("month", "week", "day", "hour", "minute", "second")},
    **{unit: unit for unit in ("mm", "cm", "km", "inch", "mile", "kg", "lb", "mg", "ml")},
}
_UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words.split()}
_CODES = (
    "id code zip zipcode postcode fips class subclass type category group region district state "
    "country status sex gender race marital marriage education"
)
_CALENDAR = "quarter season month mnth mo week day weekday dow doy hour hr"
CODES, CALENDAR = set(_CODES.split()), set(_CALENDAR.split())
LATITUDES, LONGITUDES = {"lat", "latitude"}, {"lon", "long", "lng", "longitude"}


class Role(Enum):
    AMOUNT = auto()
    YEAR = auto()
    LABEL = auto()  # a code, a place in the calendar or on the globe, or a yes/no


@dataclass(frozen=True)
class Measure:
    role: Role
    unit: str  # empty if unknown
    words: frozenset[str]  # of its name
    size: float  # of a usual value that isn't 0
    positive: float  # the share of its values that are above 0
    signed: bool


def measure_of(name: str, values: Floats, unit: str = "") -> Measure:
    """`unit` is one that is known for sure."""
    words, known = words_of(name), values[~np.isnan(values)]
    filled = np.abs(known[known != 0])
    return Measure(
        role=Role.AMOUNT if unit and not _are_years(filled) else _role(words, known, filled),
        unit=unit or _unit_in(words),
        words=frozenset(word for word in words if not word.isdigit()),
        size=float(np.median(filled)) if len(filled) else 0.0,
        positive=float(np.mean(values > 0)),
        signed=bool(np.mean(values < 0) > 0.05),
    )


def can_be_added(a: Measure, b: Measure) -> bool:
    """With no known unit, their names must share a word, or be letters such as x and y."""
    if not (a.role is b.role is Role.AMOUNT and a.unit == b.unit):
        return False
    is_symbol = all(len(word) == 1 for word in a.words | b.words)
    is_of_a_kind = bool(a.unit) or bool(a.words & b.words) or is_symbol
    return is_of_a_kind and are_of_like_size([a, b])


def are_of_like_size(measures: list[Measure]) -> bool:
    sizes = [measure.size for measure in measures]
    return max(sizes) <= LIKE_SIZES * min(sizes)


def can_divide(measure: Measure) -> bool:
    return measure.role is Role.AMOUNT and measure.positive >= 0.5 and not measure.signed


def is_code(name: str) -> bool:
    """Such as `zip_code`, `zip5` or `id_shop`, and not `class_size`."""
    words = [word for word in words_of(name) if not word.isdigit()]
    return bool(words) and (words[-1] in CODES or words[0] in ("id", "code"))


def _unit_in(words: tuple[str, ...]) -> str:
    """The last unit in the name, or on each side of its "per": `day_charge` is money."""
    if "per" in words:
        at = words.index("per")
        return f"{_unit_in(words[:at])} per {_unit_in(words[at + 1 :]) or words[-1]}"
    units = [_UNIT_OF.get(word) or _UNIT_OF.get(word.removesuffix("s")) for word in words]
    # "day calls" are not measured in days, as "days open" are.
    named = [
        unit
        for word, unit in zip(words, units, strict=True)
        if unit and (word not in CALENDAR or word == words[-1])
    ]
    return named[-1] if named else ""


def _are_years(filled: Floats) -> bool:
    return bool(len(filled) and YEARS[0] <= filled.min() and filled.max() <= YEARS[1])


def _role(words: tuple[str, ...], known: Floats, filled: Floats) -> Role:
    is_whole = bool(np.all(known == np.round(known)))
    if is_whole and _are_years(filled):
        return Role.YEAR if len(filled) == len(known) else Role.LABEL
    in_calendar = not CALENDAR.isdisjoint(words) and _unit_in(words) in ("", "year", *CALENDAR)
    ends = {*words[:1], *words[-1:]}
    longest = 366 if {"doy", "year"}.intersection(words) else 53
    is_label = (
        len(np.unique(known)) <= 2
        or not ends.isdisjoint(LATITUDES | LONGITUDES)
        or (is_whole and is_code(" ".join(words)))
        or (is_whole and in_calendar and not ends.isdisjoint(CALENDAR) and known.max() <= longest)
    )
    return Role.LABEL if is_label else Role.AMOUNT
