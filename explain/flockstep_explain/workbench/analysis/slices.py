"""Find the slices of a table in which a model is weakest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from flockstep.model.design import Floats
from flockstep.stats.losses import mean_with_error
from flockstep.tables.wording import spell
from flockstep_explain.workbench.analysis.conditions import Condition, Mask

LEAST_ROWS = 10
LEAST_SHARE = 0.01
LEAST_RATIO = 1.2  # least loss ratio: to all rows, and for a pair to each of its two slices
MOST_SHARE = 0.6
MAX_SLICES = 5
SHARES = (0.1, 0.25, 0.75, 0.9)  # the quantiles at which numbers and dates are cut
PAIRED = 25
COMMON_VALUES = 12
MAX_OVERLAP = 0.6  # of the smaller of two slices


@dataclass(frozen=True)
class WeakSlice:
    conditions: tuple[Condition, ...]  # one or two, by column name
    loss_ratio: float  # its mean loss over that of all rows
    z: float


def weak_slices(table: pd.DataFrame, losses: Floats, units: NDArray[np.intp]) -> list[WeakSlice]:
    """Slices with significantly high loss, allowing for the number tried. Highest z first.

    `table` holds numbers, dates, booleans and categories. `losses` and `units` have an entry for
    each row, and standard errors are clustered by unit.
    """
    if not losses.any():
        return []
    relative = losses / losses.mean()
    least = max(LEAST_ROWS, LEAST_SHARE * len(table))
    spread = float(relative.std())

    def mask_of(conditions: tuple[Condition, ...]) -> Mask:
        return reduce(np.logical_and, map(holds, conditions))

    @lru_cache(maxsize=2 * PAIRED)
    def holds(condition: Condition) -> Mask:
        return condition.holds(table[condition.column])

    def measure(*conditions: Condition) -> WeakSlice | None:
        mask = mask_of(conditions)
        if not least <= (size := np.count_nonzero(mask)) <= MOST_SHARE * len(mask):
            return None
        inside, error = mean_with_error(relative[mask], units[mask])
        # A few rows may be alike by chance, so the standard error is at least that of random rows.
        error = max(error, spread / math.sqrt(size), 1e-12)
        return WeakSlice(conditions, inside, (inside - 1) / error)

    tests = (test for name, values in table.items() for test in _candidates(str(name), values))
    singles = sorted(filter(None, map(measure, tests)), key=lambda found: -found.z)
    kept, tries = list(singles), len(singles)
    for a, b in combinations(singles[:PAIRED], 2):
        same_column = a.conditions[0].column == b.conditions[0].column
        if not same_column and (pair := measure(*a.conditions, *b.conditions)):
            tries += 1
            if pair.loss_ratio >= LEAST_RATIO * max(a.loss_ratio, b.loss_ratio):
                kept.append(pair)

    by_luck = math.sqrt(2 * math.log(tries + 2))
    chosen: dict[WeakSlice, Mask] = {}
    for found in sorted(kept, key=lambda found: -found.z):
        if found.z < by_luck or len(chosen) == MAX_SLICES:
            break
        mask = mask_of(found.conditions)
        is_new = all(_overlap(mask, other) < MAX_OVERLAP for other in chosen.values())
        if is_new and found.loss_ratio >= LEAST_RATIO:
            chosen[found] = mask
    return list(chosen)


def _candidates(name: str, values: "pd.Series[Any]") -> Iterator[Condition]:
    known = values.array.dropna()
    if len(known) < len(values):
        yield Condition(name, "missing")
    ordered = is_datetime64_any_dtype(values) or is_numeric_dtype(values)
    if ordered and len(known.unique()) > 3:
        places = known.argsort()[np.round(np.array(SHARES) * (len(known) - 1)).astype(int)]
        cuts = zip(("le", "le", "ge", "ge"), map(spell, known[places]), strict=True)
        yield from dict.fromkeys(Condition(name, test, cut) for test, cut in cuts)
    else:
        for value in values.value_counts().index[:COMMON_VALUES]:
            yield Condition(name, "eq", spell(value))


def _overlap(a: Mask, b: Mask) -> float:
    return int(np.count_nonzero(a & b)) / int(min(np.count_nonzero(a), np.count_nonzero(b)))
