"""Bin a column into small integer codes, so that a group-by on it is one `bincount`."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.release.encoding import Floats

MAX_BINS = 255
ROWS_PER_BIN = 8


@dataclass(frozen=True)
class Binned:
    """Codes run from 0 in the order of the values; the last, `n_bins`, is for missing."""

    codes: NDArray[Any]  # unsigned, of one or two bytes
    n_bins: int
    categorical: bool

    @property
    def size(self) -> int:
        """How many codes there are, with the one for missing."""
        return self.n_bins + 1

    @property
    def ordered(self) -> bool:
        return not self.categorical

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=self.n_bins + 1)

    def means(self, values: Floats) -> Floats:
        """The mean of `values` in each bin, missing included; 0 for an empty one."""
        return np.bincount(self.codes, values, self.n_bins + 1) / np.maximum(self.counts, 1)

    def coarsened(self, n_bins: int) -> "Binned":
        """With fewer bins: neighbouring bins are merged, or the rarest categories."""
        if self.n_bins <= n_bins:
            return self
        fine = np.arange(self.n_bins)
        joined = np.minimum(fine, n_bins - 1) if self.categorical else fine * n_bins // self.n_bins
        return Binned(
            np.append(joined, n_bins).astype(np.uint8)[self.codes], n_bins, self.categorical
        )

    def normal_scores(self) -> Floats:
        """The standard normal quantile of each bin's middle rank; 0 for missing."""
        counts = self.counts[:-1]
        middles = (np.cumsum(counts) - counts / 2 + 0.5) / (counts.sum() + 1)
        return np.array([*map(NormalDist().inv_cdf, middles.tolist()), 0.0])


def bin_values(values: Floats, *, categorical: bool, limit: int = MAX_BINS) -> Binned:
    known = ~np.isnan(values)
    present = values[known]
    if categorical:  # codes are commonest first, so the rarest share the last bin
        bins = np.minimum(present, limit - 1).astype(np.intp)
    else:
        bins = _rank_bins(present, min(max(len(present) // ROWS_PER_BIN, 8), limit))
    n_bins = int(bins.max(initial=0)) + 1
    codes = np.full(len(values), n_bins, dtype=np.uint8)
    codes[known] = bins
    return Binned(codes, n_bins, categorical)


def _rank_bins(values: Floats, limit: int) -> NDArray[np.intp]:
    """Quantiles that weight rows and distinct values equally, so no value takes many bins."""
    distinct, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= limit:
        return positions
    by_rows = (np.cumsum(counts) - counts / 2) / len(values)
    by_values = (np.arange(len(distinct)) + 0.5) / len(distinct)
    cells = ((by_rows + by_values) / 2 * limit).astype(np.intp)
    return np.cumsum(np.diff(cells, prepend=cells[0]) > 0, dtype=np.intp)[positions]
