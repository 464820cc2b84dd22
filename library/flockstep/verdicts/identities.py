"""Columns that give a numeric target exactly when added to, or multiplied by, another one.

Such a part of the target can look harmless alone: casual riders beside registered ones, or a
price per square foot beside the area.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Column, Floats
from flockstep.tables.problem import Problem

SAMPLE_ROWS = 400
MIN_ROWS = 20
UNEXPLAINED = 5e-4  # room for rounding
BOTH_NEEDED = 50  # either alone must leave this many times more


class Identities:
    """A sample of the numeric columns, given on the development rows; none if y is a class."""

    def __init__(self, problem: Problem, columns: Mapping[str, Floats]) -> None:
        self.names = list(columns)
        self.rows = np.random.default_rng(0).permutation(len(problem.y))[:SAMPLE_ROWS]
        y, table = problem.y[self.rows], np.array([columns[name][self.rows] for name in self.names])
        table = table.reshape(len(self.names), len(y))
        with np.errstate(all="ignore"):  # a logarithm that doesn't exist counts as missing
            self.sums, self.products = (
                _Regressions(y, table),
                _Regressions(np.log(y), np.log(table)),
            )

    def partner(self, column: Column) -> str | None:
        """The table column that completes the target with this one, if there is one."""
        if column.categorical or not self.names:
            return None
        ours = column.versions[-1][self.rows]
        with np.errstate(all="ignore"):
            exact = self.sums.are_exact(ours) | self.products.are_exact(np.log(ours))
        return self.names[exact.argmax()] if exact.any() else None


class _Regressions:
    """Linear regressions of y on two columns: a given one, and each of the table's in turn.

    Each uses the rows where all three are known. The sums are dot products rather than matrix
    products, whose threads would wait for each other thousands of times on a busy machine.
    """

    def __init__(self, y: Floats, table: Floats) -> None:
        self.y, centred = _centred(y), _centred(table)
        self.known = np.isfinite(centred).astype(np.float64)
        self.values = np.where(self.known, centred, 0)
        self.squares = self.values**2

    def are_exact(self, column: Floats) -> NDArray[np.bool_]:
        ours = _centred(column)
        usable = np.isfinite(self.y) & np.isfinite(ours)
        least_rows = max(MIN_ROWS, len(usable) // 10)
        if usable.sum() < least_rows:
            return np.zeros(len(self.known), bool)
        y, x = np.where(usable, self.y, 0), np.where(usable, ours, 0)
        terms = np.stack([usable, y, x, y * y, x * x, x * y])  # z is the table's column
        n, sum_y, sum_x, sum_yy, sum_xx, sum_xy = np.vecdot(self.known[:, None], terms).T
        sum_z, sum_yz, sum_xz = np.vecdot(self.values[:, None], terms[:3]).T
        sum_zz = np.vecdot(self.squares, terms[0])

        def spread(total: Floats, squares: Floats) -> Floats:
            """NaN for a column that is constant but for rounding, which then matches nothing."""
            about_mean = squares - total**2 / n
            return np.sqrt(np.where(about_mean > 1e-9 * squares, about_mean, np.nan))

        of_y, of_x, of_z = spread(sum_y, sum_yy), spread(sum_x, sum_xx), spread(sum_z, sum_zz)
        a = (sum_xy - sum_x * sum_y / n) / (of_x * of_y)  # the three correlations
        b = (sum_yz - sum_y * sum_z / n) / (of_y * of_z)
        between = (sum_xz - sum_x * sum_z / n) / (of_x * of_z)
        left = np.abs(1 - (a**2 + b**2 - 2 * a * b * between) / (1 - between**2))  # 1 - R²
        left_alone = 1 - np.maximum(a**2, b**2)
        exact: NDArray[np.bool_] = (
            (n >= least_rows)
            & (between**2 < 1 - 1e-6)  # not the column itself
            & (left < UNEXPLAINED)
            & (left_alone > np.maximum(BOTH_NEEDED * left, UNEXPLAINED))
        )
        return exact


def _centred(values: Floats) -> Floats:
    """Less the first finite value, so that a large offset costs the sums no precision."""
    first = np.isfinite(values).argmax(axis=-1, keepdims=True)
    return values - np.take_along_axis(values, first, axis=-1)
