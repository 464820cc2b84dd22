"""Exact SHAP values of rows with unknown values, by the formulas in `forest/tree_shap.py`.

An unknown value causes no surprise at any split. It therefore gets no credit, and the others add
up to the prediction that averages over it.
"""

from typing import Any

import numpy as np

from flockstep.release.encoding import Floats
from flockstep.release.trees import Columns, Flags, Split, Trees

ROWS_AT_ONCE = 4_000

# For each column that the path has split on: z, and the rows whose own value took the path.
Path = dict[int, tuple[float, Flags]]


def shap_values(trees: Trees, matrix: Floats) -> Floats:
    """(outputs, columns, rows): each value's contribution to the raw score."""
    points, weights = np.polynomial.legendre.leggauss(max(map(_depth, trees.roots)) // 2 + 1)
    t, weights = (points[:, None] + 1) / 2, weights[:, None] / 2

    def expected(node: Split | float, arriving: Any, path: Path, columns: Columns, phi: Any) -> Any:
        """U, (points, rows). The credit for each split on the way is added to `phi`."""
        if not isinstance(node, Split):
            return node
        j, r, left = node.column, node.left_share, columns.go_left(node)
        z, on_path = path.get(j, (1.0, columns.known[j]))
        f, surprise = t + (1 - t) * z, (left - r) * on_path
        share = r + surprise * (t / f)
        to_left = arriving * share
        sides = (node.left, to_left, r, left), (node.right, arriving - to_left, 1 - r, ~left)
        u_left, u_right = (
            expected(child, weight, path | {j: (z * seen, on_path & went)}, columns, phi)
            for child, weight, seen, went in sides
        )
        gap = u_left - u_right
        phi[j] += surprise * (weights * z / f**2 * arriving * gap).sum(axis=0)
        return u_right + share * gap

    values = np.zeros((trees.n_outputs, *matrix.T.shape))
    for start in range(0, len(matrix), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        columns = Columns(matrix[rows])
        for number, root in enumerate(trees.roots):
            expected(root, 1.0, {}, columns, values[number % trees.n_outputs, :, rows])
    return values


def _depth(node: Split | float) -> int:
    return 1 + max(_depth(node.left), _depth(node.right)) if isinstance(node, Split) else 0
