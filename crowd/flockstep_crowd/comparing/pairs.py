"""Drawing balanced pairs: all classes come up equally often, as do the items of a class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


def make_pools(y: NDArray[Any], rows: Rows, focus: Sequence[int], *, numeric: bool) -> list[Rows]:
    """Groups of rows whose targets differ: the classes, or a low and a high third.

    `y` is indexed by row. `focus` limits a round to some rows. If those all have one target
    value, they are paired with the rows that have any other.
    """
    chosen = rows[np.isin(rows, focus)] if len(focus) else rows
    if len(np.unique(y[chosen])) == 1:
        others = rows[y[rows] != y[chosen[0]]]
        return [pool for pool in (chosen, others) if len(pool)]
    if not numeric or not len(chosen):
        return [chosen[y[chosen] == code] for code in np.unique(y[chosen])]
    values = y[chosen]
    low, high = np.quantile(values, [1 / 3, 2 / 3])
    if low < high:
        return [chosen[values <= low], chosen[values >= high]]
    return [chosen[values == low], chosen[values != low]]  # most rows share one value


def nth_pair(pools: Sequence[Rows], n: int) -> tuple[int, int]:
    """A round's nth pair of rows, from two pools or more. The caller shuffles the sides."""
    lap, first = divmod(n, len(pools))
    second = (first + 1 + lap % (len(pools) - 1)) % len(pools)
    return _nth_row(pools[first], 2 * lap), _nth_row(pools[second], 2 * lap + 1)


def _nth_row(pool: Rows, n: int) -> int:
    passes, position = divmod(n, len(pool))
    shift = int(np.random.default_rng([passes, int(pool[0])]).integers(len(pool))) if passes else 0
    return int(pool[(position + shift) % len(pool)])  # shifted, or the same pairs would recur
