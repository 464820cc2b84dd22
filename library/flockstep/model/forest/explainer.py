"""Explain a LightGBM model: by the kernels where they can represent it, else by the library."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from flockstep.model.forest import ice, swapping, tree_shap
from flockstep.model.forest.arrays import Floats, Ints, PastLimits, read_forest

Groups = Sequence[Sequence[int]]


class Explainer(Protocol):
    """Matrices are (rows, columns), with NaN for missing. Any thread may call the methods."""

    def raw_scores(self, matrix: Floats) -> Floats:
        """(rows, outputs), as the booster predicts them."""

    def ice_curves(self, matrix: Floats, columns: Sequence[int], grid: Floats) -> Floats:
        """(outputs, points, rows) of raw scores, as `columns` take each row of `grid` in turn."""

    def shap_values(self, matrix: Floats) -> Floats:
        """(outputs, columns, rows): each value's contribution to the raw score."""

    def score_changes(self, matrix: Floats, groups: Groups, pool: Floats, donors: Ints) -> Floats:
        """(groups, outputs, rows, repeats): the change in raw score when a row takes one group
        of columns from row `donors[row, repeat]` of `pool`."""


def explainer_for(text: str) -> Explainer:
    """`text` is `booster.model_to_string()`."""
    try:
        return KernelExplainer(text)
    except PastLimits:
        return LibraryExplainer(text)


class KernelExplainer:
    def __init__(self, text: str) -> None:
        self.forest = read_forest(text)
        self.quadrature = tree_shap.prepare(self.forest)

    def raw_scores(self, matrix: Floats) -> Floats:
        return self.ice_curves(matrix, [], np.zeros((1, 0)))[:, 0].T

    def ice_curves(self, matrix: Floats, columns: Sequence[int], grid: Floats) -> Floats:
        points = np.zeros((len(grid), matrix.shape[1]))
        points[:, columns] = grid
        encode = self.forest.codebook.encode
        return ice.ice_curves(self.forest, encode(matrix), columns, encode(points))

    def shap_values(self, matrix: Floats) -> Floats:
        codes = self.forest.codebook.encode(matrix)
        return tree_shap.shap_values(self.forest, self.quadrature, codes)

    def score_changes(self, matrix: Floats, groups: Groups, pool: Floats, donors: Ints) -> Floats:
        codes = self.forest.codebook.encode(matrix)
        pool_codes = codes if pool is matrix else self.forest.codebook.encode(pool)
        return swapping.score_changes(self.forest, codes, pool_codes.take(donors, axis=1), groups)


class LibraryExplainer:
    """LightGBM's own TreeSHAP, which is also what `shap.TreeExplainer` calls."""

    def __init__(self, text: str) -> None:
        import lightgbm

        self.booster = lightgbm.Booster(model_str=text)

    def shap_values(self, matrix: Floats) -> Floats:
        values = np.asarray(self.booster.predict(matrix, pred_contrib=True, num_threads=1))
        return values.reshape(len(matrix), -1, matrix.shape[1] + 1)[..., :-1].transpose(1, 2, 0)

    def score_changes(self, matrix: Floats, groups: Groups, pool: Floats, donors: Ints) -> Floats:
        before = self.raw_scores(matrix).T
        changes = np.empty((len(groups), *before.shape, donors.shape[1]))
        for index, columns in enumerate(groups):
            changed = matrix.copy()
            for repeat, rows in enumerate(donors.T):
                changed[:, columns] = pool[np.ix_(rows, columns)]
                changes[index, ..., repeat] = self.raw_scores(changed).T - before
        return changes

    def ice_curves(self, matrix: Floats, columns: Sequence[int], grid: Floats) -> Floats:
        changed, curves = matrix.copy(), []
        for point in grid:
            changed[:, columns] = point
            curves.append(self.raw_scores(changed).T)
        return np.stack(curves, axis=1)

    def raw_scores(self, matrix: Floats) -> Floats:
        scores = np.asarray(self.booster.predict(matrix, raw_score=True, num_threads=1))
        return scores.reshape(len(matrix), -1)
