"""A very small gradient booster over binned columns, for when hundreds of fits are needed.

A whole fit is faster than LightGBM's set-up and prediction. It also stops at once when there is
nothing to learn, which is the usual case.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.compiling import kernel
from flockstep.model.forest.codes import Floats, Ints
from flockstep.stats.binning import Binned

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

MAX_TRAINING_ROWS = 8000
MAX_ROUNDS = 40
DEPTH = 4
STEP = 0.5
SHORTLIST = 8  # the columns that a tree may use: those that split its root best
MIN_LEAF_ROWS = 5
LONGLIST = 32  # the columns that later trees choose among: those that split the first root best
EVIDENCE = 8.0  # a split must save this many times the residual variance
N_BINS = 256


class CrossFitter:
    """Predicts each half of the rows from a fit to the other half. A unit is never divided.

    Pass `independent_units`. If neighbouring days fell in different halves, any column that drifts
    would reveal the date, and so appear to predict everything else that drifts.
    """

    def __init__(self, columns: Sequence[Binned], units: NDArray[np.intp]) -> None:
        rng = np.random.default_rng(0)
        side = (rng.permutation(units.max() + 1) % 2)[units]
        self.halves = [rng.permutation(np.flatnonzero(side == half)) for half in (0, 1)]
        self.ordered = np.array([column.ordered for column in columns])
        self.sizes = np.array([min(column.size, N_BINS) for column in columns])
        self.bins = [
            np.stack([_as_bytes(column, half) for column in columns]) for half in self.halves
        ]

    def predict(
        self, target: Floats, *, without: Sequence[int] = (), negligible: float = 0.0
    ) -> Floats:
        """Rows where `target` is NaN are not learned from. Without a split, predictions are 0.

        No split is made to save less mean squared error than `negligible`.
        """
        predicted = np.zeros(len(target))
        for half, other in ((0, 1), (1, 0)):
            known = np.flatnonzero(np.isfinite(target[self.halves[other]]))[:MAX_TRAINING_ROWS]
            if len(known):
                bins = self.bins[other]
                if known[-1] >= len(known):  # else they are the first rows already
                    bins = bins.take(known, axis=1)
                predicted[self.halves[half]] = _boost(
                    bins,
                    target[self.halves[other][known]],
                    self.bins[half],
                    np.delete(np.arange(len(self.sizes)), without),
                    self.sizes,
                    self.ordered,
                    negligible,
                )
        return predicted


def _as_bytes(column: Binned, rows: NDArray[np.intp]) -> Bytes:
    """Numbers keep their order in fewer bins; the rarest categories share one."""
    codes: NDArray[np.uint16] = column.codes[rows]
    if column.ordered and column.size > N_BINS:
        return (codes * (N_BINS / column.size)).astype(np.uint8)
    return np.minimum(codes, N_BINS - 1).astype(np.uint8)


@kernel
def _boost(
    bins: Bytes,
    residual: Floats,
    test_bins: Bytes,
    allowed: Ints,
    sizes: Ints,
    ordered: Flags,
    negligible: float,
) -> Floats:
    """Fit trees to `residual`, which goes with the first rows of `bins`, and predict the test."""
    n, width = len(residual), 2**DEPTH
    predicted = np.zeros(test_bins.shape[1])
    node, test_node = np.empty(n, np.uint8), np.empty(len(predicted), np.uint8)
    sums = np.empty((width, N_BINS, 2))
    goes_right, trial = np.empty((width, N_BINS), np.uint8), np.empty(N_BINS, np.uint8)
    split_column, saving = np.empty(width, np.uint64), np.empty(width)
    merit = np.empty(len(allowed))
    luck = 2 * np.log(max(len(allowed), 1))  # the best useless column's gain
    for number in range(MAX_ROUNDS if len(allowed) else 0):
        variance = 0.0
        for value in residual:
            variance += value * value / n
        if variance <= negligible:
            break
        least = max(EVIDENCE * variance, negligible * n)
        node.fill(0)
        test_node.fill(0)
        for k, column in enumerate(allowed):
            _tally(bins[column], residual, node, 1, sizes[column], sums)
            merit[k] = _split(sums[0], sizes[column], ordered[column], variance, trial)
        best = _bring_forward(allowed, merit, SHORTLIST if number else LONGLIST)
        if best <= max(least, (EVIDENCE + luck) * variance if number == 0 else 0.0):
            break
        allowed = allowed[:LONGLIST]
        for level in range(DEPTH):
            saving.fill(least / 2)
            goes_right.fill(0)
            split_column.fill(0)
            for column in allowed[: SHORTLIST if level else 1]:
                _tally(bins[column], residual, node, 1 << level, sizes[column], sums)
                for k in range(1 << level):
                    saved = _split(sums[k], sizes[column], ordered[column], variance, trial)
                    if saved > saving[k]:
                        saving[k], split_column[k] = saved, column
                        for code in range(sizes[column]):
                            goes_right[k, code] = trial[code]
            _descend(bins, split_column, goes_right, node)
            _descend(test_bins, split_column, goes_right, test_node)
        total, count = np.zeros(width), np.zeros(width)
        for row in range(n):
            total[node[row]] += residual[row]
            count[node[row]] += 1
        for leaf in range(width):
            total[leaf] *= STEP / (count[leaf] + 1)
        for row in range(n):
            residual[row] -= total[node[row]]
        for row in range(len(predicted)):
            predicted[row] += total[test_node[row]]
    return predicted


@kernel
def _bring_forward(columns: Ints, merit: Floats, count: int) -> float:
    """Put the best few first, in order, and return the highest merit."""
    for place in range(min(count, len(columns))):
        for k in range(place + 1, len(columns)):
            if merit[k] > merit[place]:
                merit[k], merit[place] = merit[place], merit[k]
                columns[k], columns[place] = columns[place], columns[k]
    return float(merit[0])


@kernel
def _tally(
    codes: Bytes, residual: Floats, node: Bytes, n_nodes: int, size: int, sums: Floats
) -> None:
    """The sum and the count of the residuals in each (node, bin)."""
    for k in range(n_nodes):
        for code in range(size):
            sums[k, code, 0] = sums[k, code, 1] = 0.0
    for row in range(len(residual)):
        sums[node[row], codes[row], 0] += residual[row]
        sums[node[row], codes[row], 1] += 1.0


@kernel
def _split(sums: Floats, size: int, ordered: bool, variance: float, goes_right: Bytes) -> float:
    """The squared error that one node's best split saves. The split is left in `goes_right`."""
    total, count = 0.0, 0.0
    for code in range(size):
        total, count = total + sums[code, 0], count + sums[code, 1]
    if count < 2 * MIN_LEAF_ROWS:
        return 0.0
    mean = total / count
    best, last_left, excess, n_left, choices = 0.0, size, 0.0, 0.0, 0
    for code in range(size):
        deviation = sums[code, 0] - mean * sums[code, 1]
        goes_right[code] = deviation > 0  # categories go by their mean
        if sums[code, 1] and (ordered or deviation <= 0):
            excess, n_left = excess + deviation, n_left + sums[code, 1]
        choices += sums[code, 1] > 0
        if (ordered or code == size - 1) and min(n_left, count - n_left) >= MIN_LEAF_ROWS:
            saved = excess * excess * count / (n_left * (count - n_left))
            if saved > best:
                best, last_left = saved, code
    if not ordered:
        return best - 0.75 * choices * variance  # minus the part due to overfitting
    for code in range(size):
        goes_right[code] = code > last_left
    return best


@kernel
def _descend(bins: Bytes, split_column: NDArray[np.uint64], goes_right: Bytes, node: Bytes) -> None:
    for row in range(len(node)):
        k = node[row]
        node[row] = 2 * k + goes_right[k, bins[split_column[k], row]]
