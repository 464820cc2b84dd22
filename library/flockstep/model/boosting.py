"""Train a LightGBM booster in steps, and keep the resulting trees."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.openmp import needing_openmp
from flockstep.model.design import Design, Floats
from flockstep.release.trees import Trees
from flockstep.stats.losses import prior, row_losses
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task

with needing_openmp():
    import lightgbm as lgb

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

    @property
    def rounds(self) -> int:
        return self.text.count("\nTree=") // len(self.base)

    def raw_scores(self, matrix: Floats) -> Floats:
        return self.base + Trees(self.text).raw_scores(matrix)


class Boosting:
    """A booster that learns `y` on the rows `train` of `binned`."""

    def __init__(
        self,
        problem: Problem,
        y: NDArray[Any],
        binned: lgb.Dataset,
        train: NDArray[np.intp],
        settings: dict[str, Any],
        weights: Floats | None = None,
    ) -> None:
        _silence_thread()
        self.base = prior(problem, y[train])
        rows = binned.subset(train.tolist()).construct()
        if problem.task is Task.NUMERIC:  # centred, or float32 labels would lose precision
            rows.set_label(y[train] - self.base)
            rows.set_init_score(np.zeros(len(train)))
        else:
            rows.set_label(y[train])
            rows.set_init_score(np.repeat(self.base, len(train)))
        rows.set_weight(weights)
        self.booster = lgb.Booster(settings, rows)
        # The booster's length after each round. A round that finds no split adds no tree.
        self._kept = [0]

    def grow(self, rounds: int) -> Iterator[None]:
        """Boost up to `rounds` in total. It yields between steps, and any thread may resume it."""
        for step in range(rounds + 1 - len(self._kept)):
            if step % ROUNDS_PER_TURN == 0:
                yield
                _silence_thread()
            self.booster.update()
            self._kept.append(self.booster.current_iteration())

    def added(self, matrix: Floats, *, since: int, until: int) -> Floats:
        """(rows, outputs): what the rounds from `since` up to `until` add to the raw scores."""
        first, count = self._kept[since], self._kept[until] - self._kept[since]
        if not count:
            return np.zeros((len(matrix), len(self.base)))
        raw = self.booster.predict(matrix, first, count, raw_score=True, num_threads=1)
        return np.asarray(raw, dtype=np.float64).reshape(len(matrix), -1)

    def model(self, rounds: int) -> FoldModel:
        """The trees of the first `rounds`."""
        _silence_thread()
        return FoldModel(self.booster.model_to_string(self._kept[rounds]), self.base)


class FoldFit:
    """One fold's booster, with its test rows' raw scores at each checkpoint."""

    def __init__(self, boosting: Boosting, task: Task, matrix: Floats, y: NDArray[Any]) -> None:
        self.boosting, self.task, self.test_matrix, self.test_y = boosting, task, matrix, y
        self.scores = {0: np.tile(boosting.base, (len(y), 1))}  # by rounds

    def advance(self, rounds: int) -> Iterator[None]:
        if rounds not in self.scores:
            yield from self.boosting.grow(rounds)
            since = max(stop for stop in self.scores if stop < rounds)
            added = self.boosting.added(self.test_matrix, since=since, until=rounds)
            self.scores[rounds] = self.scores[since] + added

    def loss(self, rounds: int) -> float:
        return float(row_losses(self.task, self.test_y, self.scores[rounds]).sum())


def bin_design(design: Design, fold: int, settings: dict[str, Any]) -> lgb.Dataset:
    """Binning reads no labels, so folds that see the same values can share it."""
    return lgb.Dataset(
        design.matrix(fold), categorical_feature=design.categorical, params=settings
    ).construct()


def _silence_thread() -> None:
    """LightGBM prints to standard output until a call from the same thread lowers its log level."""
    if not hasattr(_thread, "silenced"):
        lgb.Dataset(np.zeros((1, 1)), params={"verbosity": -1, "num_threads": 1}).construct()
        _thread.silenced = True
