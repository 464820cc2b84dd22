"""How raw scores change when one feature's values are swapped for another row's.

In each tree, `others` is the set of leaves that a row can reach by its other features alone.
Its new leaf is the one bit of `others & reach(new value)`. Where `others` has a single leaf the
feature isn't on the row's path, so most (row, feature) pairs need no work.
"""

from collections.abc import Sequence

import numpy as np

from flockstep.compute.compiling import kernel, trailing_zeros
from flockstep.model.forest.arrays import MAX_LEAVES, Floats, Forest, Ints, Masks
from flockstep.model.forest.codes import Codes

BLOCK = 256


def score_changes(
    forest: Forest, codes: Codes, swapped: Codes, groups: Sequence[Sequence[int]]
) -> Floats:
    """(groups, outputs, rows, repeats): the change when each group of columns is swapped whole.

    `codes` is (columns, rows) and `swapped` is (columns, rows, repeats). Groups don't overlap.
    """
    group_of_column = np.full(len(codes), len(groups))  # the rest are never swapped
    for index, columns in enumerate(groups):
        group_of_column[list(columns)] = index
    # A run is the slots of one tree that belong to one group.
    n_trees, stride = len(forest.first_slot) - 1, len(groups) + 1
    tree = np.repeat(np.arange(n_trees), np.diff(forest.first_slot))
    key = tree * stride + group_of_column[forest.slot_column]
    order = np.argsort(key, kind="stable")
    runs, run_start = np.unique(key[order], return_index=True)
    changes = np.zeros((len(groups), forest.n_outputs, *swapped.shape[1:]))
    _add_changes(
        np.searchsorted(runs, np.arange(n_trees + 1) * stride),
        np.append(run_start, len(order)),
        runs % stride,
        forest.slot_column[order],
        forest.slot_start[order].astype(np.uint64),
        *(forest.reach, forest.first_leaf.astype(np.uint64), forest.leaf_value),
        *(codes, np.ascontiguousarray(swapped), changes),
    )
    return changes


@kernel
def _add_changes(
    first_run: Ints,
    run_start: Ints,
    run_group: Ints,
    slot_column: Ints,
    slot_start: Masks,
    reach: Masks,
    first_leaf: Masks,
    leaf_value: Floats,
    codes: Codes,
    swapped: Codes,
    changes: Floats,
) -> None:
    n_groups, n_outputs, n_rows, n_repeats = changes.shape
    barred = np.empty((MAX_LEAVES, BLOCK), np.uint64)  # the leaves that each run rules out
    once, twice = np.empty(BLOCK, np.uint64), np.empty(BLOCK, np.uint64)
    value = np.empty(BLOCK)
    affected = np.empty(BLOCK + 1, np.uint64)
    for start in range(0, n_rows, BLOCK):
        size, offset = min(BLOCK, n_rows - start), np.uint64(start)
        for tree in range(len(first_run) - 1):
            first, leaves, output = first_run[tree], first_leaf[tree], tree % n_outputs
            n_runs = first_run[tree + 1] - first
            once.fill(0)
            twice.fill(0)
            for run in range(n_runs):
                for row in range(size):
                    barred[run, row] = 0
                for slot in range(run_start[first + run], run_start[first + run + 1]):
                    column, table = slot_column[slot], slot_start[slot]
                    for row in range(size):
                        barred[run, row] |= ~reach[table + codes[column, offset + np.uint64(row)]]
                for row in range(size):
                    twice[row] |= once[row] & barred[run, row]
                    once[row] |= barred[run, row]
            for row in range(size):
                value[row] = leaf_value[leaves + trailing_zeros(~once[row])]
            for run in range(n_runs):
                group = run_group[first + run]
                if group == n_groups:
                    continue
                for row in range(size):
                    barred[run, row] &= ~twice[row]  # now those that only this run rules out
                n_affected = np.uint64(0)
                for row in range(size):
                    affected[n_affected] = row
                    n_affected += np.uint64(barred[run, row] != 0)
                first_slot, end_slot = run_start[first + run], run_start[first + run + 1]
                table = slot_start[first_slot]
                new_codes = swapped[slot_column[first_slot], start : start + size]
                totals = changes[group, output, start : start + size]
                for place in range(n_affected):
                    at = affected[place]
                    others, before = ~once[at] | barred[run, at], value[at]
                    if end_slot == first_slot + 1:  # the usual case, in a loop of its own for speed
                        for repeat in range(n_repeats):
                            leaf = others & reach[table + new_codes[at, repeat]]
                            totals[at, repeat] += leaf_value[leaves + trailing_zeros(leaf)] - before
                        continue
                    for repeat in range(n_repeats):
                        leaf = others
                        for slot in range(first_slot, end_slot):
                            code = swapped[slot_column[slot], offset + at, repeat]
                            leaf &= reach[slot_start[slot] + code]
                        totals[at, repeat] += leaf_value[leaves + trailing_zeros(leaf)] - before
