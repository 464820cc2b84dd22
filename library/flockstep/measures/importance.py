"""Permutation and SHAP importance, with each row explained by the model that didn't train on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.threads import parallel_map
from flockstep.model.design import Floats
from flockstep.model.forest.explainer import Explainer, Groups, explainer_for
from flockstep.model.quick import Reference
from flockstep.stats.losses import model_target, row_losses
from flockstep.stats.sampling import Rows

Compact = NDArray[np.float32]
Neighbours = NDArray[np.int32]

REPEATS = 5
BLOCK_CELLS = 100_000  # features x outputs x rows, in one piece of work
MAX_CELLS = 60_000_000  # beyond this many, a random sample of the rows is explained


@dataclass(frozen=True)
class RowEffects:
    """The effect of each group of columns (usually one feature's) on each explained row.

    Arrays are (groups, rows). Losses are shares of the loss of a model with no features.
    """

    rows: Rows
    shap: Compact  # its absolute SHAP value, averaged over outputs
    loss_increase: Compact  # the loss added by swapping in another row's values
    joint_loss_increase: Compact  # the same, for each of the wider groups
    # For gain.py. Where a group has `look_alikes`, the swapped values come from those rows.
    score_change: Compact  # (groups, outputs, rows): the mean change in raw score
    sampling_bias: Compact  # the extra loss from averaging only a few swaps; see `_Block.swap`


def row_effects(
    reference: Reference,
    groups: Groups,
    *,
    prior_loss: float,
    wider_groups: Groups = (),
    look_alikes: Mapping[int, Neighbours] | None = None,
) -> RowEffects:
    """`look_alikes[g]` is (development rows, 2): rows that could stand in for each in group g."""
    blocks = _blocks(reference)
    rows = np.concatenate([block for _, block, _ in blocks])
    effects = RowEffects(
        rows=rows,
        shap=np.empty((len(groups), len(rows)), np.float32),
        loss_increase=np.empty((len(groups), len(rows)), np.float32),
        joint_loss_increase=np.empty((len(wider_groups), len(rows)), np.float32),
        score_change=np.empty((len(groups), reference.scores.shape[1], len(rows)), np.float32),
        sampling_bias=np.empty((len(groups), len(rows)), np.float32),
    )
    explainers = parallel_map(lambda fit: explainer_for(fit.text), reference.models)
    y = model_target(reference.problem)

    def explain(fold: int, rows: Rows, place: slice) -> None:
        block = _Block(reference, explainers[fold], fold, rows, y[rows], prior_loss)
        values = block.explainer.shap_values(block.matrix)
        for g, columns in enumerate(groups):
            effects.shap[g, place] = np.abs(values[:, columns].sum(axis=1)).mean(axis=0)
        donors = block.random_donors(seed=place.start)
        swaps = block.swap(groups, *donors)
        (
            effects.loss_increase[:, place],
            effects.score_change[..., place],
            effects.sampling_bias[:, place],
        ) = swaps
        if wider_groups:
            effects.joint_loss_increase[:, place] = block.swap(wider_groups, *donors)[0]
        if look_alikes:
            which = list(look_alikes)
            swapped = [groups[g] for g in which]
            swaps = block.swap(swapped, *block.chosen_donors(swapped, look_alikes.values()))
            effects.score_change[which, :, place], effects.sampling_bias[which, place] = swaps[1:]

    parallel_map(lambda block: explain(*block), blocks)
    return effects


def _blocks(reference: Reference) -> list[tuple[int, Rows, slice]]:
    """Pieces of work: a fold, some of its test rows, and their place among all explained rows."""
    cells_per_row = max(len(reference.design.columns), 1) * reference.scores.shape[1]
    share = MAX_CELLS / (cells_per_row * len(reference.problem.tested))
    rng = np.random.default_rng(0)
    blocks, start = [], 0
    for k, fold in enumerate(reference.problem.folds):
        rows = fold.test[rng.random(len(fold.test)) < max(share, 256 / len(fold.test))]
        for block in np.array_split(rows, 1 + len(rows) // max(BLOCK_CELLS // cells_per_row, 256)):
            blocks.append((k, block, slice(start, start + len(block))))
            start += len(block)
    return blocks


class _Block:
    """Some test rows of one fold."""

    def __init__(
        self,
        reference: Reference,
        explainer: Explainer,
        fold: int,
        rows: Rows,
        y: Floats,
        prior_loss: float,
    ) -> None:
        self.problem, self.design, self.explainer = reference.problem, reference.design, explainer
        self.fold, self.rows, self.y, self.scores = fold, rows, y, reference.scores[rows]
        self.matrix, self.prior_loss = self.design.matrix(fold, rows), prior_loss

    def random_donors(self, *, seed: int) -> tuple[Floats, Rows]:
        """Rows to take swapped values from: a matrix of them, and each test row's picks in it.

        They are training rows, since a test fold of one day or one shop has too few values.
        """
        rng = np.random.default_rng(seed)
        train = self.problem.folds[self.fold].train
        pool = np.sort(rng.choice(train, min(len(train), max(len(self.rows), 1000)), replace=False))
        donors = rng.integers(len(pool), size=(len(self.rows), REPEATS))
        return self.design.matrix(self.fold, pool), donors

    def chosen_donors(self, groups: Groups, stand_ins: Iterable[Neighbours]) -> tuple[Floats, Rows]:
        pool = np.zeros((2 * len(self.rows), self.matrix.shape[1]), order="F")
        for columns, neighbours in zip(groups, stand_ins, strict=True):
            for j in columns:
                pool[:, j] = self.design.columns[j].for_fold(self.fold)[
                    neighbours[self.rows].ravel()
                ]
        return pool, np.arange(len(pool)).reshape(-1, 2)

    def swap(self, groups: Groups, pool: Floats, donors: Rows) -> tuple[Floats, Floats, Floats]:
        """Give each row the donors' values of each group of columns, and see what changes.

        Returns the mean increase in loss, the mean change in raw score, and the sampling bias:
        the extra loss that comes from averaging only R donors' scores rather than very many.
        Averaging R draws divides the loss due to their variance by R, so the mean loss minus the
        loss of the mean score is R - 1 times that bias.
        """
        changes = self.explainer.score_changes(self.matrix, groups, pool, donors)
        draws = np.moveaxis(changes, -1, 0)
        score_change = reduce(np.add, draws) / len(draws)
        unchanged = self._losses(np.zeros_like(score_change[:1]))
        # Subtracted draw by draw, so that a column which no tree uses comes to exactly 0.
        loss_increase = reduce(np.add, (self._losses(draw) - unchanged for draw in draws)) / len(
            draws
        )
        return (
            loss_increase,
            score_change,
            (loss_increase - (self._losses(score_change) - unchanged)) / (len(draws) - 1),
        )

    def _losses(self, changes: Floats) -> Floats:
        """(groups, outputs, rows) of changes in raw score -> (groups, rows) of losses."""
        scores = (changes.transpose(0, 2, 1) + self.scores).reshape(-1, self.scores.shape[1])
        losses = row_losses(self.problem.task, np.tile(self.y, len(changes)), scores)
        return losses.reshape(len(changes), -1) / self.prior_loss
