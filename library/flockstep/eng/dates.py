"""The parts of a date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flockstep.eng.learner import Learner

PARTS: dict[str, Callable[[Any], Any]] = {
    "year": lambda dates: dates.year,
    "month": lambda dates: dates.month,
    "day of the month": lambda dates: dates.day,
    "day of the year": lambda dates: dates.day_of_year,
    "weekday": lambda dates: dates.day_of_week + 1,
    "hour": lambda dates: dates.hour + dates.minute / 60,
}


@dataclass(eq=False)
class DateParts(Learner):
    """A column for each of `parts`. Monday is weekday 1, and half past nine is hour 9.5."""

    parts: Sequence[str] = ("month", "weekday", "hour")

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        if not self.parts or not set(self.parts) <= PARTS.keys():
            raise self._refuse(f"gets {self.parts!r}", f"List some of: {', '.join(PARTS)}.")
        if rows.shape[1] != 1 or rows.dtypes.iloc[0].kind != "M":
            raise self._refuse("needs one column of dates", "Put `pd.to_datetime` before it.")

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        dates = pd.DatetimeIndex(rows.iloc[:, 0])
        return {part: np.asarray(PARTS[part](dates), np.float64) for part in self.parts}
