"""The noise floor: what columns of random numbers score when a model is offered them."""

from dataclasses import replace

import numpy as np

from flockstep_explain.measures.bins import bin_target
from flockstep_explain.measures.importance import REPEATS, row_effects
from flockstep_explain.measures.information import chance_level
from flockstep_explain.measures.results import Floors
from flockstep_features.reference.encoding import Column, Design, Floats
from flockstep_features.reference.losses import mean_with_error
from flockstep_features.reference.model import fit_design
from flockstep_platform.tables.problem import Problem

N_DECOYS = 4
# Both are set so that few noise columns pass, on the simulated tables of benchmarks/gain.py.
REACH = 3.5  # standard errors
SHAP_HEADROOM = 1.5


def noise_floors(problem: Problem, design: Design, prior_loss: float) -> Floors:
    """Fit one fold again with decoys. The model that is reported on never sees them."""
    k = len(problem.folds) // 2
    rng = np.random.default_rng(0)
    columns = [Column((column.for_fold(k),), column.categorical) for column in design.columns]
    decoys = [range(len(columns) + i, len(columns) + i + 1) for i in range(N_DECOYS)]
    columns += [Column((rng.random(design.n_rows),), categorical=False) for _ in decoys]
    widened = Design(design.n_rows, tuple(columns), (*design.groups, *decoys))
    effects = row_effects(fit_design(replace(problem, folds=(problem.folds[k],)), widened), decoys)

    # Noise scores 0 give or take its error, which all folds together would shrink.
    shrinkage = (len(effects.rows) / len(problem.tested)) ** 0.5

    def floor(losses: Floats) -> float:
        errors = [mean_with_error(row, problem.units[effects.rows])[1] for row in losses]
        return float(REACH * shrinkage * np.sqrt(np.mean(np.square(errors))) / prior_loss)

    damage = effects.damage.astype(np.float64)
    return Floors(
        permutation=floor(damage),
        gain=floor(damage - REPEATS * effects.jitter),
        shap=SHAP_HEADROOM * float(effects.shap.mean(axis=1).max()),
        mi=chance_level(design.n_rows, bin_target(problem)),
    )
