"""Compile every kernel, or load it from the cache, before anyone is waiting for it."""

import numpy as np

from flockstep.measures.scoring import Scorer
from flockstep.model.design import Column
from flockstep.tables.problem import Fold, Problem
from flockstep.tables.schema import Task


def warm_up() -> None:
    rows, x = np.arange(60), np.arange(60, dtype=np.float64)
    halves = rows[::2], rows[1::2]
    folds = Fold(*halves), Fold(*halves[::-1])
    problem = Problem(Task.NUMERIC, x, 0, folds, units=rows, rows=rows)
    features = [[Column((x,), categorical=False)], [Column((x % 3,), categorical=True)]]
    Scorer(problem, features).measure_accepted()
