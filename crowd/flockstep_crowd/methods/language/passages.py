"""Embed texts whole and clause by clause.

A question is usually about one clause ("the waiter was rude"), which the embedding of a
whole text blurs with the rest.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep_crowd.methods.language.embedding import embed_texts

_MOST_CLAUSES = 24
_BOUNDARY = re.compile(
    r"(?<=[.!?;,])\s+|(?<=[。！？；])|\n|\s(?:and|but|although|though|however|while)\s", re.I
)


@dataclass(frozen=True)
class Passages:
    whole: NDArray[np.float32]  # (texts, dimensions)
    clauses: NDArray[np.float32]  # (clauses, dimensions), text after text
    starts: NDArray[np.intp]  # where each text's clauses begin; every text has one at least


def embed_passages(
    texts: Sequence[str], progress: Callable[[float], None] = lambda _: None, *, model: str = ""
) -> Passages:
    split = [_clauses(text) for text in texts]
    every = [*texts, *(clause for clauses in split for clause in clauses)]
    vectors = embed_texts(every, progress, model=model)
    counts = np.array([len(clauses) for clauses in split], dtype=np.intp)
    return Passages(vectors[: len(texts)], vectors[len(texts) :], np.cumsum(counts) - counts)


def _clauses(text: str) -> list[str]:
    """A lone word stays with the clause before it; a long text's clauses are joined in runs."""
    clauses: list[str] = []
    for piece in filter(None, map(str.strip, _BOUNDARY.split(text))):
        if clauses and " " not in piece and len(piece) < 12:
            clauses[-1] += f" {piece}"
        else:
            clauses.append(piece)
    run = len(clauses) // (_MOST_CLAUSES + 1) + 1
    return [" ".join(clauses[i : i + run]) for i in range(0, len(clauses), run)] or [text]
