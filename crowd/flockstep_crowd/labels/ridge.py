"""Ridge regression that picks its own penalty, for embeddings with few labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep_crowd.language.vectors import Vectors

_PENALTIES = np.logspace(-1, 2.5, 8)  # in units of the inputs' total variance


@dataclass(frozen=True)
class Ridge:
    """Scores are distances from the mean output."""

    centre: NDArray[np.float64]  # (dimensions,)
    weights: NDArray[np.float64]  # (dimensions, outputs)
    left_out: NDArray[np.float64]  # (rows, outputs): each row scored by a fit to the others

    def scores(self, inputs: Vectors) -> NDArray[np.float64]:
        return (inputs - self.centre) @ self.weights


def fit_ridge(inputs: Vectors, outputs: Vectors) -> Ridge:
    """Keep the penalty with the smallest leave-one-out error.

    With hat matrix H, the fit without row i predicts (Hy - H_ii y)_i / (1 - H_ii), so one
    decomposition serves every row and every penalty.
    """
    n_rows = len(inputs)
    centre = inputs.mean(axis=0, dtype=np.float64)
    y = outputs - outputs.mean(axis=0)
    left, singular, right = np.linalg.svd(inputs - centre, full_matrices=False)
    projected = left.T @ y
    scale = float((singular**2).sum()) / n_rows or 1.0
    # Leaving a row out moves the mean away from it. That shift would give its output away.
    others_mean = -y / max(n_rows - 1, 1)

    def fit(penalty: float) -> Ridge:
        kept = singular**2 / (singular**2 + penalty)
        leverage = (left**2 @ kept)[:, None] + 1 / max(n_rows, 2)
        predicted = ((left * kept) @ projected - leverage * y) / (1 - leverage)
        weights = (right.T * singular / (singular**2 + penalty)) @ projected
        return Ridge(centre, weights, predicted - others_mean)

    return min(map(fit, scale * _PENALTIES), key=lambda ridge: ((ridge.left_out - y) ** 2).sum())
