"""The strong model, which releases ship: a blend of LightGBM variants, chosen on the folds.

`tune` trains every variant on some of the folds, and chooses each one's rounds and weight by
held-out loss. `Tuned.refit` then trains the variants with a non-zero weight on all rows. A weighted
sum of tree ensembles is itself a tree ensemble, so SHAP values stay exact.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.threads import parallel_map, take_turns
from flockstep.model.blending import blend_weights, blended
from flockstep.model.boosting import Boosting, FoldFit, FoldModel, bin_design
from flockstep.model.design import Design, Floats
from flockstep.model.quick import fit_scores
from flockstep.model.variants import Plan, Variant, plan, repeats
from flockstep.release.trees import has_unknown
from flockstep.stats.losses import independent_units, model_target, row_losses
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task

Progress = Callable[[float], None]  # called with the fraction done; may raise to cancel
Rows = NDArray[np.intp]

PARTS = 5
PATIENCE = 40  # rounds, for early stopping
LEAST_GAIN = 0.003  # the share of the loss that those rounds must save
RACE_FROM = 80  # rounds, from which variants that are far behind are stopped
FAR_BEHIND = 1.08
CHOOSING_CELLS = 200_000  # held-out rows times outputs: more would not change the choice
MORE_ROUNDS = 0.4  # rounds grow with this power of the number of rows
EXTREME = 0.02
ROUNDS_PER_REPORT = 25


def unreported(share: float) -> None:
    """A `Progress` that does nothing."""


class _Trial:
    """One variant, trained on the tuning folds, with its held-out scores at each checkpoint."""

    def __init__(self, variant: Variant, fits: Sequence[FoldFit]) -> None:
        self.variant, self.fits = variant, fits
        self.stops: list[int] = []
        self.scores: list[Floats] = []
        self.losses: list[Floats] = []  # of each row

    def record(self, task: Task, y: NDArray[Any], rounds: int) -> None:
        self.stops.append(rounds)
        self.scores.append(np.vstack([fit.scores[rounds] for fit in self.fits]))
        self.losses.append(row_losses(task, y, self.scores[-1]))

    def best_stop(self, rows: Rows | slice = slice(None)) -> int:
        return int(np.argmin([losses[rows].sum() for losses in self.losses]))

    @property
    def best_loss(self) -> float:
        return float(self.losses[self.best_stop()].sum())

    @property
    def still_learning(self) -> bool:
        """Whether the latest rounds saved enough loss to go on."""
        totals = np.sum(self.losses, axis=1)
        earlier = np.array(self.stops) <= self.stops[-1] - PATIENCE
        return not earlier.any() or totals[~earlier].min() < totals[earlier].min() * (
            1 - LEAST_GAIN
        )


@dataclass(frozen=True)
class Choice:
    stops: list[int]  # for each trial, a position among its stops
    weights: Floats


@dataclass(frozen=True)
class Tuned:
    problem: Problem
    design: Design
    folds: list[int]  # those that were searched
    trials: list[_Trial]
    choice: Choice
    # The held-out rows are split into parts, and each part is scored with the rounds and weights
    # chosen on the other parts. Scoring with `choice`, which was selected on these rows, would be
    # optimistic.
    part: Rows
    choices_without: list[Choice]
    trusted: tuple[float, float]  # see `_trusted_range`

    @cached_property
    def scores(self) -> Floats:
        """Held-out raw scores, (rows, outputs); NaN where no searched fold tests a row."""
        return self.held_out_scores(self.design)

    def held_out_scores(self, design: Design) -> Floats:
        """Held-out scores from the same models, with the feature values of `design`."""
        scores = np.full((design.n_rows, self.trials[0].scores[0].shape[1]), np.nan)
        for at, k in enumerate(self.folds):
            test = self.problem.folds[k].test
            for part, choice in enumerate(self.choices_without):
                if len(rows := test[self.part[test] == part]):
                    matrix = design.matrix(k, rows)
                    scores[rows] = sum(
                        weight * _scores(trial.fits[at].boosting, trial.stops[stop], matrix)
                        for trial, stop, weight in self._members(choice)
                    )
        return scores

    def refit(self, problem: Problem, design: Design, progress: Progress = unreported) -> FoldModel:
        """One forest of all the rows of `problem`, which may be more than were tuned on.

        `design` is of the same features, with one version of each column.
        """
        searched = np.mean([len(self.problem.folds[k].train) for k in self.folds])
        longer = (design.n_rows / searched) ** MORE_ROUNDS
        members = [
            (trial.variant, round(trial.stops[stop] * longer), weight)
            for trial, stop, weight in self._members(self.choice)
        ]
        in_all = sum(rounds for _, rounds, _ in members)
        seeds = range(repeats(problem, len(self.design.columns), in_all))
        y, rows = _target(problem, self.trusted), np.arange(design.n_rows)
        binned = bin_design(design, 0, members[0][0].settings)

        def start(variant: Variant, seed: int) -> Boosting:
            settings = variant.for_refit(problem, design, seed)
            return Boosting(problem, y, binned, rows, settings, variant.row_weights(len(rows)))

        fits = [
            (start(variant, seed), rounds, weight)
            for variant, rounds, weight in members
            for seed in seeds
        ]
        steps = -(-max(rounds for _, rounds, _ in fits) // ROUNDS_PER_REPORT)
        for step in range(1, steps + 1):
            progress((step - 1) / steps)
            take_turns(boosting.grow(rounds * step // steps) for boosting, rounds, _ in fits)
        models = parallel_map(lambda fit: fit[0].model(fit[1]), fits)
        return blended(models, [weight / len(seeds) for _, _, weight in fits])

    def _members(self, choice: Choice) -> list[tuple[_Trial, int, float]]:
        every = zip(self.trials, choice.stops, choice.weights.tolist(), strict=True)
        return [(trial, stop, weight) for trial, stop, weight in every if weight]


def tune(problem: Problem, design: Design, progress: Progress = unreported) -> Tuned:
    planned, trusted = plan(problem, design), _trusted_range(problem, design)
    y = _target(problem, trusted)
    trials, rows = _start(problem, design, y, planned)
    running, done = list(trials), 0
    for stop in _stops(planned.rounds):
        for rounds in [*range(done + ROUNDS_PER_REPORT, stop, ROUNDS_PER_REPORT), stop]:
            progress((rounds / planned.rounds) ** 0.5)  # most variants stop long before the last
            take_turns(fit.boosting.grow(rounds) for trial in running for fit in trial.fits)
        take_turns(fit.advance(stop) for trial in running for fit in trial.fits)
        for trial in running:
            trial.record(problem.task, y[rows], done := stop)
        running = [trial for trial in running if trial.still_learning]
        if stop >= RACE_FROM:
            running = _contenders(problem.task, y[rows], trials, running)
        if not running:
            break
    part = np.unique(independent_units(problem), return_inverse=True)[1] % PARTS
    others = [np.flatnonzero(part[rows] != one) for one in range(PARTS)]
    choice = _choose(problem.task, y[rows], trials, slice(None))
    without = [_choose(problem.task, y[rows], trials, some) for some in others]
    return Tuned(problem, design, planned.folds, trials, choice, part, without, trusted)


def _start(
    problem: Problem, design: Design, y: NDArray[Any], planned: Plan
) -> tuple[list[_Trial], Rows]:
    """Each variant's trial, and the held-out rows that their scores are of."""
    first = planned.variants[0].settings
    shared = None if design.reads_labels else bin_design(design, 0, first)
    most = CHOOSING_CELLS // max(problem.n_classes, 4)

    def on_fold(k: int) -> tuple[list[FoldFit], Rows]:
        fold = problem.folds[k]
        binned = bin_design(design, k, first) if shared is None else shared
        rows = np.sort(np.random.default_rng(0).permutation(fold.test)[:most])
        matrix = design.matrix(k, rows)
        boosters = (
            Boosting(problem, y, binned, fold.train, one.settings, one.row_weights(len(fold.train)))
            for one in planned.variants
        )
        return [FoldFit(boosting, problem.task, matrix, y[rows]) for boosting in boosters], rows

    fits, rows = zip(*parallel_map(on_fold, planned.folds), strict=True)
    by_variant = zip(planned.variants, zip(*fits, strict=True), strict=True)
    return [_Trial(*pair) for pair in by_variant], np.concatenate(rows)


