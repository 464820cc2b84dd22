"""A model of the target from the words of a text: ridge regression on TF-IDF."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from flockstep.eng.groups import Groups
from flockstep.eng.learner import Floats, Learner, outputs
from flockstep.eng.tokens import MAX_LETTERS, SLOT_BITS, Hashes, Letters, Positions

MAX_TERMS = 12_000_000  # a larger table is subsampled at even steps
TEXTS_AT_ONCE = 2_000
ROWS_AT_ONCE = 10_000
MAX_STEPS = 50
TOLERANCE = 1e-5  # of the squared gradient at the start
PRIOR_TEXTS = 3  # smoothing: shrinks a rare term's association with the classes
TELLING_TEXTS = 5  # a word is shown only if this many have it
FILLER_SHARE = 0.15  # of the texts: a pair of words that are each so common is not shown


@dataclass(eq=False)
class WordModel(Learner):
    """Predicts the target from the words and pairs of words in one or more columns.

    `letters` adds character 3-grams and 4-grams, which helps with names and misspellings, and takes
    several times as long. `penalty` is the strength of the ridge penalty. Given several columns and
    fewer than three classes, it also returns each column's part of the score.
    """

    readable: ClassVar[bool] = False

    letters: bool = False
    penalty: float = 1.0

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        targets, self.endings_ = self._targets(y)
        if not self.penalty > 0:
            raise self._refuse(f"gets a penalty of {self.penalty}", "Give one above 0.")
        step = self._n_terms(rows) // MAX_TERMS + 1
        rows, targets = rows.iloc[::step], targets[::step]
        self.base_ = targets.mean(axis=0)
        codes = Groups().learn(rows)
        copies = np.bincount(codes).astype(np.float64)
        totals = np.zeros((len(copies), len(self.base_)))
        np.add.at(totals, codes, targets - self.base_)

        counts = self._counts(rows, codes)
        self.slots_ = [_slots_in(block) for block in counts]
        blocks = list(map(_narrowed, counts, self.slots_))
        self.scales_ = list(map(_rarity, blocks))
        # for classes, weight each term by its association with them
        if np.asarray(y).dtype.kind != "f":
            for scale, block in zip(self.scales_, blocks, strict=True):
                scale *= _leaning(block, totals, copies)
        self.weights_ = _ridge(self._matrix(blocks), totals, copies, self.penalty)

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        edges = np.cumsum([0, *map(len, self.slots_)])[:: 1 + self.letters]
        parts = np.empty((rows.shape[1], len(rows), len(self.base_)))
        for start in range(0, len(rows), ROWS_AT_ONCE):
            codes = Groups().learn(some := rows.iloc[start : start + ROWS_AT_ONCE])
            matrix = self._matrix(list(map(_narrowed, self._counts(some, codes), self.slots_)))
            for part, (a, b) in zip(parts, pairwise(edges), strict=True):
                weights = np.zeros_like(self.weights_)
                weights[a:b] = self.weights_[a:b]
                part[start : start + ROWS_AT_ONCE] = (matrix @ weights)[codes]
        found = outputs("score", self.endings_, self.base_ + parts.sum(axis=0))
        if len(parts) > 1 and len(self.base_) == 1:
            found |= {f"part {j}": part[:, 0] for j, part in enumerate(parts, 1)}
        return found

    def telling_words(self, texts: Any, count: int = 5) -> list[list[str]]:
        """For each output, the words most associated with a high score, and then with a low one.

        The model stores only hashes, so it needs `texts` to recover the words.
        """
        scores = self.transform(texts).to_numpy()[:, : len(self.base_)]
        scores = (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-12)
        clarity = pd.concat(_clarity(column, scores) for _, column in pd.DataFrame(texts).items())
        chance = np.sqrt(2 * np.log(len(clarity) + 1))  # about the most that noise would reach
        sides = (side for _, one in clarity.items() for side in (one, -one))
        return [
            _unrepeated(side[side > chance].nlargest(10 * count).index)[:count] for side in sides
        ]

    def _counts(self, rows: pd.DataFrame, codes: Positions) -> list[csr_array]:
        """Term counts, (distinct rows, slots), for each column and kind of term."""
        examples = np.empty(codes.max(initial=-1) + 1, np.intp)
        examples[codes] = np.arange(len(codes))
        blocks = []
        for _, column in rows.iloc[examples].items():
            own, texts = pd.factorize(column, use_na_sentinel=False)
            every, starts = _as_texts(pd.Series(texts)), range(0, len(texts), TEXTS_AT_ONCE)
            parts = [self._kinds(every[start : start + TEXTS_AT_ONCE]) for start in starts]
            blocks += [vstack(kind, format="csr")[own] for kind in zip(*parts, strict=True)]
        return blocks

    def _kinds(self, texts: list[str]) -> list[csr_array]:
        letters = Letters(texts)
        words = letters.words()
        kinds = [(words.texts, words.slots), *([letters.runs()] if self.letters else [])]
        return [_counted(*terms, len(texts)) for terms in kinds]

    def _n_terms(self, rows: pd.DataFrame) -> int:
        """An estimate: a word and a pair for every six characters, and two n-grams for each one."""
        lengths = (
            column.astype("str").str.len().clip(0, MAX_LETTERS) for _, column in rows.items()
        )
        return int(sum(one.sum() for one in lengths) * (1 / 3 + 2 * self.letters))

    def _matrix(self, blocks: list[csr_array]) -> csr_array:
        """The TF-IDF matrix. In each row, every column's terms are normalised to unit length."""
        scaled = []
        for block, scale in zip(blocks, self.scales_, strict=True):
            values = (1 + np.log(block.data)) * scale[block.indices]
            owners = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
            lengths = np.sqrt(np.bincount(owners, values**2) * (1 + self.letters))
            values /= np.where(lengths > 0, lengths, 1)[owners]
            scaled.append(csr_array((values, block.indices, block.indptr), block.shape))
        return scaled[0] if len(scaled) == 1 else hstack(scaled, format="csr")


