"""How much of the target a question's answers explain, judged from a few of them.

The share explained is R² for a numeric or binary target, and Pillai's trace for more classes.
Times the number of items, it has a noncentral chi-squared distribution.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import chi2, ncx2

FEWEST_ITEMS = 50
WORTH_ASKING = 0.05  # the least share of the target that is worth people's time
WRONGLY_DROPPED = 0.1  # how often one test calls a question of exactly that worth unlikely
BY_CHANCE = 0.05


@dataclass(frozen=True)
class Promise:
    items: int
    explained: float  # less what chance alone would explain
    unlikely: bool  # it is unlikely to explain WORTH_ASKING
    clear: bool  # it explains significantly more than chance would


def assess_promise(answers: "pd.Series[Any]", y: NDArray[Any], *, numeric: bool) -> Promise:
    """`answers` are chances (floats) or choices, and `y` is the target of the same items."""
    n = len(y)
    x = _basis(answers, numeric=answers.dtype.kind == "f")
    target = _basis(pd.Series(y), numeric=numeric)
    freedom = x.shape[1] * target.shape[1]
    if not freedom:  # one of the two has not varied yet
        return Promise(n, 0.0, unlikely=False, clear=False)
    statistic = n * float(np.square(x.T @ target).sum())
    return Promise(
        items=n,
        explained=min(max(statistic - freedom, 0) / n, 1),
        unlikely=bool(
            n >= FEWEST_ITEMS and ncx2.cdf(statistic, freedom, n * WORTH_ASKING) < WRONGLY_DROPPED
        ),
        clear=bool(chi2.sf(statistic, freedom) < BY_CHANCE),
    )


def _basis(values: "pd.Series[Any]", *, numeric: bool) -> NDArray[np.float64]:
    """Orthonormal columns that span the centred ranks, or the centred indicators."""
    if values.nunique() < 2:
        return np.zeros((len(values), 0))
    frame = values.rank().to_frame() if numeric else pd.get_dummies(values, drop_first=True)
    columns = frame.to_numpy(np.float64)
    return np.asarray(np.linalg.qr(columns - columns.mean(axis=0))[0])
