"""Raw scores: a row's leaf is the one that all of its values can reach."""

import numpy as np

from flockstep_explain.compiling import kernel, trailing_zeros
from flockstep_explain.forest.arrays import Floats, Forest, Ints, Masks
from flockstep_explain.forest.codes import Codes

BLOCK = 1024


def raw_scores(forest: Forest, codes: Codes) -> Floats:
    """(columns, rows) of codes -> (rows, outputs)."""
    scores = np.zeros((forest.n_outputs, codes.shape[1]))
    slots = forest.first_slot, forest.slot_column, forest.slot_start.astype(np.uint64)
    first_leaf = forest.first_leaf.astype(np.uint64)
    _add_leaves(*slots, forest.reach, first_leaf, forest.leaf_value, codes, scores)
    return scores.T


@kernel
def _add_leaves(
    first_slot: Ints,
    slot_column: Ints,
    slot_start: Masks,
    reach: Masks,
    first_leaf: Masks,
    leaf_value: Floats,
    codes: Codes,
    scores: Floats,
) -> None:
    n_outputs, n_rows = scores.shape
    leaves = np.empty(BLOCK, np.uint64)
    for start in range(0, n_rows, BLOCK):
        size, offset = min(BLOCK, n_rows - start), np.uint64(start)
        for tree in range(len(first_slot) - 1):
            leaves.fill(~np.uint64(0))
            for slot in range(first_slot[tree], first_slot[tree + 1]):
                column, table = slot_column[slot], slot_start[slot]
                for row in range(size):
                    leaves[row] &= reach[table + codes[column, offset + np.uint64(row)]]
            first, output = first_leaf[tree], tree % n_outputs
            for row in range(size):
                value = leaf_value[first + trailing_zeros(leaves[row])]
                scores[output, offset + np.uint64(row)] += value
