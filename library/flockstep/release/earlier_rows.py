"""The training rows that a release keeps for features that look back in time, such as lags."""

from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from flockstep.release.manifest import Manifest

EARLIER_ROWS = "earlier_rows.parquet"
USUAL_STEPS = 0.99
MOST_KEYS = 2  # columns that name a series, such as a shop and a product


def columns_to_keep(manifest: Manifest) -> list[str]:
    """The time, and the inputs of the features that look back."""
    read = [name for part in manifest.features if part.looks_back for name in part.inputs]
    return list(dict.fromkeys([manifest.time_column, *read]))


class EarlierRows:
    def __init__(self, rows: pd.DataFrame, time_column: str) -> None:
        self.rows, self.times = rows, rows[time_column]

    def among(self, sent: pd.DataFrame, times: "pd.Series[Any]") -> pd.DataFrame:
        """The kept rows from before the latest sent row, except those that a sent row replaces.

        A sent row replaces the kept rows of its time and its series. Both have `sent`'s columns.
        """
        kept = self.rows.loc[self.times < times.max(), sent.columns]
        replaced = self.times[kept.index].isin(times).to_numpy()
        if replaced.any() and (keys := self._series_keys(list(sent.columns))):
            ours, theirs = (
                pd.MultiIndex.from_arrays([when, *(rows[key] for key in keys)])
                for rows, when in ((kept, self.times[kept.index]), (sent, times))
            )
            replaced = ours.isin(theirs)
        return kept[~replaced]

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

    def _series_keys(self, columns: list[str]) -> list[str]:
        """The fewest columns that tell apart the rows of one time, with values that recur."""
        labels = [name for name in columns if 2 * self.rows[name].nunique() <= len(self.rows)]
        labels.sort(key=lambda name: self.rows[name].nunique())
        for size in range(MOST_KEYS + 1):
            for keys in combinations(labels, size):
                if not self.rows.duplicated([self.times.name, *keys]).any():
                    return list(keys)
        return []
