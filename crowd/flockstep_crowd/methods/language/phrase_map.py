"""Lay phrases out on a plane, with those of like meaning close together."""

import numpy as np
from numpy.typing import NDArray

from flockstep_crowd.methods.language.vectors import Vectors, centred, distinct, nearest

_MOST_LAID_OUT = 1000
_FEWEST_FOR_NEIGHBOURS = 8


def map_phrases(vectors: Vectors) -> NDArray[np.float64]:
    """Shape (phrases, 2), within [0, 1]. The same phrases always give the same map.

    t-SNE places up to 1,000 distinct phrases; any others sit beside the nearest of those.
    """
    if len(vectors) == 0:
        return np.zeros((0, 2))
    random = np.random.default_rng(0)
    points = centred(vectors)
    placed = random.permutation(distinct(points)[0])[:_MOST_LAID_OUT]
    layout = _fit_to_square(_lay_out(placed))[nearest(points, placed)[0]]
    # Copies of a phrase are spread a little, so that each can be seen and picked.
    return np.asarray(0.03 + 0.94 * layout + random.uniform(-0.01, 0.01, layout.shape))


def _lay_out(points: Vectors) -> Vectors:
    if len(points) < _FEWEST_FOR_NEIGHBOURS:
        left, singular, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        return np.pad(left * singular, ((0, 0), (0, 2)))[:, :2]
    from sklearn.manifold import TSNE

    perplexity = min(30, len(points) / 4)
    return np.asarray(
        TSNE(perplexity=perplexity, max_iter=400, random_state=0).fit_transform(points)
    )


def _fit_to_square(layout: Vectors) -> NDArray[np.float64]:
    middle = (layout.max(axis=0) + layout.min(axis=0)) / 2
    return np.asarray(
        0.5 + (layout - middle) / np.maximum(np.ptp(layout, axis=0), 1e-3), np.float64
    )
