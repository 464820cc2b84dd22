"""Scores with 95% intervals, when observations come in groups that are not independent."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep.stats.estimates import Z_95


@dataclass(frozen=True)
class Interval:
    """Unlike an `Estimate`, it may be asymmetric."""

    value: float
    low: float
    high: float


def share_estimate(hits: NDArray[np.float64], *groupings: NDArray[np.intp]) -> Interval:
    """Wilson's interval, using the effective sample size of grouped observations.

    A grouping names one group for each observation or, with two columns, two (a pair's items).
    """
    share = float(hits.mean())
    residuals = hits - share
    own = float((residuals**2).sum())
    # Each grouping adds the covariance of the observations that share one of its groups.
    total = own + sum(max(_covariance(residuals, groups), 0.0) for groups in groupings)
    if own:
        worth = len(hits) * own / total
    else:  # With no variance, the correlation within groups is unknown, so count each group once.
        worth = min(len(hits), *(len(np.unique(groups)) // groups.ndim for groups in groupings))
    return wilson(share, worth)


def wilson(share: float, count: float) -> Interval:
    pull = Z_95**2 / max(count, 1)
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Interval(
        share, min(max(centre - reach, 0.0), share), max(min(centre + reach, 1.0), share)
    )


def ratio_estimate(
    earned: NDArray[np.float64], possible: NDArray[np.float64], units: NDArray[np.intp]
) -> Interval:
    """sum(earned) / sum(possible), with the delta method's interval over whole units."""
    total = float(possible.sum()) or 1.0
    ratio = float(earned.sum()) / total
    n_units = len(np.unique(units))
    residuals = np.bincount(units, weights=earned - ratio * possible)
    # One pseudo-observation keeps the width above 0 when two models agree on every row.
    squares = (residuals**2).sum() + possible.mean() ** 2
    error = math.sqrt(squares * n_units / max(n_units - 1, 1)) / total
    return Interval(ratio, ratio - Z_95 * error, ratio + Z_95 * error)


def auc_interval(auc: float, yes: int, no: int) -> Interval:
    """The interval of true AUCs that are consistent with this one (Hanley and McNeil).

    Unlike auc ± 2 errors, it stays wide when a small sample happens to be ranked perfectly.
    """
    true = np.linspace(0, 1, 1001)
    others = (yes + no) / 2 - 1
    overlap = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
    error = np.sqrt(true * (1 - true) * overlap / (yes * no))
    plausible = true[np.abs(true - auc) <= Z_95 * error]
    return Interval(auc, float(plausible.min(initial=auc)), float(plausible.max(initial=auc)))


def _covariance(residuals: NDArray[np.float64], groups: NDArray[np.intp]) -> float:
    repeated = np.repeat(residuals, groups.ndim)
    return float((np.bincount(groups.ravel(), weights=repeated) ** 2).sum() - (repeated**2).sum())
