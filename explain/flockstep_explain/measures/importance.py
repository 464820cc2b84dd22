"""Permutation and SHAP importance, with each row explained by the model that didn't train on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep_explain.forest.explainer import Explainer, explainer_for
from flockstep_features.reference.encoding import Floats
from flockstep_features.reference.losses import model_target, row_losses
from flockstep_features.reference.model import Reference
from flockstep_features.reference.parallel import parallel_map

Rows = NDArray[np.intp]
Compact = NDArray[np.float32]
Neighbours = NDArray[np.int32]

REPEATS = 5
BLOCK_CELLS = 250_000  # features x outputs x rows, in one piece of work
MAX_CELLS = 60_000_000  # beyond this many, a random sample of the rows is explained


@dataclass(frozen=True)
class RowEffects:
    """What each group of columns does in each explained row. Arrays are (groups, rows)."""

    rows: Rows
    shap: Compact  # the size of its SHAP value, averaged over outputs
    damage: Compact  # the loss added by swapping in another row's values
    # For gain, values are swapped between look-alike rows where a group has them.
    shift: Compact  # (groups, outputs, rows): the mean change in raw score
    jitter: Compact  # the loss that a mean of only a few swaps adds to that of very many


def row_effects(
    reference: Reference,
    groups: Sequence[Sequence[int]],
    look_alikes: Mapping[int, Neighbours] | None = None,
) -> RowEffects:
    """`look_alikes[g]` is (development rows, 2): rows that could stand in for each in group g."""
    problem, n_outputs = reference.problem, reference.scores.shape[1]
    cells_per_row = max(len(reference.design.columns), 1) * n_outputs
    share = min(1.0, MAX_CELLS / (cells_per_row * len(problem.tested)))
    rng = np.random.default_rng(0)
    blocks, n_rows = [], 0
    for k, fold in enumerate(problem.folds):
        rows = fold.test if share == 1 else fold.test[rng.random(len(fold.test)) < share]
        for block in np.array_split(rows, 1 + len(rows) // max(BLOCK_CELLS // cells_per_row, 256)):
            blocks.append((k, block, slice(n_rows, n_rows + len(block))))
            n_rows += len(block)
    effects = RowEffects(
        rows=np.concatenate([block for _, block, _ in blocks]),
        shap=np.empty((len(groups), n_rows), np.float32),
        damage=np.empty((len(groups), n_rows), np.float32),
        shift=np.empty((len(groups), n_outputs, n_rows), np.float32),
        jitter=np.empty((len(groups), n_rows), np.float32),
    )
    explainers = parallel_map(lambda fit: explainer_for(fit.booster, fit.text), reference.models)
    y = model_target(problem)

    def explain(block: tuple[int, Rows, slice]) -> None:
        k, rows, place = block
        scored = _Scored(reference, y[rows], reference.scores[rows])
        matrix = reference.design.matrix(k, rows)
        values = explainers[k].shap_values(matrix)
        changes = _swap_at_random(reference, explainers[k], k, matrix, groups, seed=place.start)
        for g, columns in enumerate(groups):
            effects.shap[g, place] = np.abs(values[:, columns].sum(axis=1)).mean(axis=0)
            effects.damage[g, place], effects.shift[g, :, place], effects.jitter[g, place] = (
                scored.summarise(changes[g])
            )
        if look_alikes:
            pool = np.zeros((2 * len(rows), matrix.shape[1]), order="F")
            for g, stand_ins in look_alikes.items():
                for j in groups[g]:
                    pool[:, j] = reference.design.columns[j].for_fold(k)[stand_ins[rows].ravel()]
            donors = np.arange(len(pool)).reshape(-1, 2)
            swapped = [groups[g] for g in look_alikes]
            changes = explainers[k].score_changes(matrix, swapped, pool, donors)
            for g, change in zip(look_alikes, changes, strict=True):
                _, effects.shift[g, :, place], effects.jitter[g, place] = scored.summarise(change)

    parallel_map(explain, blocks)
    return effects


def _swap_at_random(
    reference: Reference,
    explainer: Explainer,
    k: int,
    matrix: Floats,
    groups: Sequence[Sequence[int]],
    *,
    seed: int,
) -> Floats:
    """Values come from the training rows: a test fold of one day or one shop has too few."""
    rng = np.random.default_rng(seed)
    train = reference.problem.folds[k].train
    pool = rng.choice(train, min(len(train), max(len(matrix), 1000)), replace=False)
    donors = rng.integers(len(pool), size=(len(matrix), REPEATS))
    return explainer.score_changes(matrix, groups, reference.design.matrix(k, pool), donors)


class _Scored:
    """Some rows' labels and out-of-fold scores."""

    def __init__(self, reference: Reference, y: Floats, scores: Floats) -> None:
        self.task, self.y, self.scores = reference.problem.task, y, scores
        self.losses = row_losses(self.task, y, scores)

    def summarise(self, changes: Floats) -> tuple[Floats, Floats, Floats]:
        """Damage, shift and jitter, from changes of shape (outputs, rows, repeats).

        The mean of R draws adds 1/R of the loss that their spread adds to a single draw, so the
        gap between the two losses is R - 1 times the jitter.
        """
        draws = np.ascontiguousarray(changes.transpose(2, 0, 1))
        repeats, shift = len(draws), draws.mean(axis=0)
        changed = (self.scores.T + draws).transpose(0, 2, 1).reshape(-1, len(shift))
        single = row_losses(self.task, np.tile(self.y, repeats), changed)
        single = single.reshape(repeats, -1).mean(axis=0)
        averaged = row_losses(self.task, self.y, self.scores + shift.T)
        return single - self.losses, shift, (single - averaged) / (repeats - 1)
