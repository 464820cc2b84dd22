"""Exact SHAP values of a release's forest, which may be long, for rows with unknown values too.

An unknown value causes no surprise at any split (see `tree_shap.py`). It therefore gets no credit,
and the others add up to the prediction that averages over it.
"""

import numpy as np

from flockstep.compute.threads import core_count, parallel_map
from flockstep.model.forest import tree_shap
from flockstep.model.forest.arrays import Floats, read_forest
from flockstep.release.trees import UNKNOWN, Trees

TREES_AT_ONCE = 100  # their tables fit within the kernel's limits, however many the categories


def shap_values(trees: Trees, matrix: Floats) -> Floats:
    """(outputs, columns, rows): each value's contribution to the raw score."""
    head, *texts = trees.text.split("\nTree=")
    step = trees.n_outputs * max(TREES_AT_ONCE // trees.n_outputs, 1)
    matrix = np.asfortranarray(matrix)
    unknown = matrix.T == UNKNOWN

    def of_some(start: int) -> Floats:
        forest = read_forest("\nTree=".join([head, *texts[start : start + step]]))
        codes = forest.codebook.encode(matrix)
        np.copyto(codes, forest.codebook.n_codes[:, None], "unsafe", unknown)
        return tree_shap.shap_values(forest, tree_shap.prepare(forest), codes)

    total, firsts = np.zeros((trees.n_outputs, *unknown.shape)), range(0, len(texts), step)
    for at in range(0, len(firsts), core_count()):  # a few at a time, to bound the memory
        for values in parallel_map(of_some, firsts[at : at + core_count()]):
            total += values
    return total
