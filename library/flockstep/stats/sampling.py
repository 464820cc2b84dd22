"""Sample rows with a fixed seed."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]  # positions among the development rows


def sample_rows(n_rows: int, most: int) -> Rows:
    """Up to `most` random positions, in ascending order."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))