def _stops(most: int) -> Iterator[int]:
    rounds = 1
    while rounds < most:
        yield rounds
        rounds += min(rounds + 2, max(10, rounds // 6))
    yield most


def _choose(task: Task, y: NDArray[Any], trials: Sequence[_Trial], rows: Rows | slice) -> Choice:
    stops = [trial.best_stop(rows) for trial in trials]
    scores = [trial.scores[stop][rows] for trial, stop in zip(trials, stops, strict=True)]
    return Choice(stops, blend_weights(task, y[rows], scores))


def _contenders(
    task: Task, y: NDArray[Any], trials: Sequence[_Trial], running: Sequence[_Trial]
) -> list[_Trial]:
    """Those of `running` that are in the blend so far, or not far behind the best."""
    weights = dict(zip(trials, _choose(task, y, trials, slice(None)).weights, strict=True))
    bar = FAR_BEHIND * min(trial.best_loss for trial in trials)
    return [trial for trial in running if weights[trial] or trial.best_loss < bar]


def _scores(boosting: Boosting, rounds: int, matrix: Floats) -> Floats:
    """Raw scores after `rounds`. LightGBM would treat an unknown value (inf) as a number."""
    if has_unknown(matrix).any():
        return boosting.model(rounds).raw_scores(matrix)
    return boosting.base + boosting.added(matrix, since=0, until=rounds)


def _trusted_range(problem: Problem, design: Design) -> tuple[float, float]:
    """The range of a numeric target's extremes that are real, and so must not be clipped.

    Extremes count as real, and not as data errors, if the quick model gives most of them extreme
    out-of-fold predictions.
    """
    beyond = np.sign(problem.y - model_target(problem))[problem.tested]
    low, high = np.inf, -np.inf
    if np.count_nonzero(beyond) > 1:
        y, predicted = problem.y[problem.tested], fit_scores(problem, design)[problem.tested, 0]
        for side in (-1, 1):
            foreseen = side * predicted > np.quantile(side * predicted, 1 - EXTREME)
            real = y[foreseen & (beyond == side)]
            if len(real) > max(1, np.count_nonzero(beyond == side) / 2):
                low, high = min(low, real.min()), max(high, real.max())
    return low, high


def _target(problem: Problem, trusted: tuple[float, float]) -> NDArray[Any]:
    y = model_target(problem)
    if problem.task is not Task.NUMERIC:
        return y
    return np.asarray(np.clip(problem.y, min(trusted[0], y.min()), max(trusted[1], y.max())))
