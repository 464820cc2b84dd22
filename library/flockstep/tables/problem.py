"""A project's development rows (all but the holdout), with their labels and folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.tables.schema import Task

UNLABELLED = -1
HOLDOUT = -2


@dataclass(frozen=True)
class Fold:
    """Positions among the development rows."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]


@dataclass(frozen=True)
class Problem:
    """Every array has one entry per development row.

    When `ordered`, rows are in time order and each fold trains on the past alone, so the
    earliest rows are in no fold's test set.
    """

    task: Task
    y: NDArray[Any]  # class codes (for a binary target, 1 is positive), or floats
    n_classes: int  # 0 for a numeric target
    folds: tuple[Fold, ...]
    # Rows of one group or period share a unit. Standard errors are clustered by unit.
    units: NDArray[np.intp]
    rows: NDArray[np.intp]  # where each row stands in the table
    ordered: bool = False

    @property
    def tested(self) -> NDArray[np.intp]:
        """The rows that have an out-of-fold prediction, ascending."""
        return np.sort(np.concatenate([fold.test for fold in self.folds]))


def out_of_fold(problem: Problem, versions: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Each row's value from the fold that tests it. Untested rows take the first fold's.

    `versions` has either one array for all folds, or one for each.
    """
    if len(versions) == 1:
        return versions[0]
    values = versions[0].copy()
    for fold, version in zip(problem.folds, versions, strict=True):
        values[fold.test] = version[fold.test]
    return values


def build_problem(splits: pd.DataFrame, *, task: Task, n_classes: int, ordered: bool) -> Problem:
    """Read a project's frozen splits, which have one row per row of the table.

    `y` is the class code or the number; `part` is UNLABELLED, HOLDOUT or a block number
    from 0; `unit` numbers the groups or periods (or the rows); `order` sorts rows in time.
    """
    development = splits[splits["part"] >= 0].sort_values("order", kind="stable")
    part = development["part"].to_numpy()
    folds = tuple(
        Fold(
            train=np.flatnonzero(part < block if ordered else part != block),
            test=np.flatnonzero(part == block),
        )
        for block in range(1 if ordered else 0, int(part.max()) + 1)
    )
    return Problem(
        task=task,
        y=development["y"].to_numpy(np.float64 if task is Task.NUMERIC else np.int64),
        n_classes=n_classes,
        folds=folds,
        units=np.unique(development["unit"].to_numpy(), return_inverse=True)[1],
        rows=development.index.to_numpy(np.intp),
        ordered=ordered,
    )
