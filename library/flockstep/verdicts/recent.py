"""In time order: an effect that began lately, which tests on all the rows would miss.

The older rows dilute it, and the earlier folds have no rows to learn it from.
"""

import numpy as np

from flockstep.model.design import Floats
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import Yardstick, mean_with_error
from flockstep.tables.problem import Problem
from flockstep.verdicts.candidates import Candidate
from flockstep.verdicts.novelty import novelty

RECENT_FOLDS = 2


def recent_chance(candidate: Candidate) -> float:
    """The p-value of a t-test, over the latest stretches of time, that residuals follow its trend.

    Each column, category and output is tested, with a Bonferroni correction.
    """
    from scipy.special import stdtr  # creating a project imports this module too

    accepted, layout = candidate.accepted, candidate.accepted.layout
    new = novelty(accepted, [p.binned for p in candidate.fresh], candidate.neighbours)
    rows = slice(layout.blocks[-RECENT_FOLDS:][0].start, None)
    units, t = layout.units[rows], []
    for trend in new.curves[rows, new.roughness == 1].T.astype(np.float64):
        for gradient, hessian in zip(
            accepted.gradients[rows].T, accepted.hessians[rows].T, strict=True
        ):
            mean, error = mean_with_error(trend * gradient, units)
            # So few stretches can agree by chance, so the error is at least the model's own.
            least_error = np.sqrt(hessian @ trend**2) / len(trend)
            t.append(abs(mean) / (max(error, least_error) + 1e-12))
    freedom = max(len(np.unique(units)) - 1, 1)
    return min(2 * len(t) * float(stdtr(freedom, -max(t))), 1.0) if t else 1.0


def latest_gain(
    problem: Problem, yardstick: Yardstick, *, before: Floats, after: Floats
) -> Estimate:
    """The gain on the last fold, whose model has learnt from the most recent rows."""
    saved = (yardstick.losses(before) - yardstick.losses(after)) / yardstick.prior_loss
    latest = np.isin(yardstick.tested, problem.folds[-1].test)
    return Estimate(*mean_with_error(saved[latest], yardstick.units[latest]))
