"""Exact path-dependent SHAP values.

A Shapley value is the integral, over t from 0 to 1, of how much the expected prediction moves
with a column's own chance of being known, when every column is known with chance t. At a given
t the tree is a soft one, in which a split on column j sends this share of its weight left:

    share = r + s * t / F        F = t + (1 - t) * z

    r   the share of the split's training rows that went left
    z   the product of such shares along the path's earlier splits on j (1 if there are none)
    s   the surprise: 1 - r if the row goes left, -r if it goes right, and 0 if it left the path
        at an earlier split on j

With U the expected value under a node and P the weight that arrives at it, the split adds

    s * z / F**2 * P * (U_left - U_right)

to column j's integrand. A column's integrand is a polynomial in t of degree below d, the most
different columns on any of the tree's paths, so ceil(d / 2) Gauss-Legendre points are exact.

Rows with the same surprises get the same values, so one example of each pattern is computed.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from flockstep.compute.compiling import kernel
from flockstep.model.forest.arrays import MAX_LEAVES, Floats, Forest, Ints, Masks
from flockstep.model.forest.codes import Codes
from flockstep.model.forest.patterns import MAX_ROWS, find_patterns

BLOCK = 128  # rows are the innermost loop, in blocks of a fixed size that the compiler vectorises


@dataclass(frozen=True)
class Quadrature:
    """The parts of the formulas that don't depend on the row."""

    n_points: Ints  # (trees,)
    left_share: Floats  # (splits,): r
    pull: Floats  # (points, splits): t / F
    credit: Floats  # (points, splits): the point's weight * z / F**2


