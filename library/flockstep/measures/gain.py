"""What the model would lose without a feature, estimated without a refit.

Let f be the model's output. At best, a model without feature j predicts E[f | the other features].
Two steps estimate that:

1. Average f over other rows' values of j. Where the other features say much about j, take the
   values from look-alikes: the rows nearest in j's twin, or in a prediction of j.
2. The other features may still predict part of the change in f that this caused. A small
   boosted model learns that part from them, and it is undone, since a refit could recover it.

The gain is the loss of the result minus the loss of f, row by row. Neither step sees a label.

Looking for what the other features say about j takes a pass over all of them, so on a wide table
it is done only for the leading features. The rest matter little, and get the plain average.
"""

from collections.abc import Sequence

import numpy as np

from flockstep.measures.booster import CrossFitter
from flockstep.measures.importance import Neighbours, RowEffects
from flockstep.measures.results import Twin
from flockstep.model.design import Floats
from flockstep.model.forest.arrays import split_gains
from flockstep.model.quick import Reference
from flockstep.stats.binning import Binned
from flockstep.stats.losses import independent_units, model_target, row_losses
from flockstep.tables.problem import out_of_fold

PREDICTABLE = 0.3  # the R² of a feature on the others from which look-alikes are used
NEGLIGIBLE = 1e-5  # of the variance of the model's scores
LEADING = 100  # the features, by the training loss that their splits saved


class DropOne:
    def __init__(self, reference: Reference, bins: Sequence[Binned], prior_loss: float) -> None:
        """`bins` has an entry for each column of the design."""
        self.reference, self.bins, self.prior_loss = reference, bins, prior_loss
        self.y = model_target(reference.problem)
        self.fitter = CrossFitter(bins, independent_units(reference.problem))
        self.spread = float(np.nanvar(reference.scores, axis=0).mean())
        by_column = np.sum([split_gains(model.text) for model in reference.models], axis=0)
        saved = np.array([by_column[columns].sum() for columns in reference.design.groups])
        self.used = set(np.flatnonzero(saved).tolist())
        self.leading = self.used & set(np.argsort(-saved, kind="stable")[:LEADING].tolist())

    def look_alikes(self, feature: int, twins: Sequence[Twin]) -> Neighbours | None:
        problem, design = self.reference.problem, self.reference.design
        if feature not in self.used:
            return None
        if twins:
            columns = design.groups[twins[0].feature]
            return _neighbours([out_of_fold(problem, design.columns[j].versions) for j in columns])
        if len(columns := design.groups[feature]) > 1 or feature not in self.leading:
            return None
        value = self._standardised(self.bins[columns[0]])
        predicted = self.fitter.predict(value, without=columns, negligible=1e-3)
        predictable = predicted.any() and np.mean((value - predicted) ** 2) < 1 - PREDICTABLE
        return _neighbours([predicted]) if predictable else None

    def loss_added(self, feature: int, effects: RowEffects) -> Floats:
        """For each explained row, how much worse it is predicted without the feature."""
        task, rows = self.reference.problem.task, effects.rows
        scores = self.reference.scores[rows]
        without = scores + effects.score_change[feature].T
        for output in range(scores.shape[1]) if feature in self.leading else ():
            target = np.full(len(self.y), np.nan)
            target[rows] = effects.score_change[feature, output]
            recovered = self.fitter.predict(
                target,
                without=self.reference.design.groups[feature],
                negligible=NEGLIGIBLE * self.spread,
            )
            without[:, output] -= recovered[rows]
        added = row_losses(task, self.y[rows], without) - row_losses(task, self.y[rows], scores)
        return np.asarray(added / self.prior_loss - effects.sampling_bias[feature])

    def _standardised(self, column: Binned) -> Floats:
        """A number's bin, or the model's mean score for a category, with mean 0 and variance 1."""
        value = column.codes.astype(np.float64)
        if not column.ordered:
            tested = np.isfinite(scores := self.reference.scores[:, 0])
            totals = np.bincount(column.codes[tested], scores[tested], column.size)
            counts = np.bincount(column.codes[tested], minlength=column.size)
            value = (totals / np.maximum(counts, 1))[column.codes]
        return np.asarray((value - value.mean()) / (value.std() or 1))


def _neighbours(keys: list[Floats]) -> Neighbours:
    """The rows before and after each one in the order of `keys`, with ties in random order."""
    shuffled = np.random.default_rng(0).permutation(len(keys[0]))
    order = shuffled[np.lexsort([key[shuffled] for key in keys])]
    neighbours = np.empty((len(order), 2), np.int32)
    neighbours[order, 0] = np.append(order[1], order[:-1])
    neighbours[order, 1] = np.append(order[1:], order[-2])
    return neighbours
