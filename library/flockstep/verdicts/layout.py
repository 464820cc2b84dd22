"""The tested rows, fold after fold, so that each fold's test rows are one slice."""

from itertools import pairwise

import numpy as np

from flockstep.model.design import Column, Floats
from flockstep.stats.losses import (
    Yardstick,
    independent_units,
    model_target,
    predictions,
)
from flockstep.tables.problem import Problem, out_of_fold
from flockstep.tables.schema import Task


class Layout:
    """What verdicts need to know about a problem, whatever features are accepted."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.yardstick = Yardstick(problem)
        self.rows = np.concatenate([fold.test for fold in problem.folds])
        sizes = [len(fold.test) for fold in problem.folds]
        self.blocks = [slice(a, b) for a, b in pairwise(np.cumsum([0, *sizes]).tolist())]
        self.block_of_row = np.repeat(np.arange(len(sizes)), sizes)
        firsts = [fold.test[0] for fold in problem.folds]
        # trains[k, b] is 1 if fold k may learn from block b.
        self.trains = np.array([np.isin(firsts, fold.train) for fold in problem.folds], dtype=float)
        self.y = model_target(problem)[self.rows]
        self.units = independent_units(problem)[self.rows]
        self.n_units = len(np.unique(self.units))
        self.targets = self._targets()

    def out_of_fold(self, column: Column) -> Floats:
        """Each tested row's value, as the fold that tests it sees it."""
        values: Floats = out_of_fold(self.problem, column.versions)[self.rows]
        return values

    def errors(self, scores: Floats) -> Floats:
        """Residuals: `targets` minus the predictions, given raw scores for `rows`."""
        return self.targets - predictions(self.problem.task, scores)

    def _targets(self) -> Floats:
        """The target as (rows, outputs): numbers, or classes as indicators of 0 and 1."""
        if self.problem.task is Task.MULTICLASS:
            return np.array(self.y[:, None] == np.arange(self.problem.n_classes), np.float64)
        return np.array(self.y[:, None], np.float64)
