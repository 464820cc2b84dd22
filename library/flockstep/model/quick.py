"""Fit the quick model, which verdicts and the leaderboard rest on, on every fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from flockstep.compute.threads import parallel_map, take_turns
from flockstep.model.boosting import Boosting, FoldFit, FoldModel, bin_design
from flockstep.model.design import Design, Floats, build_design, encode
from flockstep.model.settings import booster_settings, checkpoints, further_rounds
from flockstep.model.values import FeatureValues
from flockstep.stats.losses import model_target
from flockstep.tables.problem import Problem

__all__ = [
    "FoldModel",
    "Reference",
    "fit_design",
    "fit_on_all",
    "fit_reference",
    "fit_scores",
    "fit_unless",
]


@dataclass(frozen=True)
class Reference:
    problem: Problem
    design: Design
    models: tuple[FoldModel, ...]  # one per fold
    scores: Floats  # out-of-fold, (rows, outputs); NaN where no fold tests a row

    def test_matrix(self, fold: int) -> Floats:
        return self.design.matrix(fold, self.problem.folds[fold].test)

    def held_out_scores(self, design: Design) -> Floats:
        """Out-of-fold scores from the same models, with the feature values of `design`."""
        scores = self.scores.copy()
        for k, (fold, model) in enumerate(zip(self.problem.folds, self.models, strict=True)):
            scores[fold.test] = model.raw_scores(design.matrix(k, fold.test))
        return scores

    def refit(self, problem: Problem, design: Design) -> FoldModel:
        """One model of all the rows of `problem`, for as many rounds as the folds chose."""
        rounds, settings = max(m.rounds for m in self.models), booster_settings(problem, design)
        binned, rows = bin_design(design, 0, settings), np.arange(design.n_rows)
        boosting = Boosting(problem, model_target(problem), binned, rows, settings)
        take_turns([boosting.grow(rounds)])
        return boosting.model(rounds)


def fit_reference(problem: Problem, features: Sequence[FeatureValues]) -> Reference:
    return fit_design(problem, build_design(len(problem.y), [encode(f) for f in features]))


def fit_design(problem: Problem, design: Design) -> Reference:
    return _CrossValidation(problem, design).reference()


def fit_scores(problem: Problem, design: Design) -> Floats:
    """`fit_design(...).scores`, without the cost of writing out the trees."""
    return _CrossValidation(problem, design).boost(range(len(problem.folds)))[1]


def fit_unless(
    problem: Problem, design: Design, first: Sequence[int], hopeless: Callable[[Floats], bool]
) -> Reference | Floats:
    """`fit_design`, or just the scores of the folds `first` if those are `hopeless`."""
    validation = _CrossValidation(problem, design)
    scores = validation.boost(first)[1]
    return scores if hopeless(scores) else validation.reference()


def fit_on_all(reference: Reference, design: Design) -> FoldModel:
    """One model of every development row, with the number of rounds that the folds chose."""
    return reference.refit(reference.problem, design)


class _CrossValidation:
    def __init__(self, problem: Problem, design: Design) -> None:
        self.problem, self.design, self.y = problem, design, model_target(problem)
        self.settings = booster_settings(problem, design)
        self.shared = None if design.reads_labels else bin_design(design, 0, self.settings)
        self.fits: dict[int, FoldFit] = {}

    def reference(self) -> Reference:
        folds = range(len(self.problem.folds))
        rounds, scores = self.boost(folds)
        models = parallel_map(lambda k: self.fits[k].boosting.model(rounds), folds)
        return Reference(self.problem, self.design, tuple(models), scores)

    def boost(self, folds: Sequence[int]) -> tuple[int, Floats]:
        """Boost these folds together, and choose one number of rounds by their total test loss.

        This early stopping keeps a small or noisy table from being overfitted.
        """
        problem, fits, losses = self.problem, parallel_map(self._fit, folds), list[float]()

        def stops() -> Iterator[int]:
            yield from (usual := checkpoints(problem))
            if further := further_rounds(usual, losses):
                yield usual[-1] + further

        best = 0
        for rounds in stops():
            take_turns(fit.advance(rounds) for fit in fits)
            if (loss := sum(fit.loss(rounds) for fit in fits)) < min(losses, default=np.inf):
                best = rounds
            elif rounds >= 20:  # the first few rounds say little about the rest
                break
            losses.append(loss)
        scores = np.full((self.design.n_rows, len(fits[0].boosting.base)), np.nan)
        for k, fit in zip(folds, fits, strict=True):
            scores[problem.folds[k].test] = fit.scores[best]
        return best, scores

    def _fit(self, k: int) -> FoldFit:
        if k not in self.fits:
            problem, design, fold = self.problem, self.design, self.problem.folds[k]
            binned = bin_design(design, k, self.settings) if self.shared is None else self.shared
            boosting = Boosting(problem, self.y, binned, fold.train, self.settings)
            matrix = design.matrix(k, fold.test)
            self.fits[k] = FoldFit(boosting, problem.task, matrix, self.y[fold.test])
        return self.fits[k]
