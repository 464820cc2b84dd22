"""Encode values as the small integers that a model can tell apart.

A number's code counts the model's thresholds that lie below it. A category is its own code.
The last code of a column stands for missing, and for categories that no split names.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.compiling import kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Codes = NDArray[np.uint16]

ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as 0


@dataclass(frozen=True)
class Codebook:
    cuts: Floats  # column j's thresholds, ascending, are cuts[first_cut[j]:first_cut[j + 1]]
    first_cut: Ints
    n_categories: Ints  # 0 for a column of numbers

    @property
    def n_codes(self) -> Ints:
        return np.where(self.n_categories, self.n_categories, np.diff(self.first_cut) + 1) + 1

    def encode(self, matrix: Floats) -> Codes:
        """(rows, columns) of values -> (columns, rows) of codes."""
        if matrix.shape[1] != len(self.n_categories):
            raise ValueError(f"Expected {len(self.n_categories)} columns, not {matrix.shape[1]}.")
        columns = np.ascontiguousarray(matrix.T, dtype=np.float64)
        codes = np.zeros(columns.shape, np.uint16)
        for j in np.flatnonzero(self.n_categories + np.diff(self.first_cut)):  # those it splits on
            values = columns[j]
            if size := self.n_categories[j]:
                codes[j] = np.where((values > -1) & (values < size), values, size)
            else:
                cuts = self.cuts[self.first_cut[j] : self.first_cut[j + 1]]
                count_cuts_below(values, cuts, ZERO, codes[j])
        return codes


def build_codebook(
    n_columns: int,
    column: Ints,
    threshold: Floats,
    categorical: NDArray[np.bool_],
    set_size: Ints,
) -> tuple[Codebook, Ints]:
    """From the splits: the codebook, and the last code that each numeric split sends left."""
    n_categories = np.zeros(n_columns, np.int64)
    np.maximum.at(n_categories, column, set_size)
    numeric = ~categorical
    values, rank = np.unique(threshold[numeric], return_inverse=True)
    stride = max(len(values), 1)
    pairs, position = np.unique(column[numeric] * stride + rank, return_inverse=True)
    first_cut = np.searchsorted(pairs, np.arange(n_columns + 1) * stride)
    last_left = np.zeros(len(column), np.int64)
    last_left[numeric] = position - first_cut[column[numeric]]
    return Codebook(values[pairs % stride], first_cut, n_categories), last_left


@kernel
def count_cuts_below(values: Floats, cuts: Floats, zero: float, codes: Codes) -> None:
    """`np.searchsorted`, with a last code for NaN. Sizes up to `zero` are read as 0.

    Rows are the inner loop, so there is no branch to mispredict.
    """
    block = np.empty(256, np.float64)
    below = np.empty(256, np.int64)
    for start in range(0, len(values), 256):
        source, target = values[start : start + 256], codes[start : start + 256]
        for row in range(len(source)):
            block[row] = 0.0 if abs(source[row]) <= zero else source[row]
            below[row] = 0
        for cut in cuts:
            for row in range(256):
                below[row] += cut < block[row]
        for row in range(len(source)):
            target[row] = len(cuts) + 1 if np.isnan(block[row]) else below[row]
