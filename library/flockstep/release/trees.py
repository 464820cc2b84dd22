"""Raw scores of LightGBM's trees, for rows in which some values are unknown.

LightGBM sends every value down one side of a split, and reads a gap as 0 if training saw none.
An unknown value goes down both sides instead, each weighted by the training rows that took it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.release.encoding import Floats

Flags = NDArray[np.bool_]

UNKNOWN = np.inf  # its mark in a matrix, where NaN is a gap of the kind that the model learned from
FEW_ROWS = 1_000
ROWS_AT_ONCE = 20_000

# The bits of LightGBM's `decision_type`.
CATEGORICAL, MISSING_GOES_LEFT, NAN_IS_MISSING = 1, 2, 8


@dataclass(frozen=True)
class Split:
    column: int
    threshold: float
    listed: Flags | None  # for each category's code, whether it goes left; the last is for the rest
    rule: int
    left_share: float  # of the training rows that came here
    left: "Split | float"  # a leaf is its value
    right: "Split | float"


class Columns:
    """A matrix, (rows, columns), as splits read it."""

    def __init__(self, matrix: Floats) -> None:
        self.values = np.ascontiguousarray(matrix.T)
        self.known, self._gaps = self.values != UNKNOWN, np.isnan(self.values)
        self.all_known = self.known.all(axis=1).tolist()
        self._codes: dict[int, NDArray[np.intp]] = {}

    def go_left(self, split: Split) -> Flags:
        """It means nothing where the value is unknown."""
        j = split.column
        if split.listed is not None:
            if j not in self._codes:
                self._codes[j] = np.fmin(self.values[j], 2**30).astype(np.intp)
            return split.listed.take(self._codes[j], mode="clip")
        left: Flags = self.values[j] <= split.threshold
        learned = split.rule & NAN_IS_MISSING
        gaps_go_left = split.rule & MISSING_GOES_LEFT if learned else split.threshold >= 0
        return left | self._gaps[j] if gaps_go_left else left


class Trees:
    def __init__(self, booster: Any, text: str) -> None:
        """`text` is the same booster, in LightGBM's text format."""
        self.booster, self.text = booster, text
        self.n_outputs: int = booster.num_model_per_iteration()

    @cached_property
    def roots(self) -> list[Split | float]:
        """Tree t adds to output t % n_outputs."""
        return [_read(tree) for tree in self.text.split("\nend of trees")[0].split("\nTree=")[1:]]

    def raw_scores(self, matrix: Floats, *, threads: int = 0) -> Floats:
        """(rows, outputs). With no number of `threads`, many rows get every core."""
        threads = 1 if len(matrix) < FEW_ROWS else threads
        raw = self.booster.predict(matrix, raw_score=True, num_threads=threads)
        scores = np.asarray(raw, np.float64).reshape(len(matrix), -1)
        if len(rows := np.flatnonzero(has_unknown(matrix))):
            scores[rows] = self._sum(matrix[rows], lambda split, gap: split.left_share)
        return scores

    def bounds(self, matrix: Floats) -> tuple[Floats, Floats]:
        """No values in place of the unknown ones could give raw scores outside these two."""
        return self._sum(matrix, lambda _, gap: gap < 0), self._sum(matrix, lambda _, gap: gap > 0)

    def _sum(self, matrix: Floats, lean: Callable[[Split, Any], Any]) -> Floats:
        """`lean` gives an unknown value's share that goes left, from how much higher left is."""

        def value(node: Split | float, columns: Columns) -> Any:
            if not isinstance(node, Split):
                return node
            right = value(node.right, columns)
            gap, share = value(node.left, columns) - right, columns.go_left(node)
            if not columns.all_known[node.column]:
                share = np.where(columns.known[node.column], share, lean(node, gap))
            return right + share * gap

        sums = np.zeros((self.n_outputs, len(matrix)))
        for start in range(0, len(matrix), ROWS_AT_ONCE):
            columns = Columns(matrix[start : start + ROWS_AT_ONCE])
            for number, root in enumerate(self.roots):
                sums[number % self.n_outputs, start : start + ROWS_AT_ONCE] += value(root, columns)
        return sums.T


def has_unknown(matrix: Floats) -> Flags:
    """For each row."""
    return np.asarray((matrix == UNKNOWN).any(axis=1))


def _read(tree: str) -> Split | float:
    """Splits are numbered from 0, and leaf k is the child ~k."""
    lines = (line.partition("=") for line in tree.splitlines())
    fields = {key: numbers.split() for key, _, numbers in lines}

    def rows_at(child: int) -> int:
        return int(fields["leaf_count"][~child] if child < 0 else fields["internal_count"][child])

    def node(at: int) -> Split | float:
        if at < 0:
            return float(fields["leaf_value"][~at])
        left, right = int(fields["left_child"][at]), int(fields["right_child"][at])
        rule, threshold = int(fields["decision_type"][at]), float(fields["threshold"][at])
        listed = None
        if rule & CATEGORICAL:  # the threshold numbers a set of codes, held as bits of words
            start, end = map(int, fields["cat_boundaries"][int(threshold) : int(threshold) + 2])
            words = np.array([*map(int, fields["cat_threshold"][start:end]), 0], "<u4")
            listed = np.unpackbits(words.view(np.uint8), bitorder="little").astype(bool)
        column, share = int(fields["split_feature"][at]), rows_at(left) / rows_at(at)
        return Split(column, threshold, listed, rule, share, node(left), node(right))

    return node(0 if fields["split_feature"] else ~0)
