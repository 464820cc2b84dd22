"""Where the model is wrong, as rows for a new round of comparisons."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_datetime64_any_dtype, is_numeric_dtype

from flockstep.model.design import Floats
from flockstep.stats.losses import independent_units, mean_with_error
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task

_DEPTH = 3
_FEWEST_ROWS = 10
_SMALLEST_SHARE = 0.03
_CUTS = 9  # tried for each column
_SPLIT_Z = 3.0  # the best of many cuts reaches 2 by luck alone
_REGION_Z = 2.5

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Region:
    description: str
    rows: NDArray[np.intp]  # positions among the development rows
    error: float  # the share of rows misclassified, or the mean absolute error
    overall_error: float


@dataclass(frozen=True)
class _Condition:
    column: str
    relation: str
    value: str
    holds: Mask


def worst_errors(problem: Problem, predictions: Floats, *, count: int) -> NDArray[np.intp]:
    """The rows predicted worst, taking turns between classes so that they can be paired.

    A numeric target's two classes are the rows predicted too high and too low.
    """
    tested = problem.tested
    y, predicted = problem.y[tested], predictions[tested]
    if problem.task is Task.NUMERIC:
        miss, side = np.abs(y - predicted), y > predicted
    else:
        miss, side = 1 - predicted[np.arange(len(y)), y], y
    turn = pd.Series(-miss).groupby(side).rank(method="first").to_numpy()
    return tested[np.lexsort((-miss, turn))[:count]]


def weak_regions(problem: Problem, predictions: Floats, columns: pd.DataFrame) -> list[Region]:
    """Grow a shallow tree on the errors, and return the leaves whose error is clearly higher.

    The tree is grown here, not by scikit-learn, so that every split can be put in words:
    round thresholds, one category, or "is unknown".
    """
    tested = problem.tested
    y, predicted = problem.y[tested], predictions[tested]
    if problem.task is Task.NUMERIC:
        errors = np.abs(y - predicted)
    else:
        errors = (predicted.argmax(axis=1) != y).astype(np.float64)
    splits = [
        split
        for name, column in columns.iloc[tested].items()
        for split in _splits(str(name), column)
    ]
    regions, units = [], independent_units(problem)[tested]
    for path, inside in _leaves(errors, splits, (), np.ones(len(y), dtype=np.bool_)):
        excess, error = mean_with_error((errors - errors.mean()) * inside, units)
        if path and excess > _REGION_Z * error:
            regions.append(
                Region(
                    _describe(path),
                    tested[inside],
                    float(errors[inside].mean()),
                    float(errors.mean()),
                )
            )
    return sorted(regions, key=lambda region: -region.error)


def _leaves(
    errors: Floats,
    splits: list[tuple[_Condition, _Condition]],
    path: tuple[_Condition, ...],
    inside: Mask,
) -> Iterator[tuple[tuple[_Condition, ...], Mask]]:
    smallest = max(_FEWEST_ROWS, _SMALLEST_SHARE * len(errors))
    residuals = errors[inside] - errors[inside].mean()
    variance = residuals.var()

    def z_score(split: tuple[_Condition, _Condition]) -> float:
        chosen = split[0].holds[inside]
        sizes = np.count_nonzero(chosen), np.count_nonzero(~chosen)
        if min(sizes) < smallest or variance < 1e-12 * errors.var() or not variance:
            return 0.0
        return float(
            abs(residuals @ chosen) / np.sqrt(variance * sizes[0] * sizes[1] / len(chosen))
        )

    best = max(splits, key=z_score) if splits and len(path) < _DEPTH else None
    if best is None or z_score(best) < max(_SPLIT_Z, np.sqrt(2 * np.log(20 * len(splits)))):
        yield path, inside
        return
    for condition in best:
        yield from _leaves(errors, splits, (*path, condition), inside & condition.holds)


def _splits(name: str, column: pd.Series) -> Iterator[tuple[_Condition, _Condition]]:
    unknown = column.isna().to_numpy()
    known = column.dropna()

    def split(
        holds: pd.Series, relation: str, opposite: str, value: str, other: str = ""
    ) -> tuple[_Condition, _Condition]:
        mask = holds.to_numpy(np.bool_, na_value=False)
        rest = (other or value) + (" or unknown" if unknown.any() and opposite != "is not" else "")
        condition = _Condition(name, relation, value, mask)
        return condition, replace(condition, relation=opposite, value=rest, holds=~mask)

    if unknown.any():
        yield _Condition(name, "is", "unknown", unknown), _Condition(name, "is", "known", ~unknown)
    if known.empty:
        return
    quantiles = np.linspace(0, 1, _CUTS + 2)[:-1]
    if infer_dtype(known) == "boolean":
        yield split(column.eq(True), "is", "is", "yes", "no")
        yield split(column.eq(False), "is", "is", "no", "yes")
    elif is_datetime64_any_dtype(column.dtype):
        for day in pd.DatetimeIndex(known.quantile(quantiles)).normalize().unique():
            yield split(column < day, "is before", "is on or after", f"{day:%Y-%m-%d}")
    elif is_numeric_dtype(column.dtype):
        for cut in _round_cuts(np.quantile(known.to_numpy(np.float64), quantiles, method="lower")):
            yield split(column <= cut, "is at most", "is above", f"{cut:,.12g}")
    else:
        for category in known.value_counts().index[:_CUTS]:
            yield split(column == category, "is", "is not", f"“{category}”")


def _round_cuts(cuts: Floats) -> list[float]:
    """Keep two digits more than it takes to span the cuts."""
    cuts = np.unique(cuts[np.isfinite(cuts)])
    if len(cuts) < 2:
        return list(cuts)
    return list(np.unique(cuts.round(2 - int(np.floor(np.log10(np.ptp(cuts)))))))


def _describe(path: tuple[_Condition, ...]) -> str:
    """A later bound on a column is tighter than an earlier one, and replaces it."""
    latest = {(c.column, c.relation, c.value if c.relation == "is not" else ""): c for c in path}
    return " and ".join(f"{c.column} {c.relation} {c.value}" for c in latest.values())
