"""K-means on standardised variables."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from threadpoolctl import threadpool_limits

from flockstep.errors import InputError
from flockstep.model.design import Floats

TRIED = range(2, 9)
SILHOUETTE_ROWS = 1500
STARTS = 5


@dataclass(frozen=True)
class Clustering:
    centres: Floats  # (clusters, variables), the largest cluster first
    labels: NDArray[np.intp]
    silhouette: float


def k_means(points: Floats, k: int, progress: Callable[[float, str], None]) -> Clustering:
    """If `k` is 0, the number of clusters with the best silhouette score is chosen."""
    distinct = len(np.unique(points.round(6), axis=0))
    if distinct < max(k, 2):
        raise InputError(
            f"The rows take only {distinct} different values on these columns, too few for "
            f"{max(k, 2)} clusters. Choose more columns, or fewer clusters."
        )
    judged = np.random.default_rng(0).permutation(len(points))[:SILHOUETTE_ROWS]
    distances = pairwise_distances(points[judged])
    choices = [k] if k else [size for size in TRIED if size <= distinct]
    found: list[Clustering] = []
    for size in choices:
        progress(len(found) / len(choices), f"Trying {size} clusters")
        with threadpool_limits(1, user_api="openmp"):
            model = KMeans(size, n_init=STARTS, random_state=0).fit(points)
        sizes = np.bincount(model.labels_, minlength=size)
        order = np.argsort(-sizes, kind="stable")
        labels = np.argsort(order)[model.labels_]
        silhouette = 0.0
        if 1 < len(set(labels[judged])) < len(judged):
            silhouette = float(silhouette_score(distances, labels[judged], metric="precomputed"))
        found.append(
            Clustering(model.cluster_centers_[order[: np.count_nonzero(sizes)]], labels, silhouette)
        )
    return max(found, key=lambda clustering: clustering.silhouette)
