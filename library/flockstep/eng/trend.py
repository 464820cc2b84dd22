"""The trend over a series of columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flockstep.eng.learner import Learner


@dataclass(eq=False)
class Trend(Learner):
    """The slope of a least-squares line across each row's columns. It needs two known values."""

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        values = self._numbers(rows)
        known = ~np.isnan(values)
        steps = known * np.arange(values.shape[1], dtype=np.float64)
        with np.errstate(invalid="ignore"):
            steps = known * (steps - (steps.sum(axis=1) / known.sum(axis=1))[:, None])
            return {"trend": np.nansum(steps * values, axis=1) / (steps**2).sum(axis=1)}
