"""Rank candidates by how well they explain residuals, on the choosing rows alone (see `split`)."""

import heapq
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.model.design import Column, Floats
from flockstep.scout.split import Split
from flockstep.scout.suggestions import Idea
from flockstep.scout.trial import fitted, split_gains
from flockstep.stats.losses import model_target, predictions
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task
from flockstep.verdicts.thresholds import EXACT

BINS = 16
EDGE_SAMPLE = 500
ERROR_CLIP = 3.0
MAX_OUTPUTS = 6
SHORTLIST = 40
MIN_SCORE = 14  # pure noise scores 0, with a standard deviation of 5.5
ALIKE = 0.95  # a rank correlation
MIN_EXACT_ROWS = 50
EXACT_SAMPLE = 2_000


class Screen:
    """Scores candidates against the out-of-fold residuals of a model of some columns."""

    def __init__(self, split: Split, columns: Sequence[Column]) -> None:
        self.problem, self.columns = split.choosing, columns
        self.rows = self.problem.tested[split.wanted[self.problem.tested]]
        scores = fitted(self.problem, columns).scores[self.rows]
        y, guesses = model_target(self.problem)[self.rows], predictions(self.problem.task, scores)
        if self.problem.task is Task.NUMERIC:
            errors = y[:, None] - guesses
            errors = np.clip(errors / (errors.std() or 1), -ERROR_CLIP, ERROR_CLIP)
            variances, outputs = np.full_like(errors, errors.var() or 1), np.arange(1)
        else:
            codes = np.arange(self.problem.n_classes)[-guesses.shape[1] :]
            errors, variances = (y[:, None] == codes) - guesses, guesses * (1 - guesses)
            outputs = np.argsort(-variances.sum(axis=0))[:MAX_OUTPUTS]
        # Remove what the model's own score predicts of the residuals (its miscalibration), or any
        # strong column would look good.
        self.gradients = [_centred(errors[:, k], _bins(scores[:, k])) for k in outputs]
        self.hessians = [variances[:, k].copy() for k in outputs]

    def score(self, idea: Idea) -> float:
        """The score of the idea's best column: the sum over its bins of G² / H - 1.

        G and H are a bin's summed gradients and Hessians. Noise gives a G² / H of about 1.
        """
        return max(map(self._score, idea.columns))

    def shortlist(self, ideas: Iterable[Idea]) -> list[Idea]:
        scored = ((self.score(idea), idea) for idea in ideas)
        best = heapq.nlargest(SHORTLIST, scored, key=lambda pair: pair[0])
        return [idea for score, idea in best if score > MIN_SCORE]

    def finalists(self, shortlist: Sequence[Idea], count: int) -> list[Idea]:
        """The best by screening score and by split gain, with no two highly correlated."""
        added = [column for idea in shortlist for column in idea.columns]
        gains = iter(split_gains(self.problem, [*self.columns, *added])[len(self.columns) :])
        used = np.array([sum(next(gains) for _ in idea.columns) for idea in shortlist])
        places = np.argsort(np.argsort(-used, kind="stable")) + np.arange(len(shortlist))
        chosen: list[Idea] = []
        ranks: list[Floats] = []
        for at in np.argsort(places, kind="stable"):
            own = _standard_ranks(shortlist[at].columns[-1].for_fold(0)[self.rows])
            if len(chosen) < count and used[at] and all(abs(own @ r) < ALIKE for r in ranks):
                chosen.append(shortlist[at])
                ranks.append(own)
        return chosen

    def _score(self, column: Column) -> float:
        values = column.for_fold(0)[self.rows]
        bins = _category_bins(values) if column.categorical else _bins(values)
        score = 0.0
        for gradients, hessians in zip(self.gradients, self.hessians, strict=True):
            gradient_sums, hessian_sums = np.bincount(bins, gradients), np.bincount(bins, hessians)
            score += float(np.sum((gradient_sums**2 - hessian_sums) / (hessian_sums + 1)))
        return score


def rebuilds_target(problem: Problem, idea: Idea) -> bool:
    """Whether a formula ranks the rows exactly as a numeric target does."""
    if problem.task is not Task.NUMERIC or idea.term is None:
        return False
    known = np.flatnonzero(~np.isnan(idea.term.values))
    known = known[:: len(known) // EXACT_SAMPLE + 1]
    if len(known) < MIN_EXACT_ROWS:
        return False
    ours, target = _standard_ranks(idea.term.values[known]), _standard_ranks(problem.y[known])
    return bool((ours @ target) ** 2 >= EXACT)


def _bins(values: Floats) -> NDArray[np.intp]:
    """Quantile bins from 1; 0 for missing. For so few edges, comparing beats searching."""
    sample = np.sort(values[:: len(values) // EDGE_SAMPLE + 1])
    sample = sample[: np.searchsorted(sample, np.nan)]
    edges = sample[np.arange(1, BINS) * len(sample) // BINS] if len(sample) else sample
    bins = (~np.isnan(values)).astype(np.uint8)
    for edge in edges:
        bins += values > edge
    return bins.astype(np.intp)


def _category_bins(codes: Floats) -> NDArray[np.intp]:
    return np.nan_to_num(np.minimum(codes + 1, 4 * BINS)).astype(np.intp)


def _centred(values: Floats, bins: NDArray[np.intp]) -> Floats:
    means = np.bincount(bins, values) / np.maximum(np.bincount(bins), 1)
    return np.asarray(values - means[bins])


def _standard_ranks(values: Floats) -> Floats:
    """With mean 0 and length 1, so that the product of two is their rank correlation."""
    ranks = pd.Series(values).rank(na_option="bottom").to_numpy()
    centred: Floats = ranks - ranks.mean()
    return centred / (np.linalg.norm(centred) or 1.0)
