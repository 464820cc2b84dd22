"""Units beside numbers, as in $40, 12% and 7 kg."""

import re
from collections import Counter
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.errors import InputError
from flockstep.tables.schema import Format
from flockstep.tables.wording import quote

SIGNS = "%$€£¥₹"
_SIGN = f"[A-Z]{{0,2}}[{SIGNS[1:]}]|%"
_WITH_UNIT = (
    rf"^[-+(−]?(?:(?P<before>{_SIGN}) ?[-+(]?[\d.,]"
    rf"|[\d.,][\d.,'’ e+-]*?(?P<after> ?(?:{_SIGN})| [^\d\s()]{{1,6}})\)?$)"
)
_SAME = (
    *(("$", "US$", "USD"), ("€", "EUR"), ("£", "GBP"), ("¥", "JPY"), ("₹", "INR")),
    *(("kg", "kgs"), ("lb", "lbs")),
)


def names_of(unit: str) -> tuple[str, ...]:
    lower = unit.lower()
    return next((names for names in _SAME if lower in map(str.lower, names)), (lower,))


def units_in(texts: pa.Array) -> Counter[str]:
    """How many of the texts have each unit, under its first spelling."""
    found = pc.extract_regex(texts, _WITH_UNIT).drop_null()
    first: dict[tuple[str, ...], str] = {}
    units: Counter[str] = Counter()
    for side in ("before", "after"):
        for one in pc.struct_field(found, side).value_counts().to_pylist():
            if unit := one["values"].strip():
                units[first.setdefault(names_of(unit), unit)] += one["counts"]
    return units


def without(unit: str, texts: pa.Array) -> pa.Array:
    name = f"(?i:{'|'.join(map(re.escape, names_of(unit)))})"
    return pc.replace_substring_regex(texts, rf"^([-+(−]?){name} ?| ?{name}(\)?)$", r"\1\2")


def shifted(number: float, places: int) -> float:
    """`number` times 10**`places`. In floats, 0.07 * 100 would give 7.000000000000001."""
    return float(Decimal(str(number)).scaleb(places))


def check_unit(name: str, unit: str, first: Format) -> None:
    """Refuse a unit that differs from the first file's. Numbers without a unit are accepted, and so
    is any new unit but % in a column that had none.
    """
    if unit and first.unit and names_of(unit) != names_of(first.unit):
        raise InputError(
            f"Here {quote(name)} is in {unit}, but the project has it in {first.unit}. "
            f"Convert these values to {first.unit}."
        )
    if unit == "%" and first.unit == "":
        raise InputError(
            f"Here {quote(name)} is in %, but the project has it in plain numbers, so 5% could "
            "be 5 or 0.05. Write these values as the project's first file did."
        )


def share_below_one(values: pd.Series) -> float:
    sizes = values.abs()
    return round(float(sizes.between(0, 1, "neither").sum() / max(1, (sizes > 0).sum())), 4)


def check_not_fractions(name: str, values: pd.Series, first: Format) -> None:
    """Refuse fractions in a column of percentages: pandas reads a spreadsheet's 5% as 0.05."""
    small = values[values.abs().between(0, 1, "neither")]
    if len(small) and values.abs().max() <= 1 and first.below_one ** small.nunique() < 0.001:
        raise InputError(
            f"The project has {quote(name)} in %, where 5% is 5, but here it holds what look like "
            f"fractions, such as {quote(small.iloc[0])}. Multiply them by 100, or write the % sign."
        )
