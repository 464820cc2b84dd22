"""Plan the fits of a feature that is fitted for each fold, and assemble their values.

In fold k, the test rows get their values from a fit on all of k's training rows. The training rows
are cross-fitted: each gets its value from a fit that saw neither its own unit's labels nor any of
k's test labels.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.checks.output import plain_frame
from flockstep.tables.problem import Fold, Problem

Positions = NDArray[np.intp]
INNER_PARTS = 3


@dataclass(frozen=True)
class Piece:
    """In this fold's frame, these rows take their values from this fit."""

    fold: int
    rows: Positions
    fit: int


@dataclass(frozen=True)
class Plan:
    fits: tuple[Fold, ...]  # each is fitted on `train` and gives values for `test`
    pieces: tuple[Piece, ...]


def plan_fits(problem: Problem, *, cross_fit: bool) -> Plan:
    """The first fit is the first fold's own. Fits on the same rows are shared between folds."""
    everything = np.arange(len(problem.y))
    numbers: dict[bytes, int] = {}
    trains: list[Positions] = []
    pieces = []
    for k, fold in enumerate(problem.folds):
        if cross_fit:
            parts = [(fold.train, np.setdiff1d(everything, fold.train, assume_unique=True))]
            parts += _in_time(problem, fold) if problem.ordered else _across(problem, fold)
        else:
            parts = [(fold.train, everything)]
        for train, rows in parts:
            if not len(train):
                continue
            number = numbers.setdefault(train.tobytes(), len(trains))
            if number == len(trains):
                trains.append(train)
            pieces.append(Piece(k, rows, number))
    fits = (
        Fold(train, np.unique(np.concatenate([p.rows for p in pieces if p.fit == number])))
        for number, train in enumerate(trains)
    )
    return Plan(tuple(fits), tuple(pieces))


def _across(problem: Problem, fold: Fold) -> Iterator[tuple[Positions, Positions]]:
    """Leave out each other fold in turn. The fit without folds j and k serves them both."""
    blocks = [other.test for other in problem.folds if other is not fold]
    if len(blocks) < 2:
        part = np.unique(problem.units[fold.train], return_inverse=True)[1] % INNER_PARTS
        blocks = [fold.train[part == number] for number in np.unique(part)]
    for block in blocks:
        yield np.setdiff1d(fold.train, block, assume_unique=True), block


def _in_time(problem: Problem, fold: Fold) -> Iterator[tuple[Positions, Positions]]:
    """Each block's values come from a fit on earlier rows. The first block gets none."""
    earliest = problem.folds[0].train
    period = pd.factorize(problem.units[earliest])[0]
    part = period * INNER_PARTS // (period.max() + 1)
    for number in np.unique(part):
        yield earliest[part < number], earliest[part == number]
    for other in problem.folds:
        if len(other.train) < len(fold.train):
            yield other.train, other.test


def assemble(
    plan: Plan, results: list[pd.DataFrame | None], problem: Problem
) -> tuple[pd.DataFrame, ...]:
    """One frame per fold, all with the same columns and types. A fit may have given nothing."""
    placed = _line_up(
        {
            number: result.set_axis(plan.fits[number].test)
            for number, result in enumerate(results)
            if result is not None
        }
    )
    count, folds = len(problem.y), []
    for k in range(len(problem.folds)):
        parts = [placed[p.fit].loc[p.rows] for p in plan.pieces if p.fold == k and p.fit in placed]
        folds.append(pd.concat(parts).reindex(range(count)))
    stacked = plain_frame(pd.concat(folds))
    return tuple(
        stacked.iloc[start : start + count].reset_index(drop=True)
        for start in range(0, len(stacked), count)
    )


def _line_up(results: dict[int, pd.DataFrame]) -> dict[int, pd.DataFrame]:
    """A one-hot column for a category that some fit never saw is 0 there; any other is missing."""
    names = list(dict.fromkeys(name for result in results.values() for name in result.columns))
    lined_up = {number: result.reindex(columns=names) for number, result in results.items()}
    for name in names:
        having = [result[name] for result in results.values() if name in result]
        if len(having) < len(results) and all(column.isin([0, 1]).all() for column in having):
            for number, result in results.items():
                if name not in result:
                    lined_up[number][name] = 0.0
    return lined_up
