"""What a stand-in is made of: trees on columns, or weights on an embedding.

Both are plain data, so a release can carry them and answer without the server.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from flockstep.compute.openmp import needing_openmp
from flockstep.release.encoding import Floats
from flockstep.release.manifest import Output
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.stand_ins.ridge import fit_ridge

with needing_openmp():
    import lightgbm

ROUNDS = 60
TREES = {
    "objective": "binary",
    "extra_trees": True,  # random thresholds learn more from a few dozen answers than best ones
    "max_cat_to_onehot": 20,
    "num_leaves": 6,
    "min_data_in_leaf": 3,
    "min_data_in_bin": 1,
    "min_data_per_group": 3,
    "cat_smooth": 2,
    "lambda_l2": 1.0,
    "deterministic": True,
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Trees:
    reads: list[Output]
    booster: lightgbm.Booster

    def chances(self, inputs: Vectors) -> Floats:
        return np.asarray(self.booster.predict(inputs, num_threads=1))


@dataclass(frozen=True)
class Weights:
    """They give the log-odds of yes."""

    weights: Floats
    bias: float

    def chances(self, inputs: Vectors) -> Floats:
        return np.asarray(expit(inputs @ self.weights + self.bias))


Model = Trees | Weights


def fit_trees(inputs: Vectors, y: NDArray[np.bool_], reads: list[Output]) -> Trees:
    categorical = [j for j, read in enumerate(reads) if read.categories is not None]
    data = lightgbm.Dataset(inputs, y * 1.0, categorical_feature=categorical)
    return Trees(reads, lightgbm.train(TREES, data, ROUNDS))


def fit_weights(inputs: Vectors, y: NDArray[np.bool_]) -> Weights:
    """Ridge scores, calibrated to log-odds by a logistic fit to its leave-one-out scores."""
    ridge = fit_ridge(inputs, y[:, None] * 1.0)
    spread = ridge.left_out.std() or 1.0
    curve = LogisticRegression().fit(ridge.left_out / spread, y)
    slope = max(curve.coef_.item(), 0.01)  # positive, so noise can't reverse it
    weights = ridge.weights[:, 0] * slope / spread
    return Weights(weights, float(curve.intercept_.item() - ridge.centre @ weights))
