"""Ridge regression that picks its own penalty, for embeddings with few labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV

from flockstep_crowd.methods.language.vectors import Vectors

_PENALTIES = np.logspace(-1, 2.5, 8)  # in units of the inputs' total variance


@dataclass(frozen=True)
class Ridge:
    """Its scores are predictions minus the mean output."""

    centre: NDArray[np.float64]  # (dimensions,)
    weights: NDArray[np.float64]  # (dimensions, outputs)
    left_out: NDArray[np.float64]  # (rows, outputs): each row scored by a fit to the others

    def scores(self, inputs: Vectors) -> NDArray[np.float64]:
        return (inputs - self.centre) @ self.weights


def fit_ridge(inputs: Vectors, outputs: Vectors) -> Ridge:
    """Keep the penalty with the smallest leave-one-out error."""
    centre = inputs.mean(axis=0, dtype=np.float64)
    x, y = inputs - centre, outputs - outputs.mean(axis=0)
    if len(x) < 2:
        return Ridge(centre, np.zeros((x.shape[1], y.shape[1])), np.zeros(y.shape))
    penalties = _PENALTIES * (x.var(axis=0).sum() or 1.0)
    # With a scorer, `cv_results_` holds the left-out predictions rather than their errors.
    model = RidgeCV(penalties, scoring="neg_mean_squared_error", store_cv_results=True).fit(x, y)
    left_out = model.cv_results_[..., penalties.searchsorted(model.alpha_)].reshape(y.shape)
    # Leaving a row out shifts the mean away from its output. Undo that, or it would leak.
    others_mean = -y / (len(y) - 1)
    return Ridge(centre, np.atleast_2d(model.coef_).T, left_out - others_mean)
