"""The slow test: fit the folds again, with some features added, and measure the gain."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from flockstep.model.design import Design, Floats, build_design
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import mean_with_error, row_losses
from flockstep.tables.problem import Problem
from flockstep.verdicts.accepted import AcceptedSet, Member
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.thresholds import BEHIND, ROWS_TO_STOP_EARLY

if TYPE_CHECKING:  # LightGBM is slow to import, and a duplicate's verdict doesn't need it
    from flockstep.model.quick import Reference

REMEMBERED = 4
SHUFFLED_ROWS = 1500  # of each fold


@dataclass(frozen=True)
class Refit:
    gain: Estimate
    reference: "Reference | None"  # None if it stopped early: the gain is then of some folds


class Fits:
    """The latest fits are remembered: a feature is often tried, named, tried and submitted."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._accepted: tuple[object, AcceptedSet] | None = None
        self._refits: dict[tuple[tuple[str, ...], int, float | None], Refit] = {}
        self._lock = threading.Lock()  # two submissions at once share one fit

    def accepted(
        self, members: Sequence[Member], stored: Callable[[], Floats] | None = None
    ) -> AcceptedSet:
        key = [(m.id, m.name, m.digest) for m in members]
        with self._lock:
            if self._accepted is None or self._accepted[0] != key:
                self._accepted = (
                    key,
                    AcceptedSet(self.layout, members, self._scores(members, stored)),
                )
            return self._accepted[1]

    def refit(
        self, accepted: AcceptedSet, group: Sequence[Member], *, needed: float | None = None
    ) -> Refit:
        """It may stop early, if a gain of `needed` standard errors is out of reach."""
        if len(self.layout.rows) < ROWS_TO_STOP_EARLY or len(self.layout.blocks) < 4:
            needed = None
        members = [*accepted.members, *group]
        key = tuple(m.digest for m in members), len(group), needed
        if (refit := self._refits.get(key)) is None:
            refit = _refit(accepted, members, needed)
            self._refits = dict([*self._refits.items(), (key, refit)][-REMEMBERED:])
        return refit

    def _scores(self, members: Sequence[Member], stored: Callable[[], Floats] | None) -> Floats:
        digests = tuple(m.digest for m in members)
        for key, refit in self._refits.items():
            if key[0] == digests and refit.reference:
                return refit.reference.scores
        return stored() if stored else scores_of(self.layout.problem, members)


def scores_of(problem: Problem, members: Sequence[Member]) -> Floats:
    """The out-of-fold raw scores of the quick model on these features."""
    from flockstep.model.quick import fit_scores

    return fit_scores(problem, _design(problem, members))


def reliance(layout: Layout, reference: "Reference", last: int) -> list[Estimate]:
    """How much the held-out loss rises when each of the `last` features is shuffled."""
    problem, design, rng = layout.problem, reference.design, np.random.default_rng(0)
    rises, units = [], []
    for k, (block, model) in enumerate(zip(layout.blocks, reference.models, strict=True)):
        at = rng.permutation(np.arange(block.start, block.stop))[:SHUFFLED_ROWS]
        matrix, before = design.matrix(k, layout.rows[at]), reference.scores[layout.rows[at]]
        losses = row_losses(problem.task, layout.y[at], before)
        rise = np.zeros((last, len(at)))
        used = model.booster.feature_importance() > 0
        for j, columns in enumerate(map(list, design.groups[-last:])):
            if used[columns].any():
                shuffled = matrix.copy()
                shuffled[:, columns] = np.roll(matrix[:, columns], 1, axis=0)
                rise[j] = (
                    row_losses(problem.task, layout.y[at], model.raw_scores(shuffled)) - losses
                )
        rises.append(rise)
        units.append(layout.units[at])
    return [Estimate(*mean_with_error(rise, np.concatenate(units))) for rise in np.hstack(rises)]


def _refit(accepted: AcceptedSet, members: Sequence[Member], needed: float | None) -> Refit:
    from flockstep.model.quick import Reference, fit_design, fit_unless

    problem = accepted.layout.problem
    design = _design(problem, members)
    if needed is None:
        fit: Reference | Floats = fit_design(problem, design)
    else:  # every other fold, since with time the earliest ones have little to learn from
        first = range(1, len(problem.folds), 2)
        hopeless = needed * (len(first) / len(problem.folds)) ** 0.5 - BEHIND
        fit = fit_unless(problem, design, first, lambda s: _gain(accepted, s).z < hopeless)
    if isinstance(fit, Reference):
        return Refit(_gain(accepted, fit.scores), fit)
    return Refit(_gain(accepted, fit), None)


def _gain(accepted: AcceptedSet, scores: Floats) -> Estimate:
    """On the rows that have scores."""
    yardstick = accepted.layout.yardstick
    saved = yardstick.losses(accepted.all_scores) - yardstick.losses(np.nan_to_num(scores))
    scored = ~np.isnan(scores[yardstick.tested, 0])
    return Estimate(*mean_with_error(saved[scored] / yardstick.prior_loss, yardstick.units[scored]))


def _design(problem: Problem, members: Sequence[Member]) -> Design:
    return build_design(len(problem.y), [[p.column for p in m.profiles] for m in members])
