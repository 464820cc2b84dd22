"""How much of the target a feature explains by itself: R², with classes counted as 0 and 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Floats
from flockstep.stats.binning import Binned
from flockstep.tables.schema import Task
from flockstep.verdicts.accepted import Profile
from flockstep.verdicts.layout import Layout

MIN_KNOWN_ROWS = 50
JOINT_SAMPLE = 5000
MIN_CLASS_ROWS = 100  # an honest measurement often sets a small class apart
MIN_FILLED_ROWS = 20


def explained(targets: Floats, errors: Floats) -> float:
    total = float(((targets - targets.mean(axis=0)) ** 2).sum())
    return 1 - float((errors**2).sum()) / total if total else 0.0


def strength(layout: Layout, profile: Profile) -> float:
    """Out of fold, by the better of bin means and a line; on all rows, or on those with a value."""
    binned = profile.binned
    errors = layout.targets - _table_predictions(layout, binned)
    found = [explained(layout.targets, errors)]
    known = binned.codes < binned.n_bins
    if known.all() or np.count_nonzero(known) >= MIN_KNOWN_ROWS:
        if not known.all():
            found.append(explained(layout.targets[known], errors[known]))
        if not binned.categorical:  # classes too may have an order, as ratings do
            for values in (layout.out_of_fold(profile.column), binned.codes):
                found.append(correlation(values[known], layout.y[known]) ** 2)
    return max(found)


def joint_strength(layout: Layout, profiles: Sequence[Profile]) -> float:
    """Adjusted R² of a linear model on all the numeric columns; 0 if they are too many to tell."""
    rows = slice(None, None, max(len(layout.rows) // JOINT_SAMPLE, 1))
    targets = layout.targets[rows]
    numeric = [p for p in profiles if not p.binned.categorical]
    if not 2 <= len(numeric) <= len(targets) // 10:
        return 0.0
    matrix = np.nan_to_num([layout.out_of_fold(p.column)[rows] for p in numeric]).T
    matrix = np.column_stack([np.ones(len(matrix)), *map(_unit_length, matrix.T)])
    errors = targets - matrix @ np.linalg.lstsq(matrix, targets)[0]
    freedom = (len(targets) - 1) / (len(targets) - len(numeric) - 1)
    return 1 - (1 - explained(targets, errors)) * freedom


def class_strength(layout: Layout, binned: Binned) -> float:
    """The best R² for one class against all the others. Very small classes don't count.

    It is measured twice: from the column's bins, and from whether it is filled in (neither missing
    nor at its commonest value). The second is the surer sign of a leak, so it needs fewer rows.
    """
    if layout.problem.task is Task.NUMERIC:
        return 0.0
    blank, missing = binned.codes == binned.counts[:-1].argmax(), binned.codes == binned.n_bins
    filled_in = Binned((blank + 2 * missing).astype(np.uint8), 2, categorical=True)
    best = 0.0
    for reading, least_rows in ((binned, MIN_CLASS_ROWS), (filled_in, MIN_FILLED_ROWS)):
        errors = layout.targets - _table_predictions(layout, reading)
        for members, missed in zip(layout.targets.T, errors.T, strict=True):
            if least_rows <= members.sum() <= len(members) - least_rows:
                best = max(best, explained(members, missed))
    return best


def correlation(a: NDArray[np.number], b: NDArray[np.number]) -> float:
    return float(_unit_length(a) @ _unit_length(b))


def _unit_length(values: NDArray[np.number]) -> Floats:
    scaled = values / (float(np.abs(values).max()) or 1.0)  # or the squares could overflow
    centred: Floats = scaled - scaled.mean()
    return centred / (np.linalg.norm(centred) or 1.0)


def _table_predictions(layout: Layout, binned: Binned) -> Floats:
    """The target's mean in each row's bin, over the blocks that the row is not in."""
    shape = (len(layout.blocks), binned.n_bins + 1)
    cells = layout.block_of_row * shape[1] + binned.codes
    size = shape[0] * shape[1]
    counts = np.bincount(cells, minlength=size).reshape(shape)
    elsewhere = counts.sum(axis=0) - counts
    means = []
    for target in layout.targets.T:
        sums = np.bincount(cells, target, size).reshape(shape)
        table = np.full(shape, target.mean())
        np.divide(sums.sum(axis=0) - sums, elsewhere, out=table, where=elsewhere > 0)
        means.append(table.ravel())
    return np.asarray(np.take(np.transpose(means), cells, axis=0))
