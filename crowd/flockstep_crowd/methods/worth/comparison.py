"""What the crowd's questions add: every source of predictions, on the project's own folds.

Guessing which of two items is which is easier than classifying one, so models are scored at
both tasks, and on the very pairs that people saw.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.model.design import Floats
from flockstep.stats.intervals import (
    Interval,
    ratio_estimate,
    share_estimate,
)
from flockstep.stats.losses import independent_units
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.worth.source_models import Source, predict_by_source

_LABELS = {
    "majority": "Majority class",
    "guesses": "The crowd's direct guesses",
    "machine": "Machine features alone",
    "crowd": "Crowd features alone",
    "hybrid": "Machine and crowd features together",
}
_DRAWN_PAIRS = 5000


class Guess(NamedTuple):
    """Someone saw two development rows, given by position, and said which was which."""

    first: int
    second: int
    correct: bool
    person: Any


@dataclass(frozen=True)
class Result:
    source: Source
    label: str
    single: Interval | None  # at predicting one item; people were never asked to
    pairwise: Interval | None  # the share of pairs that it orders correctly


@dataclass(frozen=True)
class Comparison:
    metric: Literal["accuracy", "R²"]  # of `single` and `lift`
    rows: int
    pairs: int  # those that people guessed or, if there are none, a random draw
    results: tuple[Result, ...]
    lift: Interval | None  # the hybrid minus machine features alone, paired row by row
    summary: str
    predictions: Floats  # out of fold, with all features: (rows, classes), or (rows,) numbers


def compare_sources(
    problem: Problem,
    *,
    machine: pd.DataFrame | Vectors | None,
    crowd: pd.DataFrame | None,
    guesses: Sequence[Guess] = (),
) -> Comparison:
    """`machine` is columns or embeddings; it and `crowd` have a row per development row."""
    predicted = predict_by_source(problem, machine, crowd)
    guesses = [
        g for g, usable in zip(guesses, _can_be_scored(problem, guesses), strict=True) if usable
    ]
    pairs = _rows_of(guesses) if guesses else _draw_pairs(problem)
    # Pairs that share an item, a group or a stretch of time are not independent. Nor are one
    # person's guesses.
    shared = independent_units(problem)[pairs]

    results = [
        Result(
            source,
            "The mean"
            if source == "majority" and problem.task is Task.NUMERIC
            else _LABELS[source],
            _single_score(problem, values),
            _pairwise_score(problem, values, predicted["majority"], pairs),
        )
        for source, values in predicted.items()
    ]
    if guesses:
        people = pd.factorize(pd.Series([guess.person for guess in guesses]))[0]
        correct = np.array([guess.correct for guess in guesses], dtype=np.float64)
        guessed = share_estimate(correct, shared, people)
        results.insert(1, Result("guesses", _LABELS["guesses"], None, guessed))

    lift = _lift(problem, predicted) if "hybrid" in predicted else None
    return Comparison(
        metric="R²" if problem.task is Task.NUMERIC else "accuracy",
        rows=len(problem.tested),
        pairs=len(pairs),
        results=tuple(results),
        lift=lift,
        summary=_summary(problem, lift, has_crowd="crowd" in predicted),
        predictions=list(predicted.values())[-1],
    )


def _row_credit(problem: Problem, predicted: Floats) -> tuple[Floats, Floats]:
    """Each tested row's numerator and denominator. The score is the ratio of their sums."""
    y, predicted = problem.y[problem.tested], predicted[problem.tested]
    if problem.task is Task.NUMERIC:
        spread = (y - y.mean()) ** 2
        return spread - (y - predicted) ** 2, spread
    return (predicted.argmax(axis=1) == y).astype(np.float64), np.ones(len(y))


def _single_score(problem: Problem, predicted: Floats) -> Interval:
    earned, possible = _row_credit(problem, predicted)
    units = independent_units(problem)[problem.tested]
    if problem.task is not Task.NUMERIC:
        return share_estimate(earned, units)
    score = ratio_estimate(earned, possible, units)
    return Interval(score.value, score.low, min(score.high, 1.0))


def _lift(problem: Problem, predicted: dict[Source, Floats]) -> Interval:
    hybrid, possible = _row_credit(problem, predicted["hybrid"])
    machine, _ = _row_credit(problem, predicted["machine"])
    return ratio_estimate(hybrid - machine, possible, independent_units(problem)[problem.tested])


def _pairwise_score(
    problem: Problem, predicted: Floats, base_rates: Floats, pairs: NDArray[np.intp]
) -> Interval | None:
    """Like a participant, the model is told the two classes and picks the likelier assignment.

    Two items may come from different folds, so each fold's base rate is taken out first: it is
    lowest for the class that the fold's own test rows hold most of.
    """
    if len(pairs) == 0:
        return None
    first, second = pairs.T
    a, b = problem.y[first], problem.y[second]
    if problem.task is Task.NUMERIC:
        excess = predicted - base_rates
        margin = (excess[first] - excess[second]) * (a - b)
    else:
        lift = predicted / base_rates
        margin = lift[first, a] * lift[second, b] - lift[first, b] * lift[second, a]
    if not margin.any():  # a constant prediction can only guess
        return Interval(0.5, 0.5, 0.5)
    return share_estimate((np.sign(margin) + 1) / 2, independent_units(problem)[pairs])


def _rows_of(guesses: Sequence[Guess]) -> NDArray[np.intp]:
    return np.array([guess[:2] for guess in guesses], dtype=np.intp).reshape(-1, 2)


def _can_be_scored(problem: Problem, guesses: Sequence[Guess]) -> NDArray[np.bool_]:
    pairs = _rows_of(guesses)
    differ = problem.y[pairs[:, 0]] != problem.y[pairs[:, 1]]
    return np.asarray(differ & np.isin(pairs, problem.tested).all(axis=1))


def _draw_pairs(problem: Problem) -> NDArray[np.intp]:
    """Each from one fold, so that one model judges both items."""
    random = np.random.default_rng(0)
    pairs = np.vstack([random.choice(fold.test, (4 * _DRAWN_PAIRS, 2)) for fold in problem.folds])
    return random.permutation(pairs[problem.y[pairs[:, 0]] != problem.y[pairs[:, 1]]])[
        :_DRAWN_PAIRS
    ]


def _summary(problem: Problem, lift: Interval | None, *, has_crowd: bool) -> str:
    if not has_crowd:
        return "No question has answers yet, so there are no crowd features to compare."
    if lift is None:
        return "What the crowd's questions predict on their own."
    metric = "R²" if problem.task is Task.NUMERIC else "accuracy"
    change = (
        f"{100 * lift.value:+.1f} points of {metric} "
        f"(95% interval {100 * lift.low:+.1f} to {100 * lift.high:+.1f})"
    ).replace("-", "−")
    if lift.low > 0:
        return f"The crowd's questions improve on machine features alone: {change}."
    if lift.high < 0:
        return f"The crowd's questions make the model worse than machine features alone: {change}."
    return f"The crowd's questions make no clear difference to machine features alone: {change}."
