"""Split the rows: candidates are selected on the choosing rows, and validated on the confirming.

The confirming rows are the project's last folds, so no group or period is on both sides, and in
time order they are the later ones.
"""

import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.eng.learner import Learner
from flockstep.model.design import Column
from flockstep.tables.problem import Fold, Problem

Positions = NDArray[np.intp]

CONFIRMING_SHARE = 0.4
MAX_ROWS = 20_000  # on each side
MAX_CELLS = 4_000_000  # on each side: rows times columns times a model's outputs
ENOUGH_ROWS = 2_000  # on each side, however many the cells
INNER_FOLDS = 3
MIN_ROWS = 20  # on each side


@dataclass(frozen=True)
class Split:
    """The search's rows: first the choosing rows, and then the confirming ones."""

    rows: Positions  # among the development rows
    wanted: NDArray[np.bool_]  # those on which a gain counts
    choosing: Problem  # of the first rows alone, with folds of their own
    confirming: Problem  # of all, with one fold that learns from the first and tests the others

    @property
    def is_too_small(self) -> bool:
        """Whether either side has too little to tell a gain from luck."""
        sides = (self.choosing, self.confirming)
        return not self.choosing.folds or any(self.wanted[s.tested].sum() < MIN_ROWS for s in sides)

    def cross_fitted(self, learner: Learner, inputs: pd.DataFrame) -> tuple[Column, ...]:
        """No value comes from the labels of its own group or period, or of a confirming row."""
        parts = []
        for fold in (*self.choosing.folds, *self.confirming.folds):
            fitted = copy.copy(learner).fit(inputs.iloc[fold.train], self.confirming.y[fold.train])
            parts.append(fitted.transform(inputs.iloc[fold.test]))
        values = pd.concat(parts).reindex(inputs.index)
        return tuple(Column((one.to_numpy(),), categorical=False) for _, one in values.items())


def split_rows(problem: Problem, within: Positions | None, n_columns: int) -> Split:
    outputs = problem.n_classes if problem.n_classes > 2 else 1
    most = int(np.clip(MAX_CELLS // (outputs * max(n_columns, 1)), ENOUGH_ROWS, MAX_ROWS))
    wanted = np.ones(len(problem.y), bool)
    if within is not None:
        wanted = np.isin(np.arange(len(problem.y)), within)
    last = problem.folds[-max(1, round(CONFIRMING_SHARE * len(problem.folds))) :]
    confirms = np.isin(np.arange(len(problem.y)), np.concatenate([fold.test for fold in last]))
    first, second = (_at_most(most, np.flatnonzero(side), wanted) for side in (~confirms, confirms))
    rows = np.concatenate([first, second])
    fold = Fold(train=np.arange(len(first)), test=np.arange(len(first), len(rows)))
    return Split(
        rows=rows,
        wanted=wanted[rows],
        choosing=_part(problem, first, _inner_folds(problem.units[first], ordered=problem.ordered)),
        confirming=_part(problem, rows, (fold,)),
    )


def _at_most(most: int, rows: Positions, wanted: NDArray[np.bool_]) -> Positions:
    """A sample in order, in which the wanted rows get at least half of the places if they can."""
    shuffled = np.random.default_rng(0).permutation(rows)
    first = shuffled[wanted[shuffled]][: most // 2]
    return np.sort(pd.unique(np.concatenate([first, shuffled]))[:most])


def _inner_folds(units: Positions, *, ordered: bool) -> tuple[Fold, ...]:
    numbers, seen = pd.factorize(units)
    if ordered:
        part = numbers * (INNER_FOLDS + 1) // len(seen)
        pairs = [(part < k, part == k) for k in range(1, INNER_FOLDS + 1)]
    else:
        part = np.random.default_rng(0).permutation(len(seen))[numbers] % INNER_FOLDS
        pairs = [(part != k, part == k) for k in range(INNER_FOLDS)]
    return tuple(
        Fold(np.flatnonzero(a), np.flatnonzero(b)) for a, b in pairs if a.any() and b.any()
    )


def _part(problem: Problem, rows: Positions, folds: tuple[Fold, ...]) -> Problem:
    return replace(
        problem, y=problem.y[rows], units=problem.units[rows], rows=problem.rows[rows], folds=folds
    )
