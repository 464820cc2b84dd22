"""Cut columns into bins by rank. MI, twins and the small booster all read these."""

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.compiling import kernel
from flockstep.model.design import Column, Floats
from flockstep.model.forest.codes import count_cuts_below
from flockstep.stats.binning import Binned
from flockstep.tables.problem import Problem, out_of_fold
from flockstep.tables.schema import Task


def bin_count(n_rows: int) -> int:
    return int(min(max(2 * n_rows ** (1 / 3), 8), 128))


def bin_numbers(values: Floats, n_bins: int | None = None) -> Binned:
    """Bins of about equal counts. A value that would fill a bin alone gets one to itself."""
    values = np.ascontiguousarray(values, dtype=np.float64)
    cuts = _cuts(np.sort(values), n_bins or bin_count(len(values)))
    codes = np.empty(len(values), np.uint16)
    count_cuts_below(values, cuts, 0.0, codes)
    return Binned(codes, len(cuts) + 1, categorical=False)


def bin_categories(values: NDArray[np.float64] | NDArray[np.int64]) -> Binned:
    """`values` are codes from 0. NaN is missing, and so is a negative code, as in LightGBM."""
    missing = int(np.fmax.reduce(values, initial=0)) + 1
    codes = np.where(values >= 0, values, missing).astype(np.uint16)
    return Binned(codes, missing, categorical=True)


def bin_column(problem: Problem, column: Column) -> Binned:
    values = out_of_fold(problem, column.versions)
    return bin_categories(values) if column.categorical else bin_numbers(values)


def bin_target(problem: Problem) -> Binned:
    return bin_numbers(problem.y) if problem.task is Task.NUMERIC else bin_categories(problem.y)


def combine(columns: list[Binned], *, at_most: int) -> Binned | None:
    """A category for each combination of bins that occurs, or None if there are too many."""
    cells = np.zeros(len(columns[0].codes), np.int64)
    for column in columns:
        cells = cells * column.size + column.codes
        used = np.bincount(cells) > 0
        if used.sum() > at_most:
            return None
        cells = (np.cumsum(used) - 1)[cells]
    return bin_categories(cells)


@kernel
def _cuts(ascending: Floats, n_bins: int) -> Floats:
    """The largest value of each bin but the last. NaN sorts to the end and is left out."""
    n = len(ascending)
    while n and np.isnan(ascending[n - 1]):
        n -= 1
    run_ends = np.empty(n + 1, np.int64)  # of the runs of equal values
    run_ends[0], n_runs = 0, 0
    for row in range(1, n + 1):
        run_ends[n_runs + 1] = row
        n_runs += row == n or ascending[row] != ascending[row - 1]
    # A very common value counts as one bin's worth of rows, which leaves bins for the others.
    heavy, mass = n / n_bins, 0.0
    for run in range(n_runs):
        mass += min(run_ends[run + 1] - run_ends[run], heavy)
    step = 0.0 if n_runs <= n_bins else max(mass / n_bins, heavy / 4)
    cuts = np.empty(n_runs)
    n_cuts, filled = 0, 0.0
    for run in range(n_runs - 1):
        size, next_size = run_ends[run + 1] - run_ends[run], run_ends[run + 2] - run_ends[run + 1]
        filled += size
        if filled + next_size / 2 > step or max(size, next_size) >= heavy:
            cuts[n_cuts] = ascending[run_ends[run]]
            n_cuts, filled = n_cuts + 1, 0.0
    return cuts[:n_cuts]
