"""Compute raw scores from a LightGBM model's text, with NumPy alone.

LightGBM sends every value down one side of a split, and treats NaN as 0 if training had none. Here
an unknown value goes down both sides instead, weighted by the number of training rows on each.

Trees are evaluated from the leaves up, all the splits of one depth at once. A row with no unknown
values needs only its leaf's number, one byte, which makes this faster than LightGBM's own
traversal.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.threads import parallel_map
from flockstep.release.encoding import Floats

Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]

UNKNOWN = np.inf  # marks an unknown value; NaN is a missing value that the model learned from
TREES_AT_ONCE = 16
ROWS_AT_ONCE = 4096  # so that the nodes of these trees fit in the processor's cache

# The bits of LightGBM's `decision_type`.
CATEGORICAL, MISSING_GOES_LEFT, ZERO_IS_MISSING, NAN_IS_MISSING = 1, 2, 4, 8


class Fields:
    """The `key=numbers` lines of a model's text, gathered over all its trees."""

    def __init__(self, text: str) -> None:
        self.lines: dict[str, list[str]] = defaultdict(list)
        for key, value in re.findall(r"\n(\w+)=(.*)", text):
            self.lines[key].append(value)

    def numbers(self, key: str, dtype: type = np.int64, only: Flags | None = None) -> NDArray[Any]:
        lines = self.lines[key]
        if only is not None:
            lines = [line for line, wanted in zip(lines, only, strict=True) if wanted]
        joined = " ".join(lines).strip()
        return np.fromstring(joined, dtype, sep=" ") if joined else np.zeros(0, dtype)

    def category_sets(self) -> Ints:
        """(sets, 2): each set's range among all the 32-bit words. Each tree counts from 0."""
        sizes = np.diff(self.numbers("cat_boundaries"))
        first = starts(sizes[sizes > 0])
        return np.stack([first[:-1], first[1:]], axis=1)


