"""Effects shrunk towards zero by as much as the data call for: empirical Bayes."""

import numpy as np

from flockstep.model.design import Floats

PRIOR_SIZES = np.geomspace(0.5, 1e6, 22)  # in units of the best-measured effect's noise


def shrink(slopes: Floats, curvatures: Floats) -> tuple[float, Floats]:
    """The log Bayes factor for there being any effect, and the effects' posterior means.

    Both arrays have an entry for each of several independent effects, in two dimensions. All
    effects share one normal prior, whose size is the one that makes the slopes likeliest.
    """
    priors = PRIOR_SIZES[:, None, None] / (curvatures.max() + 1e-9)
    variances = priors / (1 + priors * curvatures)
    evidence = (slopes**2 * variances - np.log1p(priors * curvatures)).sum(axis=(1, 2)) / 2
    size = evidence.argmax()
    return float(evidence[size]), slopes * variances[size]
