"""Mutual information (MI) with the target, corrected for chance.

For a table of counts c with fixed row and column totals, MI is sum(c log c) / n plus a constant.
If the labels were shuffled, each c would be hypergeometric. So the corrected MI is

    (sum(c log c) - sum(E[c log c])) / n

which is near 0 for noise and for ids, however many bins they have.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.compiling import kernel
from flockstep.measures.bins import (
    bin_categories,
    bin_count,
    bin_numbers,
    bin_target,
    combine,
)
from flockstep.measures.booster import CrossFitter
from flockstep.model.design import Column
from flockstep.model.forest.codes import Codes, Floats, Ints
from flockstep.stats.binning import Binned
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import independent_units, model_target
from flockstep.tables.problem import Problem, out_of_fold
from flockstep.tables.schema import Task

MAX_CELLS = 4096
ROWS_PER_CELL = 8
MAX_GRID_COLUMNS = 4
SWAPS = 8


def mutual_information(x: Binned, y: Binned, units: NDArray[np.intp]) -> Estimate:
    """In nats, and never below 0. The error is that of the mean pointwise MI, over units."""
    cells, table = _count(x.codes, y.codes, x.size, y.size)
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    if np.count_nonzero(rows) < 2 or np.count_nonzero(columns) < 2:
        return Estimate(0.0, 0.0)
    observed, error = _observed(table, rows, columns, cells, units, np.zeros(units.max() + 1))
    expected = _expected(np.sort(rows), np.sort(columns), len(cells))
    return Estimate(max(observed - expected, 0.0) / len(cells), error)


def information_about(x: Binned, target: Binned, problem: Problem) -> Estimate:
    """The MI of a column with the target, for rows that may come in groups or periods.

    If a column is constant within each group, its effective sample size is the number of groups. So
    the mean MI that it gets when the groups' values are permuted is subtracted.
    """
    estimate = mutual_information(x, target, independent_units(problem))
    by_unit = np.zeros(problem.units.max() + 1, np.uint16)
    by_unit[problem.units] = x.codes
    if len(by_unit) == len(x.codes) or not np.array_equal(by_unit[problem.units], x.codes):
        return estimate
    rng = np.random.default_rng(0)
    swapped = (replace(x, codes=rng.permutation(by_unit)[problem.units]) for _ in range(SWAPS))
    luck = np.mean([mutual_information(one, target, problem.units).value for one in swapped])
    return replace(estimate, value=max(estimate.value - float(luck), 0.0))


def chance_level(n_rows: int, target: Binned) -> float:
    """The corrected MI that one random column in a hundred exceeds: 2 n MI is chi-square."""
    levels = int(np.count_nonzero(np.bincount(target.codes)))
    freedom = (bin_count(n_rows) - 1) * max(levels - 1, 1)
    spread = 2 / (9 * freedom)
    quantile = freedom * (1 - spread + 2.33 * spread**0.5) ** 3  # Wilson and Hilferty's formula
    return float(quantile - freedom) / (2 * n_rows)


def as_one_column(bins: list[Binned]) -> Binned | None:
    """A feature's columns as a single one, where that loses nothing: a one-hot block, say."""
    if len(bins) == 1:
        return bins[0]
    most = max(len(bins[0].codes) // ROWS_PER_CELL, len(bins) + 1)
    return combine(bins, at_most=min(most, MAX_CELLS))


def joint_information(problem: Problem, columns: Sequence[Column], bins: list[Binned]) -> Estimate:
    """The MI of columns that have too many combinations to count.

    Any summary of the columns gives a lower bound, so take the better of two: a coarse grid, which
    finds any pattern in a few columns, and a cross-fitted prediction, which handles many.
    """
    summaries = [_prediction(problem, bins)]
    if len(columns) <= MAX_GRID_COLUMNS:
        per_side = max(2, int((2 * bin_count(len(problem.y))) ** (1 / len(columns))))
        coarse = [
            bin_numbers(out_of_fold(problem, column.versions), per_side)
            if binned.ordered
            else binned
            for column, binned in zip(columns, bins, strict=True)
        ]
        if grid := combine(coarse, at_most=MAX_CELLS):
            summaries.append(grid)
    target = bin_target(problem)
    estimates = [information_about(summary, target, problem) for summary in summaries]
    return max(estimates, key=lambda estimate: estimate.value)


def _prediction(problem: Problem, bins: list[Binned]) -> Binned:
    fitter = CrossFitter(bins, independent_units(problem))
    y = model_target(problem)
    if problem.task is not Task.MULTICLASS:
        return bin_numbers(fitter.predict(y - y.mean()))
    classes = [y == label for label in range(problem.n_classes)]
    rates = np.stack([fitter.predict(is_it - is_it.mean()) + is_it.mean() for is_it in classes])
    sureness = bin_numbers(rates.max(axis=0), 4)
    return bin_categories(rates.argmax(axis=0) * sureness.size + sureness.codes)


@kernel
def _count(x: Codes, y: Codes, x_size: int, y_size: int) -> tuple[NDArray[np.uint32], Ints]:
    """Each row's cell, and the table of counts."""
    cells = np.empty(len(x), np.uint32)
    counts = np.zeros(x_size * y_size, np.int64)
    for row in range(len(x)):
        cells[row] = x[row] * y_size + y[row]
        counts[cells[row]] += 1
    return cells, counts.reshape(x_size, y_size)


@kernel
def _observed(
    table: Ints,
    rows: Ints,
    columns: Ints,
    cells: NDArray[np.uint32],
    units: NDArray[np.intp],
    by_unit: Floats,
) -> tuple[float, float]:
    """sum(c log c), and the standard error of the MI. `by_unit` is scratch, all 0."""
    n = len(cells)
    pointwise = np.zeros(table.size)
    total, mean = 0.0, 0.0
    for i in range(len(rows)):
        for j in range(len(columns)):
            count = table[i, j]
            if count:
                total += count * np.log(count)
                pointwise[i * len(columns) + j] = np.log(count / rows[i] * n / columns[j])
                mean += pointwise[i * len(columns) + j] * count / n
    for row in range(n):
        by_unit[units[row]] += pointwise[cells[row]] - mean
    squares = 0.0
    for deviation in by_unit:
        squares += deviation * deviation
    return total, np.sqrt(squares) / n


@kernel
def _expected(rows: Ints, columns: Ints, n: int) -> float:
    """sum(E[c log c]). The totals come sorted, so that equal ones are worked out once."""
    total, of_row, of_cell = 0.0, 0.0, 0.0
    for i in range(len(rows)):
        if i == 0 or rows[i] != rows[i - 1]:
            of_row = 0.0
            for j in range(len(columns)):
                if j == 0 or columns[j] != columns[j - 1]:
                    of_cell = _expected_in_cell(rows[i], columns[j], n)
                of_row += of_cell
        total += of_row
    return total


@kernel
def _expected_in_cell(a: int, b: int, n: int) -> float:
    """E[c log c] for hypergeometric c, summed outwards from its mode until the terms vanish."""
    mode = (a + 1) * (b + 1) // (n + 2)
    total, mass = mode * np.log(max(mode, 1)), 1.0
    for step in (1, -1):
        c, chance = mode, 1.0
        while chance > 1e-12:
            if step == 1:
                chance *= (a - c) * (b - c) / ((c + 1) * (n - a - b + c + 1))
            else:
                chance *= c * (n - a - b + c) / ((a - c + 1) * (b - c + 1))
            c += step
            total += chance * c * np.log(max(c, 1))
            mass += chance
    return float(total / mass)