class Questions:
    """The splits' distinct conditions. Many splits share one, so each is evaluated only once."""

    def __init__(self, fields: Fields) -> None:
        column, rule = fields.numbers("split_feature"), fields.numbers("decision_type")
        cut, listed = fields.numbers("threshold", float), (rule & CATEGORICAL) > 0
        gaps_left = np.where(rule & NAN_IS_MISSING, (rule & MISSING_GOES_LEFT) > 0, cut >= 0)
        words = fields.numbers("cat_threshold").astype("<u4").tobytes()
        sets: dict[bytes, int] = {}  # of the codes that go left, as bits
        ranges = (4 * fields.category_sets()).tolist()
        cut[listed] = [sets.setdefault(words[start:end], len(sets)) for start, end in ranges]
        bits = list(sets)
        cuts, rank = np.unique(cut, return_inverse=True)
        kind = np.where(listed, 2, gaps_left)
        asked, self.of_split = np.unique(
            (column * 3 + kind) * len(cuts) + rank, return_inverse=True
        )
        self.count, self.column = len(asked), column
        # Questions of one kind about one column lie together.
        keys, first = np.unique(asked // max(len(cuts), 1), return_index=True)
        self.runs: list[tuple[int, int, slice, NDArray[Any]]] = []
        for key, start, end in zip(keys, first, [*first[1:], len(asked)], strict=False):
            about = cuts[asked[start:end] % len(cuts)]
            if key % 3 == 2:
                about = _as_flags([bits[int(number)] for number in about])
            self.runs.append((key // 3, key % 3, slice(start, end), about))

    def go_left(self, matrix: Floats) -> Flags:
        """Whether each row goes left, (questions, rows). Meaningless where the value is unknown."""
        left = np.empty((self.count, len(matrix)), bool)
        for column, kind, run, about in self.runs:
            values = matrix[:, column]
            if kind == 2:
                about.take(np.fmin(values, 2**30).astype(np.intp), 1, left[run], "clip")
            else:
                values = np.where(np.isnan(values), -np.inf if kind else np.nan, values)
                np.less_equal(values, about[:, None], out=left[run])
        return left


@dataclass(frozen=True)
class Level:
    """The splits at one depth. Children are numbered within the batch: leaves, then each level."""

    splits: Ints
    nodes: slice
    left: Ints
    right: Ints


@dataclass(frozen=True)
class Batch:
    """A few trees that add to one output."""

    output: int
    leaf_values: Floats
    leaf_numbers: NDArray[Any]  # within their trees
    first_leaves: Ints
    levels: list[Level]  # the deepest first
    roots: Ints

    def climb(self, leaves: NDArray[Any], rows: int, join: Callable[..., Any]) -> NDArray[Any]:
        """(trees, rows). `join(splits, left, right, out)` joins the values of two children."""
        nodes = np.empty((2 * len(leaves) - len(self.roots), rows), leaves.dtype)
        nodes[: len(leaves)] = leaves[:, None]
        for level in self.levels:
            join(level.splits, nodes[level.left], nodes[level.right], nodes[level.nodes])
        return nodes[self.roots]


class Trees:
    def __init__(self, text: str) -> None:
        """Raises ValueError or LookupError if `text` isn't a model in LightGBM's format."""
        self.text, fields = text, Fields(text)
        self.n_outputs = int(fields.numbers("num_tree_per_iteration")[0])
        self.questions = Questions(fields)
        n_leaves, values = fields.numbers("num_leaves"), fields.numbers("leaf_value", float)
        first_split, first_leaf = starts(n_leaves - 1), starts(n_leaves)
        self.n_splits = int(first_split[-1])
        if len(values) != first_leaf[-1] or len(self.questions.column) != self.n_splits:
            raise ValueError("Some trees are incomplete.")
        # Nodes are numbered over all trees, splits first. In the text, leaf k is the child ~k.
        tree = np.repeat(np.arange(len(n_leaves)), n_leaves - 1)
        child = np.stack([fields.numbers("left_child"), fields.numbers("right_child")])
        child = np.where(
            child < 0, self.n_splits + first_leaf[tree] + ~child, first_split[tree] + child
        )
        seen = np.ones(self.n_splits + len(values))
        seen[: self.n_splits] = fields.numbers("internal_count")
        grown = n_leaves > 1  # a tree of one leaf may or may not list its count
        seen[self.n_splits :][np.repeat(grown, n_leaves)] = fields.numbers("leaf_count", only=grown)
        self.left_share = seen[child[0]] / seen[: self.n_splits]
        roots = np.where(grown, first_split[:-1], self.n_splits + first_leaf[:-1])
        place = np.empty(len(seen), np.int64)  # of each node in its batch

        def batch(output: int, trees: Ints) -> Batch:
            own = starts(n_leaves[trees])
            numbers = np.arange(own[-1]) - np.repeat(own[:-1], n_leaves[trees])
            leaves = np.repeat(first_leaf[trees], n_leaves[trees]) + numbers
            place[self.n_splits + leaves] = np.arange(end := len(leaves))
            depths, nodes, levels = list[Ints](), roots[trees], []
            while len(splits := nodes[nodes < self.n_splits]):
                if len(splits) + len(depths) > len(leaves):
                    raise ValueError("A tree has a loop.")
                depths.append(splits)
                nodes = child[:, splits].ravel()
            for splits in reversed(depths):
                place[splits] = np.arange(start := end, end := end + len(splits))
                levels.append(Level(splits, slice(start, end), *place[child[:, splits]]))
            small = numbers.astype(np.min_scalar_type(numbers.max()))
            return Batch(output, values[leaves], small, own[:-1], levels, place[roots[trees]])

        self.batches = [
            batch(output, np.arange(output, len(n_leaves), self.n_outputs)[at : at + TREES_AT_ONCE])
            for output in range(self.n_outputs)
            for at in range(0, len(n_leaves) // self.n_outputs, TREES_AT_ONCE)
        ]

    def raw_scores(self, matrix: Floats) -> Floats:
        """(rows, outputs)."""
        scores, unknown = np.empty((len(matrix), self.n_outputs)), has_unknown(matrix)
        scores[~unknown] = self._in_blocks(matrix[~unknown], ROWS_AT_ONCE, self._known)
        scores[unknown] = self._leaning(matrix[unknown], lambda at, _: self.left_share[at, None])
        return scores

    def bounds(self, matrix: Floats) -> tuple[Floats, Floats]:
        """Lower and upper bounds on the raw scores, whatever the unknown values are."""
        low = self._leaning(matrix, lambda _, gap: gap < 0)
        return low, self._leaning(matrix, lambda _, gap: gap > 0)

    def _in_blocks(self, matrix: Floats, size: int, score: Callable[[Floats], Floats]) -> Floats:
        if len(matrix) <= size:
            return score(matrix) if len(matrix) else np.zeros((0, self.n_outputs))
        return np.vstack(parallel_map(score, np.array_split(matrix, len(matrix) // size + 1)))

    def _known(self, matrix: Floats) -> Floats:
        go_left = self.questions.go_left(matrix).view(np.uint8)

        def join(splits: Ints, left: NDArray[Any], right: NDArray[Any], out: NDArray[Any]) -> None:
            left -= right  # it may wrap around, which adding `right` undoes
            left *= go_left[self.questions.of_split[splits]]
            np.add(left, right, out=out)

        sums = np.zeros((self.n_outputs, len(matrix)))
        for batch in self.batches:
            leaves = (
                batch.climb(batch.leaf_numbers, len(matrix), join) + batch.first_leaves[:, None]
            )
            _add_in_order(sums[batch.output], batch.leaf_values.take(leaves, mode="clip"))
        return sums.T

    def _leaning(self, matrix: Floats, lean: Callable[[Ints, Floats], Any]) -> Floats:
        """Score with unknown values. `lean(splits, left - right)` is the weight of
        the left child.
        """

        def score(block: Floats) -> Floats:
            go_left, unknown = self.questions.go_left(block), block.T == UNKNOWN
            any_unknown = unknown.any(axis=1)

            def join(splits: Ints, gap: Floats, right: Floats, out: Floats) -> None:
                gap -= right
                np.multiply(gap, go_left[self.questions.of_split[splits]], out=out)
                columns = self.questions.column[splits]
                if len(some := np.flatnonzero(any_unknown[columns])):
                    shared = gap[some] * lean(splits[some], gap[some])
                    out[some] = np.where(unknown[columns[some]], shared, out[some])
                out += right

            sums = np.zeros((self.n_outputs, len(block)))
            for batch in self.batches:
                _add_in_order(sums[batch.output], batch.climb(batch.leaf_values, len(block), join))
            return sums.T

        return self._in_blocks(matrix, ROWS_AT_ONCE // 8, score)  # floats take eight bytes


def has_unknown(matrix: Floats) -> Flags:
    """Whether each row has an unknown value."""
    return np.asarray((matrix == UNKNOWN).any(axis=1))


def starts(sizes: Ints) -> Ints:
    """The offsets of consecutive blocks of these sizes, followed by the total."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes)])


def _as_flags(sets: list[bytes]) -> Flags:
    """Membership, (sets, codes). The last code is in no set, and stands for later ones and NaN."""
    width = max(map(len, sets)) + 1
    packed = np.frombuffer(b"".join(bits.ljust(width, b"\0") for bits in sets), np.uint8)
    return np.unpackbits(packed.reshape(len(sets), width), axis=1, bitorder="little").view(bool)


def _add_in_order(total: Floats, values: Floats) -> None:
    """Add tree by tree. NumPy's `sum` would round differently for one row than for many."""
    for of_tree in values:
        total += of_tree
