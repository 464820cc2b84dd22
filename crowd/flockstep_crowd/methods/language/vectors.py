"""Small operations on arrays of embeddings, with one vector in each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating[Any]]


def unit(vectors: Vectors) -> NDArray[np.float32]:
    """Rows of length 1, whose products are cosines. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-6), dtype=np.float32)


def group_sums(vectors: Vectors, groups: NDArray[np.intp]) -> NDArray[np.float32]:
    """Row g is the sum of group g's vectors. Negative groups are left out."""
    members = groups == np.arange(groups.max() + 1)[:, None]
    return np.asarray(members.astype(np.float32) @ vectors, dtype=np.float32)


def centred(vectors: Vectors) -> NDArray[np.float32]:
    """Subtract the mean (the study's general topic), and scale rows to length 1 again."""
    return unit(vectors - vectors.mean(axis=0))


def nearest(vectors: Vectors, among: Vectors) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """For each vector, the closest row of `among` and its cosine, in blocks that bound memory."""
    blocks = (vectors[start : start + 1000] @ among.T for start in range(0, len(vectors), 1000))
    rows, cosines = zip(
        *((block.argmax(axis=1), block.max(axis=1)) for block in blocks), strict=True
    )
    return np.concatenate(rows), np.concatenate(cosines)


def distinct(vectors: Vectors) -> tuple[Vectors, NDArray[np.intp]]:
    """Each row once, in an order that ignores the input's, and where each input row went."""
    rows = np.ascontiguousarray(vectors).view(f"V{vectors.shape[1] * vectors.itemsize}").ravel()
    _, first, position = np.unique(rows, return_index=True, return_inverse=True)
    return vectors[first], position
