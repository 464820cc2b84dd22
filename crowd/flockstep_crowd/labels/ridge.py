"""Ridge regression that picks its own penalty, for embeddings with few labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep_crowd.language.vectors import Vectors

_PENALTIES = np.logspace(-2, 2.5, 10)  # in units of a row's mean squared length


@dataclass(frozen=True)
class Ridge:
    weights: NDArray[np.float64]  # (dimensions, outputs)
    left_out: NDArray[np.float64]  # (rows, outputs): each row scored by a fit to the others


def fit_ridge(inputs: Vectors, outputs: Vectors) -> Ridge:
    """Inputs should be centred. Scores are distances from the outputs' mean.

    With hat matrix H, the fit without row i predicts (Hy - H_ii y)_i / (1 - H_ii), so one
    decomposition serves every row and every penalty.
    """
    y = outputs - outputs.mean(axis=0)
    left, singular, right = np.linalg.svd(inputs.astype(np.float64), full_matrices=False)
    projected = left.T @ y
    scale = float((singular**2).sum()) / len(y) or 1.0

    def fit(penalty: float) -> Ridge:
        kept = singular**2 / (singular**2 + penalty)
        leverage = (left**2 @ kept)[:, None]
        left_out = ((left * kept) @ projected - leverage * y) / (1 - leverage)
        return Ridge((right.T * singular / (singular**2 + penalty)) @ projected, left_out)

    return min(map(fit, scale * _PENALTIES), key=lambda ridge: ((ridge.left_out - y) ** 2).sum())
