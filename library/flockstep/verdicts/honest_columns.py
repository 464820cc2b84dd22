"""Tell a very strong but legitimate ("honest") column from a noisy copy of the target.

The test is a partial correlation given the target. Among rows with the same target, a copy varies
only by its noise, which is independent of the other features. An honest column is still related.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Floats
from flockstep.stats.binning import Binned, bin_values
from flockstep.tables.schema import Task
from flockstep.verdicts.accepted import Member, Profile
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.strength import correlation

MIN_PARTIAL = 0.2
PARTIAL_Z = 3.5
STRONG_PARTIAL = 0.4  # more than a second, noisy measurement of the target would show
MIN_ROWS = 30


@dataclass(frozen=True)
class Others:
    """The features that a suspected leak is compared with."""

    members: Sequence[Member]
    scores: Callable[[], Floats]  # their model's, raw, on the layout's rows. It may take a fit


def behaves_honestly(
    layout: Layout,
    binned: Binned,
    others: Others,
    *,
    leads_the_model: bool,
    is_trusted: Callable[[Profile], bool],
) -> bool:
    partial = _partial_with_model(layout, binned, others.scores())
    separate_cause = partial < 0  # for a given target, more of it means less of the other causes
    shared_cause = partial > (STRONG_PARTIAL if leads_the_model else 0)
    columns = (profile for member in others.members for profile in member.profiles)
    related = (other for other in columns if _move_together(layout, binned, other.binned))
    return separate_cause or shared_cause or any(map(is_trusted, related))


def _partial_with_model(layout: Layout, binned: Binned, scores: Floats) -> float:
    """Positive if the column and the model point the same way."""
    known = binned.codes < binned.n_bins
    targets = layout.targets[known]
    if binned.categorical:
        views = [binned.means(target)[binned.codes][known] for target in layout.targets.T]
    else:
        views = [binned.codes[known].astype(np.float64)] * targets.shape[1]
    agreement = [correlation(view, target) for view, target in zip(views, targets.T, strict=True)]
    output = int(np.abs(agreement).argmax())
    partial = _partial(layout, known, views[output], scores[known, output])
    return partial * float(np.sign(agreement[output]))


def _move_together(layout: Layout, ours: Binned, theirs: Binned) -> bool:
    """Whether two columns are closely related within classes, as two measures of one item are.

    A confident classifier's scores barely vary within a class, so columns are compared instead.
    That is unsafe for a numeric target: a tax on the price is a leak, yet among rows of one price
    it correlates with whatever sets the tax rate.
    """
    if layout.problem.task is Task.NUMERIC or ours.categorical or theirs.categorical:
        return False
    known = (ours.codes < ours.n_bins) & (theirs.codes < theirs.n_bins)
    ranks = (binned.codes[known].astype(np.float64) for binned in (ours, theirs))
    return abs(_partial(layout, known, *ranks)) > STRONG_PARTIAL


def _partial(layout: Layout, known: NDArray[np.bool_], ours: Floats, theirs: Floats) -> float:
    """Partial rank correlation given the target, on the `known` rows; 0 unless significant."""
    if len(ours) < MIN_ROWS:
        return 0.0
    classes = layout.problem.task is not Task.NUMERIC
    alike = bin_values(layout.y[known].astype(np.float64), categorical=classes)

    def within(values: Floats) -> Floats:
        ranks: Floats = bin_values(values, categorical=False).codes.astype(np.float64)
        return np.asarray(ranks - alike.means(ranks)[alike.codes])

    partial = correlation(within(ours), within(theirs))
    n_units = len(np.unique(layout.units[known]))
    return partial if abs(partial) > max(MIN_PARTIAL, PARTIAL_Z / np.sqrt(n_units)) else 0.0
