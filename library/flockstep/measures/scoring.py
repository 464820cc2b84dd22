"""Compute all the measures, for the accepted set or for one candidate added to it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from flockstep.compute.threads import parallel_map
from flockstep.measures.bins import bin_column, bin_target
from flockstep.measures.gain import DropOne
from flockstep.measures.importance import Compact, row_effects
from flockstep.measures.information import (
    as_one_column,
    information_about,
    joint_information,
)
from flockstep.measures.noise import fit_with_decoys, noise_floors
from flockstep.measures.results import FeatureMeasures, Floors
from flockstep.measures.twins import find_twins, twin_groups
from flockstep.model.design import Column, Design, Floats, build_design
from flockstep.model.quick import Reference, fit_design
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import Yardstick, independent_units, mean_with_error
from flockstep.stats.sampling import Rows
from flockstep.tables.problem import Problem

FITTING = "Fitting the model on every fold"


@dataclass(frozen=True)
class SetMeasures:
    features: tuple[FeatureMeasures, ...]
    floors: Floors
    scores: Floats  # out of fold


class Scorer:
    """Measures features against one accepted set. Twins are named by their position in it."""

    def __init__(self, problem: Problem, accepted: Sequence[Sequence[Column]]) -> None:
        self.problem, self.accepted = problem, accepted
        self.yardstick, self.target = Yardstick(problem), bin_target(problem)
        self.prior_loss, self.units = self.yardstick.prior_loss, independent_units(problem)
        self.views = parallel_map(lambda columns: _View(problem, columns), accepted)

    def measure_accepted(
        self,
        step: Callable[[str], None] = lambda _: None,
        fit: Callable[[Problem, Design], Reference] = fit_design,
    ) -> SetMeasures:
        """`step` is called as each stage begins. `fit` may return a cached fit."""
        design = build_design(len(self.problem.y), self.accepted)
        step(FITTING)
        with ThreadPoolExecutor(1) as beside:
            with_decoys = beside.submit(fit_with_decoys, self.problem, design)
            reference = fit(self.problem, design)
        step("Measuring each feature")
        floors = noise_floors(reference, with_decoys.result(), self.prior_loss)
        if not self.accepted:
            return SetMeasures((), floors, reference.scores)

        twins = find_twins([view.outline for view in self.views])
        drop_one = DropOne(
            reference, [bins for view in self.views for bins in view.bins], self.prior_loss
        )
        found = parallel_map(lambda pair: drop_one.look_alikes(*pair), enumerate(twins))
        stand_ins = {i: rows for i, rows in enumerate(found) if rows is not None}
        families = twin_groups(twins)
        wider = [_columns_of(design, family) for family in families]
        effects = row_effects(
            reference,
            design.groups,
            prior_loss=self.prior_loss,
            wider_groups=wider,
            look_alikes=stand_ins,
        )
        joint = {
            member: self._mean(loss_increase, effects.rows)
            for family, loss_increase in zip(families, effects.joint_loss_increase, strict=True)
            for member in family
        }
        step("Estimating what each feature adds")

        def measure(i: int) -> FeatureMeasures:
            return FeatureMeasures(
                permutation=self._mean(effects.loss_increase[i], effects.rows),
                gain=self._mean(drop_one.loss_added(i, effects), effects.rows),
                shap=self._mean(effects.shap[i], effects.rows),
                mi=self._information(self.views[i]),
                twins=twins[i],
                joint=joint.get(i),
            )

        measures = parallel_map(measure, range(len(self.accepted)))
        return SetMeasures(tuple(measures), floors, reference.scores)

    def measure_candidate(self, columns: Sequence[Column], scores: Floats) -> FeatureMeasures:
        """From a refit with the feature added. `scores` are the accepted set's."""
        design = build_design(len(self.problem.y), [*self.accepted, columns])
        reference = fit_design(self.problem, design)
        view, place = _View(self.problem, columns), len(self.accepted)
        twins = find_twins([v.outline for v in (*self.views, view)], place)[0]
        wider = [_columns_of(design, [place, *(twin.feature for twin in twins)])] if twins else []
        effects = row_effects(
            reference, design.groups[-1:], prior_loss=self.prior_loss, wider_groups=wider
        )
        return FeatureMeasures(
            permutation=self._mean(effects.loss_increase[0], effects.rows),
            gain=self.yardstick.compare(before=scores, after=reference.scores),
            shap=self._mean(effects.shap[0], effects.rows),
            mi=self._information(view),
            twins=twins,
            joint=self._mean(effects.joint_loss_increase[0], effects.rows) if twins else None,
        )

    def _information(self, view: "_View") -> Estimate:
        if view.whole is None:
            return joint_information(self.problem, view.columns, view.bins)
        return information_about(view.whole, self.target, self.problem)

    def _mean(self, values: Floats | Compact, rows: Rows) -> Estimate:
        return Estimate(*mean_with_error(values.astype(np.float64), self.units[rows]))


def _columns_of(design: Design, features: Sequence[int]) -> list[int]:
    return [column for feature in features for column in design.groups[feature]]


class _View:
    """A feature in bins: column by column, and as a whole where that is possible."""

    def __init__(self, problem: Problem, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.bins = [bin_column(problem, column) for column in columns]
        self.whole = as_one_column(self.bins)
        self.outline = [self.whole] if self.whole else self.bins
