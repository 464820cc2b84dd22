"""Means and frequencies among the rows that share a category, or a combination of several."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.eng.learner import Floats, Learner, outputs

Codes = NDArray[np.intp]

LEAST_SHRINK, MOST_SHRINK = 0.25, 100.0  # in rows


class Groups:
    """The distinct combinations of values in the training rows. Missing counts as a value."""

    def __init__(self) -> None:
        self.levels: list[pd.Index[Any]] = []
        self.pairs: list[Codes] = []  # sorted codes of the combinations up to each column

    def __len__(self) -> int:
        return len(self.pairs[-1])

    def learn(self, keys: pd.DataFrame) -> Codes:
        """Each row's group, from 0."""
        codes = np.zeros(len(keys), np.intp)
        for _, column in keys.items():
            own, levels = pd.factorize(column)
            pairs, codes = np.unique(codes * (len(levels) + 2) + own + 1, return_inverse=True)
            self.levels.append(pd.Index(levels))
            self.pairs.append(pairs)
        return codes

    def find(self, keys: pd.DataFrame) -> Codes:
        """A group that training never saw gets the number after the last."""
        codes = np.zeros(len(keys), np.intp)
        for (_, column), levels, pairs in zip(keys.items(), self.levels, self.pairs, strict=True):
            own, seen = pd.factorize(column)
            known = levels.get_indexer(seen)
            own = np.append(np.where(known < 0, len(levels), known), -1)[own]
            wanted = codes * (len(levels) + 2) + own + 1
            codes = np.searchsorted(pairs, wanted)
            codes[pairs.take(codes, mode="clip") != wanted] = len(pairs)
        return codes


def group_means(codes: Codes, n_groups: int, values: Floats, shrink: float) -> Floats:
    """Smoothed means: each group gets `shrink` extra rows at the overall mean. NaN is skipped."""
    known = ~np.isnan(values)
    overall = values[known].mean() if known.any() else np.nan
    sums = np.bincount(codes[known], values[known] - overall, n_groups)
    counts = np.bincount(codes[known], minlength=n_groups) + shrink
    return np.asarray(overall + sums / np.where(counts > 0, counts, 1))


def _best_shrink(codes: Codes, targets: Floats) -> float:
    """The ratio of within-group to between-group variance, from a one-way ANOVA."""
    sizes, centred = np.bincount(codes), targets - targets.mean(axis=0)
    n_rows, n_groups = len(codes), len(sizes)
    if n_groups in (1, n_rows):
        return MOST_SHRINK
    among = sum(float(np.sum(np.bincount(codes, one) ** 2 / sizes)) for one in centred.T)
    within = (float(np.sum(centred**2)) - among) / (n_rows - n_groups)
    between = (among - (n_groups - 1) * within) / (n_rows - float(sizes @ sizes) / n_rows)
    return float(
        np.clip(within / between, LEAST_SHRINK, MOST_SHRINK) if between > 0 else MOST_SHRINK
    )


@dataclass(eq=False)
class UsualTarget(Learner):
    """Target encoding: the mean target, or each class's share, among rows with the same values.

    Each mean is smoothed with `shrink` extra rows at the overall mean, and an unseen value gets the
    overall mean. By default, `shrink` is the target's variance within groups divided by its
    variance between them.
    """

    shrink: float | None = None

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        targets, self.endings_ = self._targets(y)
        self.groups_ = Groups()
        codes = self.groups_.learn(rows)
        shrink = _best_shrink(codes, targets) if self.shrink is None else self.shrink
        self.means_ = np.column_stack(
            [group_means(codes, len(self.groups_) + 1, one, shrink) for one in targets.T]
        )

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        return outputs("usual", self.endings_, self.means_[self.groups_.find(rows)])


@dataclass(eq=False)
class Frequency(Learner):
    """Frequency encoding: the share of the training rows that have the same values.

    A new value counts as one row, as it would have if it had been among them.
    """

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        self.groups_ = Groups()
        self.shares_ = np.append(np.bincount(self.groups_.learn(rows)), 1) / len(rows)

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        return {"share": self.shares_[self.groups_.find(rows)]}


@dataclass(eq=False)
class GroupMean(Learner):
    """The first column's mean among the training rows that share the other columns' values."""

    shrink: float = 3.0

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        if rows.shape[1] < 2:
            raise self._refuse("gets one column", "Give a number, and then what to group by.")
        self.groups_ = Groups()
        codes, values = self.groups_.learn(rows.iloc[:, 1:]), self._numbers(rows.iloc[:, :1])
        self.means_ = group_means(codes, len(self.groups_) + 1, values[:, 0], self.shrink)

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        return {"mean": self.means_[self.groups_.find(rows.iloc[:, 1:])]}


@dataclass(eq=False)
class AgainstGroup(GroupMean):
    """The first column minus its `GroupMean`."""

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        return {"above": self._numbers(rows.iloc[:, :1])[:, 0] - super()._compute(rows)["mean"]}
