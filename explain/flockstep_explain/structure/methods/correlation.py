"""The association between each pair of variables, whether numeric or categorical."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.plain import as_numbers
from flockstep.release.encoding import Floats
from flockstep_explain.structure.methods.components import unit_of

Codes = NDArray[np.intp]

MAX_LEVELS = 50
MIN_ROWS = 3


def is_category(values: "pd.Series[Any]") -> bool:
    return as_numbers(values[:0]) is None


def associations(variables: Sequence["pd.Series[Any]"], *, ranks: bool) -> Floats:
    """A symmetric matrix, with NaN where a variable doesn't vary.

    Two numbers get Pearson's r (of their ranks, if `ranks`) on the rows that have both. A category
    gets the correlation ratio with a number, and Cramér's V with a category. Those two have no
    sign, and are corrected for chance.
    """
    codes = {i: _codes(values) for i, values in enumerate(variables) if is_category(values)}
    numeric = [i for i in range(len(variables)) if i not in codes]
    frame = pd.DataFrame({i: _numbers(variables[i]) for i in numeric})
    frame = frame.rank() if ranks else frame.div(unit_of(frame.to_numpy()))
    matrix = np.full((len(variables), len(variables)), np.nan)
    if numeric:
        matrix[np.ix_(numeric, numeric)] = frame.corr(min_periods=MIN_ROWS).to_numpy()
    for i, levels in codes.items():
        for j in numeric:
            matrix[i, j] = matrix[j, i] = correlation_ratio(levels, frame[j].to_numpy())
        for j in (j for j in codes if j >= i):
            matrix[i, j] = matrix[j, i] = cramers_v(levels, codes[j])
    return matrix


def correlation_ratio(levels: Codes, numbers: Floats) -> float:
    """The square root of the adjusted R² of predicting the number by its category's mean."""
    known = ~np.isnan(numbers)
    levels, numbers = levels[known], numbers[known]
    counts = np.bincount(levels)
    n, k = len(numbers), np.count_nonzero(counts)
    if k < 2 or n <= k or np.ptp(numbers) == 0:
        return np.nan
    centred = numbers - numbers.mean()
    between = (np.bincount(levels, centred) ** 2 / np.maximum(counts, 1)).sum()
    return float(np.sqrt(max(1 - (1 - between / (centred @ centred)) * (n - 1) / (n - k), 0)))


def cramers_v(first: Codes, second: Codes) -> float:
    """With Bergsma's correction for bias."""
    n, r, c = len(first), int(first.max()) + 1, int(second.max()) + 1
    if min(r, c) < 2 or n <= max(r, c):
        return np.nan
    table = np.bincount(first * c + second, minlength=r * c).reshape(r, c)
    phi2 = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    phi2 -= (r - 1) * (c - 1) / (n - 1)
    room = min(k - 1 - (k - 1) ** 2 / (n - 1) for k in (r, c))
    return float(np.sqrt(np.clip(phi2 / room, 0, 1)))


def alike_together(matrix: Floats) -> list[int]:
    """Order the variables by hierarchical clustering, so that correlated ones form blocks."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(matrix) < 3:
        return list(range(len(matrix)))
    distances = 1 - np.nan_to_num(np.abs(matrix))[np.triu_indices(len(matrix), 1)]
    return [int(i) for i in leaves_list(linkage(distances.clip(0), "average"))]


def _numbers(values: "pd.Series[Any]") -> Floats:
    """The values as floats. If there is only one value, such as a tick, blanks become another."""
    numbers = np.asarray(as_numbers(values))
    known = ~np.isnan(numbers)
    if not known.any() or np.ptp(numbers[known]) > 0:
        return numbers
    return np.where(known, numbers, float(numbers[known][0] == 0))


def _codes(values: "pd.Series[Any]") -> Codes:
    """Category codes, commonest first. Missing is a level, and the rarest levels share a code."""
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    places = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.asarray(np.minimum(places, MAX_LEVELS - 1)[codes], np.intp)
