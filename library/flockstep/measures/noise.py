"""The noise floor: what columns of random numbers score when they are added to the model."""

from dataclasses import replace

import numpy as np

from flockstep.measures.bins import bin_target
from flockstep.measures.importance import row_effects
from flockstep.measures.information import chance_level
from flockstep.measures.results import Floors
from flockstep.model.design import Column, Design, Floats
from flockstep.model.quick import Reference, fit_design
from flockstep.stats.losses import (
    independent_units,
    mean_with_error,
    model_target,
    row_losses,
)
from flockstep.tables.problem import Problem

N_DECOYS = 4
# These are set so that few noise columns pass; benchmarks/gain.py counts those that do.
SHUFFLE_ERRORS = 3.5
REFIT_ERRORS = 2.0
SHAP_HEADROOM = 2.0


def fit_with_decoys(problem: Problem, design: Design) -> Reference:
    """Refit one fold with "decoys" appended: random columns that the real model never sees."""
    k = len(problem.folds) // 2
    rng = np.random.default_rng(0)
    columns = [Column((column.for_fold(k),), column.categorical) for column in design.columns]
    decoys = [range(len(columns) + i, len(columns) + i + 1) for i in range(N_DECOYS)]
    columns += [Column((rng.random(design.n_rows),), categorical=False) for _ in decoys]
    widened = Design(design.n_rows, tuple(columns), (*design.groups, *decoys))
    return fit_design(replace(problem, folds=(problem.folds[k],)), widened)


def noise_floors(reference: Reference, with_decoys: Reference, prior_loss: float) -> Floors:
    problem = reference.problem
    effects = row_effects(with_decoys, with_decoys.design.groups[-N_DECOYS:], prior_loss=prior_loss)
    rows, y = effects.rows, model_target(problem)[effects.rows]
    units = independent_units(problem)[rows]

    def error(losses: Floats) -> float:
        """The standard error of the mean of `losses`, scaled from one fold up to all of them."""
        on_one_fold = mean_with_error(losses, units)[1]
        return float(on_one_fold * np.sqrt(len(rows) / len(problem.tested)))

    shuffling = np.sqrt(
        np.mean([error(row.astype(np.float64)) ** 2 for row in effects.loss_increase])
    )
    # Adding any column changes the trees, and that is most of the random variation in a gain.
    before, after = (
        row_losses(problem.task, y, fit.scores[rows]) for fit in (reference, with_decoys)
    )
    # The decoys compete for the splits that fit noise, so a single one would get a higher SHAP.
    crowding = np.sqrt(1 + N_DECOYS / max(len(reference.design.columns), 1))
    return Floors(
        permutation=float(SHUFFLE_ERRORS * shuffling),
        gain=REFIT_ERRORS * error((before - after) / prior_loss),
        shap=SHAP_HEADROOM * float(crowding * effects.shap.mean(axis=1).max()),
        mi=chance_level(len(problem.y), bin_target(problem)),
    )
