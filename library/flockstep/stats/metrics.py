"""The headline metrics, each with an interval and no resampling.

Each metric also returns each row's *influence* (its influence function): values whose mean changes,
to first order, as the metric does. The standard error of that mean is the metric's. Subtracting two
models' influences gives a paired comparison.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.release.encoding import Floats
from flockstep.release.folder import likeliest
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import (
    independent_units,
    mean_with_error,
    prior_scores,
    row_losses,
)
from flockstep.stats.metric_names import METRICS
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task

Labels = NDArray[Any]
Measured = tuple[float, Floats]  # the metric, and each row's influence

RANKINGS = ("roc_auc", "average_precision")


def evaluate(
    problem: Problem, scores: Floats, *, less: Floats | None = None
) -> dict[str, Estimate]:
    """Every metric of the task for out-of-fold `scores`, or its change from the scores `less`."""
    tested = problem.tested
    y, units = problem.y[tested], independent_units(problem)[tested]
    estimates = {}
    for metric in METRICS[problem.task]:
        offset = _base_rates(problem)[tested] if metric.key in RANKINGS else 0
        value, influence = FORMULAS[metric.key](y, scores[tested] - offset)
        if less is not None:
            other, other_influence = FORMULAS[metric.key](y, less[tested] - offset)
            value, influence = value - other, influence - other_influence
        estimates[metric.key] = Estimate(float(value), mean_with_error(influence, units)[1])
    return estimates


def _base_rates(problem: Problem) -> Floats:
    """Each fold's base rate, as a raw score. It is subtracted before folds are ranked together.

    A fold's training base rate is lowest where its test rows have the most positives. If it were
    left in, a model with no features would get an AUC below 0.5.
    """
    return prior_scores(problem) if len(problem.folds) > 1 else np.zeros((len(problem.y), 1))


def _mean(values: Floats) -> Measured:
    return float(values.mean()), values


def _ratio(top: Floats, bottom: Floats) -> Measured:
    """mean(top) / mean(bottom), or 0 if the denominator is 0."""
    if not (scale := float(bottom.mean())):
        return 0.0, np.zeros(len(top))
    value = float(top.mean()) / scale
    return value, (top - value * bottom) / scale


def _over_classes(parts: list[Measured]) -> Measured:
    influence = sum((influence for _, influence in parts), start=np.zeros(1))
    return float(np.mean([value for value, _ in parts])), influence / len(parts)


def _accuracy(y: Labels, scores: Floats) -> Measured:
    return _mean(1.0 * (likeliest(scores) == y))


def _balanced_accuracy(y: Labels, scores: Floats) -> Measured:
    right = likeliest(scores) == y
    return _over_classes([_ratio(1.0 * (y == k) * right, 1.0 * (y == k)) for k in np.unique(y)])


def _f1_of(truth: Labels, chosen: Labels) -> Measured:
    return _ratio(2 * (truth & chosen).astype(np.float64), truth.astype(np.float64) + chosen)


def _f1(y: Labels, scores: Floats) -> Measured:
    return _f1_of(y == 1, likeliest(scores) == 1)


def _f1_macro(y: Labels, scores: Floats) -> Measured:
    chosen = likeliest(scores)
    return _over_classes([_f1_of(y == k, chosen == k) for k in np.union1d(y, chosen)])


def _log_loss(y: Labels, scores: Floats) -> Measured:
    return _mean(row_losses(Task.BINARY if scores.shape[1] == 1 else Task.MULTICLASS, y, scores))


def _tally(y: Labels, scores: Floats) -> tuple[Labels, Floats, Floats]:
    """Each row's place among the distinct scores, and the positives and negatives at each."""
    place = np.unique(scores[:, 0], return_inverse=True)[1]
    positives, negatives = np.bincount(place, y == 1), np.bincount(place, y != 1)
    return place, positives.astype(np.float64), negatives.astype(np.float64)


def _roc_auc(y: Labels, scores: Floats) -> Measured:
    """The influences are DeLong's: the share of the other class that each row is ranked past."""
    place, positives, negatives = _tally(y, scores)
    if not (positives.any() and negatives.any()):
        return 0.5, np.zeros(len(y))
    beaten = (np.cumsum(negatives) - negatives / 2) / negatives.sum()
    beaten_by = 1 - (np.cumsum(positives) - positives / 2) / positives.sum()
    value, of_positives = _ratio(y * beaten[place], 1.0 * y)
    return value, of_positives + _ratio((1 - y) * beaten_by[place], 1.0 - y)[1]


def _average_precision(y: Labels, scores: Floats) -> Measured:
    """A row counts through its own precision, and through that of each positive below it."""
    place, positives, negatives = _tally(y, scores)
    at_or_above = np.cumsum((positives + negatives)[::-1])[::-1]
    precision = np.cumsum(positives[::-1])[::-1] / at_or_above
    value, own = _ratio(y * precision[place], 1.0 * y)
    weight = positives / at_or_above
    on_others = y * np.cumsum(weight)[place] - np.cumsum(weight * precision)[place]
    return value, own + on_others / (y.mean() or 1)


def _r2(y: Labels, scores: Floats) -> Measured:
    spread = (y - y.mean()) ** 2
    return _ratio(spread - (y - scores[:, 0]) ** 2, spread)


def _rmse(y: Labels, scores: Floats) -> Measured:
    squares = (y - scores[:, 0]) ** 2
    value = float(np.sqrt(squares.mean()))
    return value, squares / (2 * value or 1)


def _mae(y: Labels, scores: Floats) -> Measured:
    return _mean(np.abs(y - scores[:, 0]))


FORMULAS: dict[str, Callable[[Labels, Floats], Measured]] = {
    "accuracy": _accuracy,
    "average_precision": _average_precision,
    "balanced_accuracy": _balanced_accuracy,
    "f1": _f1,
    "f1_macro": _f1_macro,
    "log_loss": _log_loss,
    "mae": _mae,
    "r2": _r2,
    "rmse": _rmse,
    "roc_auc": _roc_auc,
}
