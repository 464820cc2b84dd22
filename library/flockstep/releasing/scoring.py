"""Score a release: on the holdout, or on some development rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.model.design import Floats
from flockstep.releasing.conclusions import Scores
from flockstep.stats.losses import prior
from flockstep.stats.metric_names import Metric
from flockstep.stats.metrics import FORMULAS, evaluate
from flockstep.tables.problem import HOLDOUT, Fold, Problem
from flockstep.tables.schema import Task

CERTAIN = 30.0  # as a logit


def holdout_of(problem: Problem, splits: pd.DataFrame) -> Problem | None:
    """The holdout as one fold's test rows. It holds their labels."""
    sealed = splits[splits["part"] == HOLDOUT].sort_values("order", kind="stable")
    if sealed.empty:
        return None
    return replace(
        testing(problem, np.arange(len(sealed))),
        y=sealed["y"].to_numpy(problem.y.dtype),
        units=np.unique(sealed["unit"].to_numpy(), return_inverse=True)[1],
        rows=sealed.index.to_numpy(np.intp),
    )


def testing(problem: Problem, rows: NDArray[np.intp]) -> Problem:
    """The problem, to be scored on these rows alone."""
    return replace(problem, folds=(Fold(rows[:0], rows),))


def scored_folds(problem: Problem, *scores: Floats) -> Problem:
    """The problem with only the folds that all `scores` cover. The strong model may skip some."""
    scored = ~np.isnan(sum(scores, np.zeros(1))[:, 0])
    return replace(problem, folds=tuple(f for f in problem.folds if scored[f.test].all()))


def scores_of(problem: Problem, metric: str, scores: Floats, baseline: Floats) -> Scores:
    return Scores(
        rows=len(problem.tested),
        score=evaluate(problem, scores)[metric],
        baseline=evaluate(problem, baseline)[metric],
        change=evaluate(problem, scores, less=baseline)[metric],
    )


def best_guess(problem: Problem, metric: Metric) -> float:
    """The best score that a constant prediction can get on the tested rows."""
    y = problem.y[problem.tested]
    guesses = [prior(problem, y)]
    if problem.task is Task.NUMERIC:
        guesses.append(np.median(y, keepdims=True))
    elif problem.task is Task.BINARY:  # the rarer class may give the better F1
        guesses.append(np.array([CERTAIN]))
    scores = [FORMULAS[metric.key](y, np.tile(guess, (len(y), 1)))[0] for guess in guesses]
    return max(scores) if metric.higher_is_better else min(scores)
