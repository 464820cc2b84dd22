"""Columns that give a numeric target exactly when added to, or multiplied by, another one.

Such a part of the target can look harmless alone: casual riders beside registered ones, or a
price per square foot beside the area.
"""

from collections.abc import Mapping

import numpy as np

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
        self.y = problem.y[self.rows]
        self.others = np.array([columns[name][self.rows] for name in self.names])

    def partner(self, column: Column) -> str | None:
        """The table column that completes the target with this one, if there is one."""
        if column.categorical or not self.names:
            return None
        triple = (self.y, column.versions[-1][self.rows], self.others)
        with np.errstate(all="ignore"):  # a logarithm or a ratio that doesn't exist matches nothing
            exact = _completes(*triple) | _completes(*map(np.log, triple))
        return self.names[exact.argmax()] if exact.any() else None


def _completes(y: Floats, ours: Floats, others: Floats) -> np.ndarray:
    usable = np.isfinite(y) & np.isfinite(ours) & np.isfinite(others)
    n_rows = usable.sum(axis=1)

    def unit_length(values: Floats) -> Floats:
        means = np.where(usable, values, 0).sum(axis=1) / n_rows
        centred: Floats = np.where(usable, values - means[:, None], 0)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        return centred

    y, ours, others = unit_length(y), unit_length(ours), unit_length(others)
    a, b, between = (y * ours).sum(axis=1), (y * others).sum(axis=1), (ours * others).sum(axis=1)
    left = np.abs(1 - (a**2 + b**2 - 2 * a * b * between) / (1 - between**2))
    left_alone = 1 - np.maximum(a**2, b**2)
    exact: np.ndarray = (
        (n_rows >= max(MIN_ROWS, len(usable[0]) // 10))
        & (between**2 < 1 - 1e-6)  # not the column itself
        & (left < UNEXPLAINED)
        & (left_alone > np.maximum(BOTH_NEEDED * left, UNEXPLAINED))
    )
    return exact
