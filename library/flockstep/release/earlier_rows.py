"""The training rows that a release keeps for features that look back in time, such as lags."""

from functools import cached_property
from typing import Any

import pandas as pd

from flockstep.release.manifest import Manifest

EARLIER_ROWS = "earlier_rows.parquet"
USUAL_STEPS = 0.99


def columns_to_keep(manifest: Manifest) -> list[str]:
    """The time, and the inputs of the features that look back."""
    read = [name for part in manifest.features if part.looks_back for name in part.inputs]
    return list(dict.fromkeys([manifest.time_column, *read]))


class EarlierRows:
    def __init__(self, rows: pd.DataFrame, time_column: str) -> None:
        self.rows, self.times = rows, rows[time_column]

    def among(self, times: "pd.Series[Any]") -> pd.DataFrame:
        """The kept rows from before the latest of these times, except those at one of them."""
        wanted: pd.Series[bool] = (self.times < times.max()) & ~self.times.isin(times)
        return self.rows[wanted]

    def out_of_reach(self, times: "pd.Series[Any]") -> "pd.Series[bool]":
        """Which times follow the kept ones after a pause, so that "yesterday" would be long ago.

        None do if the last kept time is among them: the sender then has the rows on both sides.
        """
        last = self.times.max()
        follows_on = times[times >= last].min() <= last + self._usual_pause
        return ~(times.le(last) | bool(follows_on))

    @property
    def end(self) -> str:
        return str(self.times.max()).removesuffix(" 00:00:00")

    @cached_property
    def _usual_pause(self) -> Any:
        """A long step between kept times, such as a weekend, but not a rare closure."""
        steps = self.times.drop_duplicates().diff()
        return steps.quantile(USUAL_STEPS, interpolation="lower")