def _clarity(column: "pd.Series[Any]", scores: Floats) -> pd.DataFrame:
    """For each word, a z-score of how much higher the texts that contain it score."""
    letters = Letters(_as_texts(column))
    terms = letters.words()
    slots, first = np.unique(terms.slots, return_index=True)
    has = _narrowed(_counted(terms.texts, terms.slots, len(column)), slots.astype(np.int32)).sign()
    n_texts = _n_texts(has)
    common = np.flatnonzero(n_texts >= TELLING_TEXTS)
    errors = np.sqrt(n_texts[common] * (1 - n_texts[common] / len(column)) + 1e-6)
    words = map(letters.spelled, terms.starts[first[common]], terms.stops[first[common]])
    found = pd.DataFrame((has.T @ scores)[common] / errors[:, None], index=list(words))
    filler = set(found.index[n_texts[common] > FILLER_SHARE * len(column)])
    is_filler = [" " in term and filler.issuperset(term.split()) for term in found.index]
    return found[~np.array(is_filler, bool)]


def _unrepeated(terms: Iterable[str]) -> list[str]:
    """The terms that share no word with an earlier one."""
    kept: list[str] = []
    for term in terms:
        if set(term.split()).isdisjoint(" ".join(kept).split()):
            kept.append(term)
    return kept


def _as_texts(column: "pd.Series[Any]") -> list[str]:
    return column.astype("str").fillna("").tolist()


def _counted(texts: Positions, slots: Hashes, n_texts: int) -> csr_array:
    cells, counts = np.unique(texts.astype(np.int64) << SLOT_BITS | slots, return_counts=True)
    starts = np.searchsorted(cells, np.arange(n_texts + 1) << SLOT_BITS)
    columns = cells & (2**SLOT_BITS - 1)
    return csr_array((counts.astype(np.float64), columns, starts), (n_texts, 2**SLOT_BITS))


def _slots_in(counts: csr_array) -> NDArray[np.int32]:
    used = np.zeros(counts.shape[1], bool)
    used[counts.indices] = True
    return np.flatnonzero(used).astype(np.int32)


def _narrowed(counts: csr_array, slots: NDArray[np.int32]) -> csr_array:
    """Only the columns of these slots."""
    places = np.zeros(counts.shape[1], np.int32)
    places[slots] = np.arange(1, len(slots) + 1)
    columns = places[counts.indices]
    kept = np.flatnonzero(columns)
    parts = (counts.data[kept], columns[kept] - 1, np.searchsorted(kept, counts.indptr))
    return csr_array(parts, (counts.shape[0], len(slots)))


def _n_texts(block: csr_array) -> Positions:
    return np.bincount(block.indices, minlength=block.shape[1])


def _rarity(block: csr_array) -> Floats:
    """Each term's inverse document frequency."""
    return np.asarray(np.log((1 + block.shape[0]) / (1 + _n_texts(block))) + 1)


def _leaning(block: csr_array, totals: Floats, copies: Floats) -> Floats:
    """For each term, how far the class shares of its rows are from the overall shares."""
    has = csr_array((np.ones(block.nnz), block.indices, block.indptr), block.shape).T
    return np.asarray(np.linalg.norm(has @ totals, axis=1) / (has @ copies + PRIOR_TEXTS))


def _ridge(matrix: csr_array, totals: Floats, copies: Floats, penalty: float) -> Floats:
    """The weights, (terms, outputs), by conjugate gradients.

    Row i of `matrix` stands for `copies[i]` identical rows, whose targets sum to `totals[i]`.
    """
    turned = matrix.T
    gradient = np.asarray(turned @ totals)
    weights, direction = np.zeros_like(gradient), gradient.copy()
    first = size = np.vdot(gradient, gradient)
    for _ in range(MAX_STEPS):
        if size <= TOLERANCE * first:
            break
        bend = turned @ (copies[:, None] * (matrix @ direction)) + penalty * direction
        step = size / np.vdot(direction, bend)
        weights += step * direction
        gradient -= step * bend
        size, before = np.vdot(gradient, gradient), size
        direction = gradient + size / before * direction
    return weights
