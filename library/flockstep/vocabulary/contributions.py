"""Convert SHAP values from raw scores to the target's units or to probabilities."""

import numpy as np

from flockstep.model.design import Floats
from flockstep.stats.losses import predictions
from flockstep.stats.rounding import chance_text, number
from flockstep.tables.schema import Task
from flockstep.vocabulary.terms import Vocabulary

NODES, WEIGHTS = np.polynomial.legendre.leggauss(48)


def readable_contributions(
    vocabulary: Vocabulary, task: Task, base: Floats, raw: Floats
) -> tuple[Floats, Floats]:
    """`of_predictions`, with a numeric target in its real units."""
    start, parts = of_predictions(task, base, raw)
    return start * vocabulary.scale, parts * vocabulary.scale


def of_predictions(task: Task, base: Floats, raw: Floats) -> tuple[Floats, Floats]:
    """The base, (outputs, rows), and contributions, (outputs, features, rows), of predictions.

    `base` is (outputs,) or (outputs, rows), and with `raw` it adds up to the raw scores. For
    classes the results are probabilities: each contribution is multiplied by the mean gradient of
    the sigmoid or softmax along the straight path from the base to the row's score. So they add up
    exactly to the change in probability.
    """
    start = np.broadcast_to(base.reshape(len(raw), -1), (len(raw), raw.shape[2]))
    if task is Task.NUMERIC:
        return start, raw
    step = raw.sum(axis=1)
    path = np.stack([predictions(task, (start + step * (t + 1) / 2).T) for t in NODES], axis=2)
    weighted = path * WEIGHTS / 2  # (rows, outputs, nodes)
    gradients = -weighted @ path.transpose(0, 2, 1)
    diagonal = np.arange(len(raw))
    gradients[:, diagonal, diagonal] += weighted.sum(axis=2)
    parts = (gradients @ raw.transpose(2, 0, 1)).transpose(1, 2, 0)
    return predictions(task, start.T).T, _within_certainty(parts)


def _within_certainty(parts: Floats) -> Floats:
    """If opposing contributions exceed 100 points, shrink both sides by the same amount."""
    up = parts.clip(0).sum(axis=1, keepdims=True)
    down = up - parts.sum(axis=1, keepdims=True)
    excess = np.minimum(np.maximum(up, down).clip(1) - 1, np.minimum(up, down))
    side = np.where(parts > 0, up, down)
    return np.asarray(parts * (1 - excess / side.clip(1e-300)))


def prediction_text(vocabulary: Vocabulary, value: float) -> str:
    """A base or a prediction that is already in real units: "$207,000" or "38%"."""
    return chance_text(value) if vocabulary.classes else vocabulary.target.amount(value)


def contribution_text(vocabulary: Vocabulary, value: float) -> str:
    """Such as "+$12,400" or "−3.1 points"."""
    if vocabulary.classes:
        digits = next((digits for digits in (1, 2, 3) if round(100 * value, digits)), 1)
        return f"{number(100 * value, digits, signed=True)} points"
    return vocabulary.target.amount(float(f"{value:.3g}"), signed=True)