def prepare(forest: Forest) -> Quadrature:
    rows = forest.rows_seen.sum(axis=1)
    z, columns = np.ones(len(rows)), np.zeros(len(rows), np.int64)
    steps, splits = [], np.flatnonzero(forest.parent >= 0)
    below = splits
    while len(splits):  # all splits climb towards their roots in step
        above = forest.parent[below]
        same = forest.slot[above] == forest.slot[splits]
        z[splits[same]] *= rows[below[same]] / rows[above[same]]
        steps.append((splits, above))
        climbing = forest.parent[above] >= 0
        splits, below = splits[climbing], above[climbing]
    columns += (first_on_column := z == 1)
    for splits, above in steps:
        columns[splits] += first_on_column[above]
    n_points = np.zeros(len(forest.first_split) - 1, np.int64)
    tree = np.repeat(np.arange(len(n_points)), np.diff(forest.first_split))
    np.maximum.at(n_points, tree, (columns + 1) // 2)
    t, weight = _gauss_legendre(int(n_points.max())).take(n_points[tree], axis=2)
    f = t + (1 - t) * z
    return Quadrature(n_points, forest.rows_seen[:, 0] / rows, t / f, weight * z / f**2)


def shap_values(forest: Forest, quadrature: Quadrature, codes: Codes) -> Floats:
    """(columns, rows) of codes -> (outputs, columns, rows) of contributions to the raw score."""
    values = np.zeros((forest.n_outputs, *codes.shape))
    n_blocks = min(codes.shape[1], MAX_ROWS) // BLOCK + 1
    phi = _blocks(MAX_LEAVES * n_blocks).reshape(MAX_LEAVES, -1)
    for start in range(0, codes.shape[1], MAX_ROWS):
        _add_shap_values(
            forest.first_split,
            forest.first_leaf,
            forest.first_slot,
            forest.children,
            forest.slot,
            forest.leaves_under,
            forest.leaf_value,
            forest.slot_column,
            forest.slot_start.astype(np.uint64),
            forest.reach,
            quadrature.n_points,
            quadrature.left_share,
            quadrature.pull,
            quadrature.credit,
            np.ascontiguousarray(codes[:, start : start + MAX_ROWS]),
            start,
            values,
            phi,
            _blocks(MAX_LEAVES).view(np.uint64),
            _blocks(MAX_LEAVES),
            _blocks(MAX_LEAVES),
            np.arange(MAX_LEAVES),
        )
    return values


@cache
def _gauss_legendre(most: int) -> Floats:
    """(2, most, most + 1): the points and weights on [0, 1] of each rule of up to `most` points."""
    rules = np.zeros((2, most, most + 1))
    for count in range(1, most + 1):
        points, weights = np.polynomial.legendre.leggauss(count)
        rules[:, :count, count] = (points + 1) / 2, weights / 2
    return rules


def _blocks(count: int) -> Floats:
    """Scratch of shape (count, BLOCK) that starts on a cache line, so no vector straddles two."""
    spare = np.empty(count * BLOCK + 8)
    skip = 8 - spare.ctypes.data % 64 // 8
    return spare[skip : skip + count * BLOCK].reshape(count, BLOCK)


@kernel
def _add_shap_values(
    first_split: Ints,
    first_leaf: Ints,
    first_slot: Ints,
    children: Ints,
    slot: Ints,
    leaves_under: Masks,
    leaf_value: Floats,
    slot_column: Ints,
    slot_start: Masks,
    reach: Masks,
    n_points: Ints,
    left_share: Floats,
    pull: Floats,
    credit: Floats,
    codes: Codes,
    offset: int,
    values: Floats,
    phi: Floats,
    reachable: Masks,
    surprise: Floats,
    at: Floats,
    nodes: Ints,
) -> None:
    """Add to `values`, from row `offset` on. The arrays after `values` are scratch.

    `phi` is (the tree's slots, patterns). `at[node]` holds P going down, and U coming up.
    """
    n_rows = codes.shape[1]
    pattern, example = np.empty(n_rows, np.uint16), np.zeros(n_rows + BLOCK, np.uint16)
    # Were `node` a plain counter, LLVM would test for overlap once over all nodes, find some,
    # and run the row loops unvectorised. Read from `nodes`, it is tested node by node.
    for tree in range(len(first_split) - 1):
        first, output = first_split[tree], tree % len(values)
        n_splits = first_split[tree + 1] - first
        columns = slot_column[first_slot[tree] : first_slot[tree + 1]]
        tables = slot_start[first_slot[tree] : first_slot[tree + 1] + 1]
        n_patterns = find_patterns(columns, tables, reach, codes, pattern, example)
        for block in range((n_patterns + BLOCK - 1) // BLOCK):
            start = block * BLOCK
            for k in range(len(columns)):
                column, table = columns[k], tables[k]
                for row in range(BLOCK):
                    reachable[k, row] = reach[table + codes[column, example[start + row]]]
                for row in range(BLOCK):
                    phi[k, start + row] = 0.0
            for node in range(n_splits):
                k, r = slot[first + node] - first_slot[tree], left_share[first + node]
                on_left, on_right = leaves_under[first + node, 0], leaves_under[first + node, 1]
                for row in range(BLOCK):
                    otherwise = -r if reachable[k, row] & on_right else 0.0
                    surprise[node, row] = 1 - r if reachable[k, row] & on_left else otherwise
            leaves = first_leaf[tree] - n_splits  # a leaf's value is leaf_value[leaves + its node]
            for point in range(n_points[tree]):
                for row in range(BLOCK):
                    at[0, row] = 1.0
                for step in range(n_splits):  # P, from the root down
                    node = nodes[step]
                    left, right = children[first + node, 0], children[first + node, 1]
                    r, t_by_f = left_share[first + node], pull[point, first + node]
                    if left < n_splits:
                        for row in range(BLOCK):
                            at[left, row] = at[node, row] * (r + surprise[node, row] * t_by_f)
                    if right < n_splits:
                        for row in range(BLOCK):
                            at[right, row] = at[node, row] * (1 - r - surprise[node, row] * t_by_f)
                for step in range(n_splits - 1, -1, -1):  # U and the credit, from the leaves up
                    node = nodes[step]
                    left, right = children[first + node, 0], children[first + node, 1]
                    r, t_by_f = left_share[first + node], pull[point, first + node]
                    k, scale = slot[first + node] - first_slot[tree], credit[point, first + node]
                    left_leaf = leaf_value[leaves + max(left, n_splits)]
                    right_leaf = leaf_value[leaves + max(right, n_splits)]
                    for row in range(BLOCK):
                        u_left = at[left, row] if left < n_splits else left_leaf
                        u_right = at[right, row] if right < n_splits else right_leaf
                        s, gap = surprise[node, row], u_left - u_right
                        phi[k, start + row] += s * scale * at[node, row] * gap
                        at[node, row] = u_right + (r + s * t_by_f) * gap
        for k in range(len(columns)):
            totals = values[output, columns[k], offset : offset + n_rows]
            for row in range(n_rows):
                totals[row] += phi[k, pattern[row]]
