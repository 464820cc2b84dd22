"""The training rows that a release keeps for features that look back in time, such as lags."""

from functools import cached_property
from typing import Any

import pandas as pd

from flockstep.release.manifest import Manifest

EARLIER_ROWS = "earlier_rows.parquet"


def columns_to_keep(manifest: Manifest) -> list[str]:
    """The time, and the inputs of the features that look back."""
    read = [name for part in manifest.features if part.looks_back for name in part.inputs]
    return list(dict.fromkeys([manifest.time_column, *read]))


class EarlierRows:
    def __init__(self, rows: pd.DataFrame, time_column: str) -> None:
        self.rows, self.times = rows, rows[time_column]

    def before(self, times: "pd.Series[Any]") -> pd.DataFrame:
        """The kept rows from before the earliest of these times, in time order.

        There are none if rows are missing in between, since "yesterday" would then be long ago.
        """
        if not self.reach(times):
            return self.rows[:0]
        return self.rows[: int((self.times < times.min()).sum())]

    def reach(self, times: "pd.Series[Any]") -> bool:
        """Whether these times start within one step of the last kept one, by the longest step."""
        return bool(times.count() and times.min() <= self._latest_next)

    @property
    def end(self) -> str:
        return str(self.times.max()).removesuffix(" 00:00:00")

    @cached_property
    def _latest_next(self) -> Any:
        return self.times.max() + self.times.diff().max()
