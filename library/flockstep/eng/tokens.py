"""Hash the words, word pairs and character n-grams of texts, with vectorised NumPy code.

All the texts are concatenated as code points c. Let P be the running sum of c[i] * BASE**i, modulo
2**32. Then the substring from a to b has the hash (P[b] - P[a]) / BASE**a.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Positions = NDArray[np.intp]

BASE = 0x01000193  # odd, so it has an inverse modulo 2**32
SCRAMBLE = 0x9E3779B1
SLOT_BITS = 20
LETTER_RUNS = (3, 4)
MAX_LETTERS = 5_000  # of each text
SPACE = ord(" ")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x9FFF))


@dataclass(frozen=True)
class Terms:
    """One entry for each time that a term occurs."""

    texts: Positions  # which text it is in
    slots: Hashes  # hash buckets, below 2**SLOT_BITS
    starts: Positions
    stops: Positions


class Letters:
    """The texts in lower case, with each run of non-word characters replaced by one space."""

    def __init__(self, texts: Sequence[str]) -> None:
        texts = [text[:MAX_LETTERS].lower() for text in texts]
        joined = f" {'  '.join(texts)} ".encode("utf-32-le", "replace")
        points = np.frombuffer(joined if texts else b"", np.uint32)
        owners = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])
        in_word = _in_words(points)
        kept = in_word | np.roll(in_word, 1) | (np.diff(owners, prepend=-1) > 0)
        self.points = np.where(in_word, points, np.uint32(SPACE))[kept]
        self.owners = owners[kept]

    def spelled(self, start: int, stop: int) -> str:
        return self.points[start:stop].tobytes().decode("utf-32-le")

    def words(self) -> Terms:
        """Words, and pairs of neighbours. In a script without spaces, each letter is a word."""
        points = self.points
        in_word, alone = points != SPACE, np.zeros(len(points), bool)
        if points.max(initial=0) >= UNSPACED[0][0]:
            alone = np.any([(low <= points) & (points <= high) for low, high in UNSPACED], axis=0)
        breaks = ~in_word | alone
        starts = np.flatnonzero(in_word & (alone | np.roll(breaks, 1)))
        stops = np.flatnonzero(in_word & (alone | np.roll(breaks, -1))) + 1
        paired = np.flatnonzero(np.diff(self.owners[starts]) == 0)
        starts, stops = np.append(starts, starts[paired]), np.append(stops, stops[paired + 1])
        sums = np.cumsum(points * _powers(BASE, len(points)), dtype=np.uint32)
        undo = _powers(pow(BASE, -1, 2**32), len(points))
        hashes = (sums[stops - 1] - sums[starts - 1]) * undo[starts]
        return Terms(self.owners[starts], _slots(hashes), starts, stops)

    def runs(self) -> tuple[Positions, Hashes]:
        """The text and slot of every character 3-gram and 4-gram, spaces included."""
        texts, slots, hashes = [], [], self.points + np.uint32(SCRAMBLE)
        for length in range(2, max(LETTER_RUNS) + 1):
            hashes = hashes[:-1] * np.uint32(BASE) + self.points[length - 1 :]
            if length in LETTER_RUNS:
                owners = self.owners[length - 1 :]
                whole = owners == self.owners[: len(owners)]
                texts.append(owners[whole])
                slots.append(_slots(hashes[whole]))
        return np.concatenate(texts), np.concatenate(slots)


def _in_words(points: Hashes) -> NDArray[np.bool_]:
    """Letters, digits, combining marks, and an apostrophe inside a word, as in "isn't"."""
    present = np.flatnonzero(np.bincount(points))
    table = np.zeros(points.max(initial=0) + 1, bool)
    table[present] = [category(chr(point))[0] in "LNM" for point in present]
    in_word = table[points]
    is_apostrophe = (points == ord("'")) | (points == ord("’"))
    return np.asarray(in_word | (is_apostrophe & np.roll(in_word, 1) & np.roll(in_word, -1)))


def _powers(base: int, count: int) -> Hashes:
    """base**1 to base**count, modulo 2**32."""
    return np.cumprod(np.full(count, base, np.uint32), dtype=np.uint32)


def _slots(hashes: Hashes) -> Hashes:
    mixed = (hashes ^ (hashes >> 15)) * np.uint32(SCRAMBLE)
    return (mixed >> (32 - SLOT_BITS)).astype(np.uint32, copy=False)
