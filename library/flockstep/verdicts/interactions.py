"""A search for the one way in which a candidate's effect most depends on an accepted column."""

import numpy as np

from flockstep.model.design import Floats
from flockstep.verdicts.accepted import AcceptedSet, Singles
from flockstep.verdicts.binning import Binned
from flockstep.verdicts.shrinkage import shrink

PRODUCT_MARGIN = 6.0  # chi-square beyond the best that so many products reach by chance
TABLE_EVIDENCE = 4.5  # log Bayes factor

Sums = tuple[Floats, Floats]  # slopes and curvatures, each (blocks, terms, outputs)


class Interactions:
    """Two kinds compete: a curve times any accepted column, and the first curve with a slope of
    its own in each bin of one of the model's leading columns."""

    def __init__(self, accepted: AcceptedSet, curves: Singles, repeats: float) -> None:
        self.accepted, self.curves, self.repeats = accepted, curves, repeats
        self.products = self._product_sums()
        self.tables = [(leader, self._table_sums(leader)) for leader in accepted.leaders]

    def correction(self, fold: int) -> Floats | float:
        """For the fold's test rows, learned from its training rows; 0 if nothing stands out."""
        options = [self._product(fold), *(self._table(fold, *table) for table in self.tables)]
        margin, correction = max(options, key=lambda option: option[0])
        return correction if margin > 0 else 0.0

    def _product(self, fold: int) -> tuple[float, Floats]:
        slopes, curvatures = self._of_training_rows(fold, self.products)
        effects = slopes / (curvatures + 1)
        chi_square = (slopes * effects).sum(axis=1)
        n_products, n_outputs = slopes.shape
        by_chance = (np.sqrt(n_outputs - 1) + np.sqrt(2 * np.log(n_products))) ** 2
        best, block = int(chi_square.argmax()), self.accepted.layout.blocks[fold]
        partner, curve = divmod(best, self.curves.shape[1])
        product = self.accepted.summaries[partner, block] * self.curves[block, curve]
        return (chi_square[best] - by_chance - PRODUCT_MARGIN) / 2, np.outer(product, effects[best])

    def _table(self, fold: int, leader: Binned, sums: Sums) -> tuple[float, Floats]:
        slopes, curvatures = self._of_training_rows(fold, sums)
        common = slopes.sum(axis=0) / (curvatures.sum(axis=0) + 1e-9)  # not an interaction
        evidence, effects = shrink(slopes - common * curvatures, curvatures)
        block = self.accepted.layout.blocks[fold]
        return evidence - TABLE_EVIDENCE, effects[leader.codes[block]] * self.curves[block, :1]

    def _of_training_rows(self, fold: int, sums: Sums) -> Sums:
        weights = self.accepted.layout.trains[fold] / self.repeats
        return np.tensordot(weights, sums[0], 1), np.tensordot(weights, sums[1], 1)

    def _product_sums(self) -> Sums:
        accepted, slopes, curvatures = self.accepted, [], []
        for b in accepted.layout.blocks:
            partners, ours = accepted.summaries[:, b], self.curves[b, :, None]
            n_rows = len(ours)
            slopes.append(partners @ (ours * accepted.slopes[b, None]).reshape(n_rows, -1))
            weighted = ours**2 * accepted.curvatures[b, None]
            curvatures.append(partners**2 @ weighted.reshape(n_rows, -1))
        shape = (len(slopes), -1, accepted.slopes.shape[1])
        return np.reshape(slopes, shape), np.reshape(curvatures, shape)

    def _table_sums(self, leader: Binned) -> Sums:
        accepted, curve = self.accepted, self.curves[:, :1]
        n_blocks, width = len(accepted.layout.blocks), leader.n_bins + 1
        cells = accepted.layout.block_of_row * width + leader.codes

        def summed(terms: Singles) -> Floats:
            sums = [np.bincount(cells, term, n_blocks * width) for term in terms.T]
            return np.array(sums, np.float64).T.reshape(n_blocks, width, -1)

        return summed(curve * accepted.slopes), summed(curve**2 * accepted.curvatures)
