"""Individual conditional expectation: each row's raw score as some columns walk along a grid.

In each tree, `others` is the set of leaves that a row can reach by the columns that stay. At a
grid point its leaf is the one bit of `others & allowed[point]`. A tree tells few grid points
apart, so the kernel records only the steps from one point to the next, and sums them at the end.
"""

from collections.abc import Sequence

import numpy as np

from flockstep.compute.compiling import kernel, trailing_zeros
from flockstep.model.forest.arrays import Floats, Forest, Ints, Masks
from flockstep.model.forest.codes import Codes

BLOCK = 512


def ice_curves(forest: Forest, codes: Codes, columns: Sequence[int], points: Codes) -> Floats:
    """(outputs, points, rows) of raw scores, where `columns` take their codes from `points`.

    `codes` is (all columns, rows), and `points` is (all columns, points).
    """
    n_points = points.shape[1]
    moves = np.isin(forest.slot_column, columns)
    tree = np.repeat(np.arange(len(forest.first_slot) - 1), np.diff(forest.first_slot))
    point_codes = points[forest.slot_column[moves]]
    allowed = np.full((len(forest.first_slot) - 1, n_points), ~np.uint64(0))
    reached = forest.reach[forest.slot_start[:-1][moves, None] + point_codes]
    np.bitwise_and.at(allowed, tree[moves], reached)
    curves = np.zeros((forest.n_outputs, n_points, codes.shape[1]))
    _add_curves(
        np.searchsorted(tree[~moves], np.arange(len(allowed) + 1)),
        forest.slot_column[~moves],
        forest.slot_start[:-1][~moves].astype(np.uint64),
        *(forest.reach, forest.first_leaf.astype(np.uint64), forest.leaf_value),
        *(allowed, codes, curves),
    )
    return curves


@kernel
def _add_curves(
    first_slot: Ints,
    slot_column: Ints,
    slot_start: Masks,
    reach: Masks,
    first_leaf: Masks,
    leaf_value: Floats,
    allowed: Masks,
    codes: Codes,
    curves: Floats,
) -> None:
    """The slots are those of the columns that stay."""
    n_outputs, n_points, n_rows = curves.shape
    others, before = np.empty(BLOCK, np.uint64), np.empty(BLOCK)
    for start in range(0, n_rows, BLOCK):
        size, offset = min(BLOCK, n_rows - start), np.uint64(start)
        for tree in range(len(allowed)):
            others.fill(~np.uint64(0))
            for slot in range(first_slot[tree], first_slot[tree + 1]):
                column, table = slot_column[slot], slot_start[slot]
                for row in range(size):
                    others[row] &= reach[table + codes[column, offset + np.uint64(row)]]
            before.fill(0.0)
            first = first_leaf[tree]
            for point in range(n_points):
                leaves = allowed[tree, point]
                if point and leaves == allowed[tree, point - 1]:
                    continue
                steps = curves[tree % n_outputs, point, start : start + size]
                for row in range(size):
                    leaf = trailing_zeros(others[row] & leaves)
                    value = leaf_value[first + leaf]
                    steps[row] += value - before[row]
                    before[row] = value
        for output in range(n_outputs):
            for point in range(1, n_points):
                for row in range(size):
                    at = offset + np.uint64(row)
                    curves[output, point, at] += curves[output, point - 1, at]
