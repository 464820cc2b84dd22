"""Read a LightGBM model into flat arrays.

The splits of all trees are numbered in one sequence, parents before their children. A set of a
tree's leaves is a bit mask. Each (tree, column) pair has a *slot*: a table from a value's code
to the leaves that a row with this value could reach, whatever its other columns hold. A row's
leaf is the one bit that is left in the AND of its slots' masks.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.compiling import kernel
from flockstep.model.forest.codes import Codebook, build_codebook
from flockstep.release.trees import (
    CATEGORICAL,
    MISSING_GOES_LEFT,
    NAN_IS_MISSING,
    ZERO_IS_MISSING,
    Fields,
    starts,
)

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Masks = NDArray[np.uint64]

MAX_LEAVES = 64
MAX_CODES = 2**16
MAX_TABLE = 2**25


class PastLimits(Exception):
    """The kernels can't represent this model."""


@dataclass(frozen=True)
class Forest:
    n_outputs: int  # tree t adds to output t % n_outputs
    codebook: Codebook
    # Tree t owns the splits, leaves and slots from first_x[t] up to first_x[t + 1].
    first_split: Ints
    first_leaf: Ints
    first_slot: Ints
    # For each split. A child is numbered within its tree: splits first, then leaves.
    children: Ints  # (splits, 2)
    parent: Ints  # -1 for a root
    slot: Ints
    rows_seen: Floats  # (splits, 2): the training rows that went left and right
    leaves_under: Masks  # (splits, 2)
    # For each leaf.
    leaf_value: Floats
    # For each slot. Its table is reach[slot_start[slot] + code]. One more entry, with no leaves,
    # stands for a value that is unknown.
    slot_column: Ints
    slot_start: Ints
    reach: Masks


def read_forest(text: str) -> Forest:
    """Read LightGBM's text format, or raise PastLimits."""
    fields = Fields(text)
    n_leaves, rule = fields.numbers("num_leaves"), fields.numbers("decision_type")
    if (
        not len(n_leaves)
        or n_leaves.max() > MAX_LEAVES
        or (rule & ZERO_IS_MISSING).any()
        or fields.numbers("is_linear").any()
        or "\naverage_output\n" in text
    ):
        raise PastLimits
    n_columns = int(fields.numbers("max_feature_idx")[0]) + 1
    first_split, first_leaf = starts(n_leaves - 1), starts(n_leaves)
    tree = np.repeat(np.arange(len(n_leaves)), n_leaves - 1)
    column, threshold = fields.numbers("split_feature"), fields.numbers("threshold", float)
    raw_children = np.stack([fields.numbers("left_child"), fields.numbers("right_child")], axis=1)
    split_counts = fields.numbers("internal_count", float)
    # A tree of one leaf may or may not list its count.
    leaf_counts = fields.numbers("leaf_count", float, only=n_leaves > 1)
    parent, rows_seen, leaves_under = _link(first_split, raw_children, split_counts, leaf_counts)
    if not rows_seen.all():
        raise PastLimits

    categorical = (rule & CATEGORICAL) > 0
    bits = np.zeros((len(rule), 2), np.int64)  # where each split's set of categories lies
    first_set = starts(fields.numbers("num_cat"))[tree[categorical]]
    bits[categorical] = fields.category_sets()[first_set + threshold[categorical].astype(np.int64)]
    codebook, last_left = build_codebook(
        n_columns, column, threshold, categorical, 32 * (bits[:, 1] - bits[:, 0])
    )
    pairs, slot = np.unique(tree * n_columns + column, return_inverse=True)
    slot_start = starts(codebook.n_codes[pairs % n_columns] + 1)
    if codebook.n_codes.max() >= MAX_CODES or slot_start[-1] > MAX_TABLE:
        raise PastLimits
    # Where training saw no NaN, LightGBM reads one as 0.
    missing_left = np.where(rule & NAN_IS_MISSING, (rule & MISSING_GOES_LEFT) > 0, threshold >= 0)
    reach = np.full(slot_start[-1], ~np.uint64(0))
    reach[slot_start[1:] - 1] = 0
    words = fields.numbers("cat_threshold")
    _fill_reach(reach, slot_start, slot, leaves_under, last_left, missing_left, bits, words)
    return Forest(
        n_outputs=int(fields.numbers("num_tree_per_iteration")[0]),
        codebook=codebook,
        first_split=first_split,
        first_leaf=first_leaf,
        first_slot=np.searchsorted(pairs, np.arange(len(n_leaves) + 1) * n_columns),
        children=np.where(raw_children < 0, ~raw_children + n_leaves[tree, None] - 1, raw_children),
        parent=parent,
        slot=slot,
        rows_seen=rows_seen,
        leaves_under=leaves_under,
        leaf_value=fields.numbers("leaf_value", float),
        slot_column=pairs % n_columns,
        slot_start=slot_start,
        reach=reach,
    )


def split_gains(text: str) -> Floats:
    """For each column, the training loss that a model's splits on it saved: 0 if it has none."""
    fields = Fields(text)
    n_columns = int(fields.numbers("max_feature_idx")[0]) + 1
    gains = np.maximum(fields.numbers("split_gain", float), np.finfo(float).tiny)
    return np.bincount(fields.numbers("split_feature"), gains, n_columns).astype(np.float64)


@kernel
def _link(
    first_split: Ints, children: Ints, split_counts: Floats, leaf_counts: Floats
) -> tuple[Ints, Floats, Masks]:
    """Each split's parent, and the rows and leaves on its two sides. Leaf k is child ~k."""
    parent = np.full(len(children), -1)
    rows_seen = np.empty(children.shape, np.float64)
    leaves_under = np.empty(children.shape, np.uint64)
    first_leaf = 0
    for tree in range(len(first_split) - 1):
        first, end = first_split[tree], first_split[tree + 1]
        for split in range(end - 1, first - 1, -1):
            for side in range(2):
                child = children[split, side]
                if child < 0:
                    rows_seen[split, side] = leaf_counts[first_leaf + ~child]
                    leaves_under[split, side] = np.uint64(1) << np.uint64(~child)
                else:
                    child += first
                    parent[child] = split
                    rows_seen[split, side] = split_counts[child]
                    leaves_under[split, side] = leaves_under[child, 0] | leaves_under[child, 1]
        if end > first:
            first_leaf += end - first + 1
    return parent, rows_seen, leaves_under


@kernel
def _fill_reach(
    reach: Masks,
    slot_start: Ints,
    slot: Ints,
    leaves_under: Masks,
    last_left: Ints,
    missing_left: NDArray[np.bool_],
    bits: Ints,
    words: Ints,
) -> None:
    """For every split and code, strike out the leaves on the side that the code doesn't take."""
    for split in range(len(slot)):
        table = reach[slot_start[slot[split]] : slot_start[slot[split] + 1] - 1]
        if_left, if_right = ~leaves_under[split, 1], ~leaves_under[split, 0]
        first_word, end_word = bits[split, 0], bits[split, 1]
        if end_word > first_word:
            for code in range(len(table)):
                word = first_word + code // 32
                listed = word < end_word and (words[word] >> (code % 32)) & 1
                table[code] &= if_left if listed else if_right
        else:
            last = last_left[split]
            for code in range(len(table) - 1):
                table[code] &= if_left if code <= last else if_right
            table[-1] &= if_left if missing_left[split] else if_right
