"""Find the slices of a table in which a model is weakest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from flockstep_explain.workbench.analysis.conditions import Condition, Mask
from flockstep_features.reference.encoding import Floats
from flockstep_features.reference.losses import mean_with_error
from flockstep_platform.tables.wording import spell

LEAST_ROWS = 10
LEAST_SHARE = 0.01
LEAST_RATIO = 1.2  # against all rows, and for a pair also against each of its halves
PAIRED = 25
COMMON_VALUES = 12
MAX_OVERLAP = 0.6  # of the smaller of two slices


@dataclass(frozen=True)
class WeakSlice:
    conditions: tuple[Condition, ...]  # one or two, by column name
    loss_ratio: float  # its mean loss over that of all rows
    z: float


def weak_slices(
    table: pd.DataFrame, losses: Floats, units: NDArray[np.intp], most: int = 5
) -> list[WeakSlice]:
    """Slices whose loss is higher than the luckiest of so many tries would show, surest first.

    `table` holds numbers, dates, booleans and categories, with a loss and a unit for each row.
    """
    if not losses.any():
        return []
    relative = losses / losses.mean()
    least = max(LEAST_ROWS, LEAST_SHARE * len(table))
    masks: dict[WeakSlice, Mask] = {}

    def measure(conditions: tuple[Condition, ...], mask: Mask) -> WeakSlice | None:
        if not least <= np.count_nonzero(mask) <= 0.6 * len(mask):
            return None
        inside, error = mean_with_error(relative[mask], units[mask])
        # A few rows can agree by luck, so their error is at least that of random rows.
        error = max(error, float(relative.std()) / math.sqrt(np.count_nonzero(mask)), 1e-12)
        found = WeakSlice(conditions, inside, (inside - 1) / error)
        masks[found] = mask
        return found

    for name, values in table.items():
        for condition in _candidates(str(name), values):
            measure((condition,), condition.holds(values))
    singles = sorted(masks, key=lambda found: -found.z)
    kept = list(singles)
    for a, b in combinations(singles[:PAIRED], 2):
        if a.conditions[0].column != b.conditions[0].column:
            pair = measure(a.conditions + b.conditions, masks[a] & masks[b])
            if pair and pair.loss_ratio >= LEAST_RATIO * max(a.loss_ratio, b.loss_ratio):
                kept.append(pair)

    by_luck = math.sqrt(2 * math.log(len(masks) + 2))
    chosen: list[WeakSlice] = []
    for found in sorted(kept, key=lambda found: -found.z):
        if found.z < by_luck or len(chosen) == most:
            break
        is_new = all(_overlap(masks[found], masks[other]) < MAX_OVERLAP for other in chosen)
        if is_new and found.loss_ratio >= LEAST_RATIO:
            chosen.append(found)
    return chosen


def _candidates(name: str, values: "pd.Series[Any]") -> Iterator[Condition]:
    yield Condition(name, "missing")
    known = values.dropna()
    ordered = is_datetime64_any_dtype(known) or is_numeric_dtype(known)
    if ordered and not is_bool_dtype(known) and known.nunique() > 3:
        for test, shares in (("le", [0.1, 0.25]), ("ge", [0.75, 0.9])):
            for cut in dict.fromkeys(known.quantile(shares, interpolation="nearest")):
                yield Condition(name, test, spell(cut))
    else:
        for value in known.value_counts().index[:COMMON_VALUES]:
            yield Condition(name, "eq", spell(value))


def _overlap(a: Mask, b: Mask) -> float:
    return int(np.count_nonzero(a & b)) / int(min(np.count_nonzero(a), np.count_nonzero(b)))
