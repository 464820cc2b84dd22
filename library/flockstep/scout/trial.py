"""Try ideas one after another: fit on the choosing rows, and score on the confirming ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from flockstep.model.design import Column, Floats, build_design
from flockstep.model.quick import Reference, fit_design
from flockstep.scout.split import Split
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import Yardstick, mean_with_error
from flockstep.tables.problem import Problem

CLOSE_BAR = 1.0  # a near miss. Every bar is a threshold on the gain, in standard errors
# The whole model must also beat a constant by this much. If the target is pure noise, a formula
# can seem to help just by making the model overfit a little less.
OVERALL_BAR = 3.0
MIN_GAIN = 0.002  # of the loss that is left: a smaller gain is not worth reviewing


@dataclass(frozen=True)
class Bar:
    errors: float  # standard errors
    gain: float = MIN_GAIN
    needs_a_model: bool = True  # one that clears OVERALL_BAR


# A standard feature is not selected from many, so its verdict is a fair test of it. This low bar
# only keeps useless ones out of the batch.
OBVIOUS = Bar(1.5, needs_a_model=False)
SEARCHED = Bar(2.0)
# Nor is the smooth model, but it makes a model harder to explain, so it must gain much.
SMOOTH = Bar(1.5, gain=0.02)


class Outcome(Enum):
    PASSED = auto()
    CLOSE = auto()
    FAILED = auto()


def fitted(problem: Problem, columns: Sequence[Column]) -> Reference:
    """The model that gives verdicts, on as many first rows of the columns as the problem has."""
    n_rows = len(problem.y)
    cut = [Column((column.for_fold(0)[:n_rows],), column.categorical) for column in columns]
    return fit_design(problem, build_design(n_rows, [cut]))


def split_gains(problem: Problem, columns: Sequence[Column]) -> Floats:
    """Each column's LightGBM split gain, in a fit on the problem's last fold."""
    return gains_in(fitted(replace(problem, folds=problem.folds[-1:]), columns))


def gains_in(model: Reference) -> Floats:
    gains = model.models[0].booster.feature_importance("gain")
    return np.asarray(gains[: len(model.design.columns)], np.float64)


class Trial:
    """The columns that have been admitted so far, and their loss on each confirming row."""

    def __init__(self, split: Split, columns: Sequence[Column]) -> None:
        self.problem, self.columns = split.confirming, list(columns)
        self.yardstick = Yardstick(self.problem)
        self.counted = split.wanted[self.yardstick.tested]
        self.units = self.yardstick.units[self.counted]
        self.constant = self.yardstick.prior_losses
        self.model = fitted(self.problem, columns)

    def admit(self, added: Sequence[Column], bar: Bar) -> Outcome:
        """Keep them if their gain is clear enough."""
        model = fitted(self.problem, [*self.columns, *added])
        before, after = (self.yardstick.losses(one.scores) for one in (self.model, model))
        gain, overall = self._saved(before - after), self._saved(self.constant - after)
        least = bar.gain * before[self.counted].mean()
        passes = gain.value > least and self._clears(gain, bar.errors)
        if bar.needs_a_model:
            passes &= self._clears(overall, OVERALL_BAR)
        else:  # an empty model has nothing to lose, so leave it to the verdict, which has more rows
            passes |= not self.columns
        if passes:
            self.model, self.columns = model, [*self.columns, *added]
            return Outcome.PASSED
        return Outcome.CLOSE if gain.z > CLOSE_BAR else Outcome.FAILED

    def _saved(self, losses: Floats) -> Estimate:
        return Estimate(*mean_with_error(losses[self.counted], self.units))

    def _clears(self, gain: Estimate, bar: float) -> bool:
        """With few groups or periods the bar rises, as Student's t does."""
        freedom = max(len(np.unique(self.units)) - 1, 1)
        return gain.z > bar + (bar**3 + bar) / (4 * freedom)
