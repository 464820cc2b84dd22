"""Held-out loss, row by row, and the gain between two models.

Raw scores always have shape (rows, outputs): one output holds a numeric prediction or the
log-odds of the positive class, and a multiclass target has a logit per class.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.release.encoding import Floats, chances
from flockstep.stats.estimates import Estimate
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task

TAIL = 0.01
STRETCHES = 24


def model_target(problem: Problem) -> NDArray[Any]:
    """The labels that models are fitted to and losses are taken on.

    A few outliers would dominate the squared error, so a numeric target is clipped to its 1st and
    99th percentiles, each moved outwards by the distance between them. Most targets are unchanged.
    """
    if problem.task is not Task.NUMERIC:
        return problem.y
    low = np.quantile(problem.y, TAIL, method="higher")
    high = np.quantile(problem.y, 1 - TAIL, method="lower")
    reach = high - low
    # In a target that is nearly always one value, the exceptions are all there is to learn.
    common = max(np.mean(problem.y == low), np.mean(problem.y == high)) > 0.9
    return problem.y if common else np.clip(problem.y, low - reach, high + reach)


def prior(problem: Problem, y: NDArray[Any]) -> Floats:
    """The raw score, (outputs,), of a model that knows only the labels `y`."""
    if problem.task is Task.NUMERIC:
        return np.array([y.mean()])
    counts = np.bincount(y, minlength=problem.n_classes) + 0.5  # an unseen class stays possible
    logits: Floats = np.log(counts / counts.sum())
    return logits[1:] - logits[0] if problem.task is Task.BINARY else logits


def prior_scores(problem: Problem) -> Floats:
    """Out-of-fold raw scores of the model with no features; NaN where no fold tests a row."""
    y = model_target(problem)
    priors = [prior(problem, y[fold.train]) for fold in problem.folds]
    scores = np.full((len(y), len(priors[0])), np.nan)
    for fold, base in zip(problem.folds, priors, strict=True):
        scores[fold.test] = base
    return scores


def predictions(task: Task, scores: Floats) -> Floats:
    """Numbers, the positive class's probability, or every class's, in the shape of `scores`."""
    return scores if task is Task.NUMERIC else chances(scores)


def row_losses(task: Task, y: NDArray[Any], scores: Floats) -> Floats:
    """Each row's squared error or log loss."""
    losses: Floats
    if task is Task.NUMERIC:
        losses = (y - scores[:, 0]) ** 2
    elif task is Task.BINARY:
        against = np.where(y == 1, -scores[:, 0], scores[:, 0])
        losses = np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))
    else:
        shifted = scores - scores.max(axis=1, keepdims=True)
        losses = np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y]
    return losses


def independent_units(problem: Problem) -> NDArray[np.intp]:
    """Each row's unit: the cluster of rows (a group, say) that counts as one observation.

    Residuals in neighbouring periods are correlated, so periods are joined into longer blocks.
    """
    if not problem.ordered:
        return problem.units
    _, first_rows, periods = np.unique(problem.units, return_index=True, return_inverse=True)
    return first_rows[periods] * STRETCHES // len(periods)


def mean_with_error(values: Floats, units: NDArray[np.intp]) -> tuple[float, float]:
    """The mean over rows, and its standard error when only whole units are independent."""
    mean = float(values.mean())
    n_units = np.count_nonzero(np.bincount(units))
    if n_units < 2:
        return mean, abs(mean)  # one unit gives no estimate of the variance
    totals = np.bincount(units, weights=values - mean)
    return mean, float(np.sqrt((totals**2).sum() * n_units / (n_units - 1)) / len(values))


class Yardstick:
    """Turns out-of-fold scores into losses and gains. Make one per problem and keep it."""

    def __init__(self, problem: Problem) -> None:
        self.task = problem.task
        self.tested = problem.tested
        self.y = model_target(problem)[self.tested]
        self.units = independent_units(problem)[self.tested]
        self.prior_losses = self.losses(prior_scores(problem))
        self.prior_loss = float(self.prior_losses.mean()) or 1.0

    def losses(self, scores: Floats) -> Floats:
        """The loss of each tested row, from the scores of all development rows."""
        return row_losses(self.task, self.y, scores[self.tested])

    def gain(self, saved: Floats) -> Estimate:
        """The loss saved on each tested row, as a share of the loss with no features."""
        mean, error = mean_with_error(saved, self.units)
        return Estimate(mean / self.prior_loss, error / self.prior_loss)

    def compare(self, *, before: Floats, after: Floats) -> Estimate:
        """The gain of one model's scores over another's, paired row by row."""
        return self.gain(self.losses(before) - self.losses(after))
