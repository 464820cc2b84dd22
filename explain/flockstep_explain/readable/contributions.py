"""Turn contributions to raw scores into contributions that people can read, and that add up."""

import numpy as np
from numpy.typing import NDArray

from flockstep_explain.readable.vocabulary import Vocabulary
from flockstep_explain.rounding import number
from flockstep_features.reference.losses import predictions
from flockstep_platform.tables.schema import Task

Floats = NDArray[np.float64]

NODES = 48


def readable_contributions(
    vocabulary: Vocabulary, task: Task, base: Floats, raw: Floats
) -> tuple[Floats, Floats]:
    """The base, (outputs, rows), and contributions, (outputs, features, rows), in real units.

    `base` is (outputs,) or (outputs, rows), and with `raw` it adds up to the raw scores. For
    classes the results are probabilities: each contribution is multiplied by the mean slope of
    the link on the straight path from the base to the row's score, so their sum is exactly the
    change in probability.
    """
    start = np.broadcast_to(base.reshape(len(raw), -1), (len(raw), raw.shape[2]))
    if task is Task.NUMERIC:
        return start * vocabulary.target.scale, raw * vocabulary.target.scale
    step = raw.sum(axis=1)
    nodes, weights = np.polynomial.legendre.leggauss(NODES)
    path = np.stack([predictions(task, (start + step * (t + 1) / 2).T) for t in nodes], axis=2)
    weighted = path * weights / 2  # (rows, outputs, nodes)
    slopes = -weighted @ path.transpose(0, 2, 1)
    diagonal = np.arange(len(raw))
    slopes[:, diagonal, diagonal] += weighted.sum(axis=2)
    parts = (slopes @ raw.transpose(2, 0, 1)).transpose(1, 2, 0)
    return predictions(task, start.T).T, _within_certainty(parts)


def _within_certainty(parts: Floats) -> Floats:
    """Pushes that cancel can each pass 100 points. Both sides then give up the same excess."""
    up = parts.clip(0).sum(axis=1, keepdims=True)
    down = up - parts.sum(axis=1, keepdims=True)
    excess = np.minimum(np.maximum(up, down).clip(1) - 1, np.minimum(up, down))
    side = np.where(parts > 0, up, down)
    return np.asarray(parts * (1 - excess / side.clip(1e-300)))


def prediction_text(vocabulary: Vocabulary, value: float) -> str:
    """A base or a prediction that is already in real units: "$207,000" or "38%"."""
    return f"{number(100 * value, 0)}%" if vocabulary.classes else vocabulary.target.amount(value)


def contribution_text(vocabulary: Vocabulary, value: float) -> str:
    """Such as "+$12,400" or "−3.1 points"."""
    if vocabulary.classes:
        return f"{number(100 * value, 1, signed=True)} points"
    return vocabulary.target.amount(float(f"{value:.3g}"), signed=True)
