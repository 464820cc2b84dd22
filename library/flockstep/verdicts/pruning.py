"""Whether an accepted feature can be shown to add nothing."""

from flockstep.model.design import Floats
from flockstep.stats.losses import Yardstick
from flockstep.tables.problem import Problem
from flockstep.verdicts.recent import latest_gain
from flockstep.verdicts.thresholds import HARMLESS, NEGLIGIBLE


def adds_nothing(
    problem: Problem, yardstick: Yardstick, *, without: Floats, scores: Floats
) -> bool:
    """Compare the model's out-of-fold `scores` with those of a refit `without` the feature.

    On a small table even a useful feature's gain is within noise. So this is an equivalence test:
    the whole 95% interval of the gain must also be negligible.
    In time order, the gain on the last fold must be within noise too.
    """
    gain = yardstick.compare(before=without, after=scores)
    if (
        problem.ordered
        and latest_gain(problem, yardstick, before=without, after=scores).z > HARMLESS
    ):
        return False
    loss_left = float(yardstick.losses(scores).mean()) / yardstick.prior_loss
    return gain.z <= HARMLESS and gain.high <= NEGLIGIBLE * loss_left
