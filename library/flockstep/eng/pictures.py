"""A model of the target from a picture's embedding: ridge regression."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from flockstep.embedding import from_cells
from flockstep.eng.learner import Floats, Learner, outputs

PENALTIES = np.logspace(-2.5, 2, 10)


@dataclass(eq=False)
class PictureModel(Learner):
    """Predicts the target from a picture. Its input is a column such as "photo: embedding".

    The penalty is the one with the least leave-one-out error on the training rows.
    """

    readable: ClassVar[bool] = False

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        targets, self.endings_ = self._targets(y)
        vectors = self._vectors(rows)
        seen = ~np.isnan(vectors).any(axis=1)
        if np.count_nonzero(seen) < 2:
            raise self._refuse("gets fewer than two pictures", "Fit it on rows that have pictures.")
        vectors, targets = vectors[seen], targets[seen]
        self.centre_, self.base_ = vectors.mean(axis=0), targets.mean(axis=0)
        self.weights_ = _ridge(vectors - self.centre_, targets - self.base_)

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        vectors = self._vectors(rows)
        if np.isnan(vectors).all():
            vectors = np.full((len(rows), len(self.centre_)), np.nan)
        return outputs(
            "score", self.endings_, self.base_ + (vectors - self.centre_) @ self.weights_
        )

    def _vectors(self, rows: pd.DataFrame) -> Floats:
        try:
            return from_cells(rows.iloc[:, 0])
        except (TypeError, ValueError):
            advice = 'For the pictures in "photo", give input="photo: embedding".'
            raise self._refuse("needs a column of embeddings", advice) from None


def _ridge(vectors: Floats, targets: Floats) -> Floats:
    """Ridge weights, (dimensions, outputs). One eigendecomposition serves every penalty."""
    sizes, directions = np.linalg.eigh(vectors.T @ vectors)
    turned = vectors @ directions
    pulls, squares = turned.T @ targets, turned**2

    def left_out_error(penalty: float) -> float:
        leverage = squares @ (1 / (sizes + penalty)) + 1 / len(vectors)
        errors = targets - turned @ (pulls / (sizes + penalty)[:, None])
        return float(((errors / (1 - leverage)[:, None]) ** 2).sum())

    return np.asarray(directions @ (pulls / (sizes + min(PENALTIES, key=left_out_error))[:, None]))
