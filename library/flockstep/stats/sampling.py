"""Choose rows at random, and the same ones each time."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]  # positions among the development rows


def sample_rows(n_rows: int, most: int) -> Rows:
    """Ascending; all of them if there are few."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))
