"""Fit the reference model on every fold."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import lightgbm as lgb
import numpy as np
from numpy.typing import NDArray

from flockstep.compute.threads import parallel_map, take_turns
from flockstep.model.design import Design, Floats, build_design, encode
from flockstep.model.settings import booster_settings, checkpoints
from flockstep.model.values import FeatureValues
from flockstep.release.trees import Trees
from flockstep.stats.losses import model_target, prior, row_losses
from flockstep.tables.problem import Fold, Problem
from flockstep.tables.schema import Task

ROUNDS_PER_TURN = 4

_thread = threading.local()


@dataclass(frozen=True)
class FoldModel:
    """A row's raw score is `base` plus the booster's raw prediction."""

    text: str  # the booster in LightGBM's text format
    base: Floats  # (outputs,)

    @cached_property
    def booster(self) -> lgb.Booster:
        _silence_thread()
        return lgb.Booster(model_str=self.text)

    def raw_scores(self, matrix: Floats) -> Floats:
        return self.base + Trees(self.booster, self.text).raw_scores(matrix, threads=1)


@dataclass(frozen=True)
class Reference:
    problem: Problem
    design: Design
    models: tuple[FoldModel, ...]  # one per fold
    scores: Floats  # out-of-fold, (rows, outputs); NaN where no fold tests a row

    def test_matrix(self, fold: int) -> Floats:
        return self.design.matrix(fold, self.problem.folds[fold].test)


def fit_reference(problem: Problem, features: Sequence[FeatureValues]) -> Reference:
    return fit_design(problem, build_design(len(problem.y), [encode(f) for f in features]))


def fit_design(problem: Problem, design: Design) -> Reference:
    fits, rounds, scores = _boost(problem, design)
    models = parallel_map(lambda fit: fit.finish(rounds), fits)
    return Reference(problem, design, tuple(models), scores)


def fit_scores(problem: Problem, design: Design) -> Floats:
    """`fit_design(...).scores`, without the cost of writing out the trees."""
    return _boost(problem, design)[2]


def fit_on_all(reference: Reference, design: Design) -> FoldModel:
    """One model of every development row, with the number of rounds that the folds chose."""
    problem, rows = reference.problem, np.arange(design.n_rows)
    rounds = max(model.booster.current_iteration() for model in reference.models)
    whole = replace(problem, folds=(Fold(train=rows, test=rows[:1]),))
    fit = _FoldFit(whole, design, model_target(problem), 0, None, booster_settings(problem, design))
    take_turns([fit.advance(rounds)])
    return fit.finish(rounds)


def _boost(problem: Problem, design: Design) -> tuple[list["_FoldFit"], int, Floats]:
    """Boost all folds in step, and find the one number of rounds that suits them best together.

    That choice keeps a small or noisy table from being fitted into a loss worse than no model's.
    """
    y = model_target(problem)
    settings = booster_settings(problem, design)
    shared = None if design.reads_labels else _bin(design, 0, settings)
    fits = parallel_map(
        lambda k: _FoldFit(problem, design, y, k, shared, settings), range(len(problem.folds))
    )
    best_loss, best_rounds = np.inf, 0
    scores = np.full((design.n_rows, len(fits[0].base)), np.nan)
    for rounds in checkpoints(problem):
        take_turns(fit.advance(rounds) for fit in fits)
        if (loss := sum(fit.loss for fit in fits)) < best_loss:
            best_loss, best_rounds = loss, rounds
            for fold, fit in zip(problem.folds, fits, strict=True):
                scores[fold.test] = fit.scores
        elif rounds >= 20:  # the first few rounds say little about the rest
            break
    return fits, best_rounds, scores


class _FoldFit:
    """One fold's booster while it grows, with the scores of its test rows so far."""

    def __init__(
        self,
        problem: Problem,
        design: Design,
        y: NDArray[Any],
        k: int,
        shared: lgb.Dataset | None,
        settings: dict[str, Any],
    ) -> None:
        fold = problem.folds[k]
        self.task = problem.task
        self.base = prior(problem, y[fold.train])
        binned = _bin(design, k, settings) if shared is None else shared
        train = binned.subset(fold.train.tolist()).construct()
        if self.task is Task.NUMERIC:  # labels are held as float32, which a large mean would blur
            train.set_label(y[fold.train] - self.base)
            train.set_init_score(np.zeros(len(fold.train)))
        else:
            train.set_label(y[fold.train])
            train.set_init_score(np.repeat(self.base, len(fold.train)))
        self.booster = lgb.Booster(settings, train)
        self.test_matrix = design.matrix(k, fold.test)
        self.test_y = y[fold.test]
        self.scores = np.tile(self.base, (len(fold.test), 1))

    def advance(self, rounds: int) -> Iterator[None]:
        """Boost up to `rounds` in all, with pauses after which any thread may carry on."""
        done = self.booster.current_iteration()
        for number in range(done, rounds):
            if (number - done) % ROUNDS_PER_TURN == 0:
                yield
                _silence_thread()
            if self.booster.update():  # nothing is left to split
                break
        if self.booster.current_iteration() > done:
            self.scores = self.scores + _predict(self.booster, self.test_matrix, done)
        self.loss = float(row_losses(self.task, self.test_y, self.scores).sum())

    def finish(self, rounds: int) -> FoldModel:
        _silence_thread()
        return FoldModel(self.booster.model_to_string(num_iteration=rounds), self.base)


def _bin(design: Design, fold: int, settings: dict[str, Any]) -> lgb.Dataset:
    """Binning reads no labels, so folds that see the same values can share it."""
    return lgb.Dataset(
        design.matrix(fold), categorical_feature=design.categorical, params=settings
    ).construct()


def _silence_thread() -> None:
    """LightGBM prints to standard output until a call from the same thread lowers its log level."""
    if not hasattr(_thread, "silenced"):
        lgb.Dataset(np.zeros((1, 1)), params={"verbosity": -1, "num_threads": 1}).construct()
        _thread.silenced = True


def _predict(booster: lgb.Booster, matrix: Floats, first_round: int = 0) -> Floats:
    raw = booster.predict(matrix, start_iteration=first_round, raw_score=True, num_threads=1)
    return np.asarray(raw, dtype=np.float64).reshape(len(matrix), -1)
