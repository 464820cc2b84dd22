"""Cluster the same phrases many ways, and count how often each pair ends up together."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from flockstep_crowd.methods.language.vectors import Vectors, group_sums, unit

# Each of these is multiplied by the square root of the number of phrases.
_NEIGHBOURS = (0.25, 0.35, 0.5, 0.7, 0.9, 1.2)
_CLUSTER_SIZES = (0.2, 0.3, 0.5, 0.8)
_CLUSTER_COUNTS = np.geomspace(0.8, 2, 12)

_SILHOUETTE_STEP = 0.05  # a run that is better by this much counts e times as much

Labels = NDArray[np.intp]


def togetherness(points: Vectors, around_mean: Vectors) -> Vectors:
    """(phrases, phrases): the weighted share of runs that put two phrases in one cluster."""
    damped = _damped(around_mean)
    runs = [_settled(points, run) for run in chain(_hdbscan_runs(damped), _linkage_runs(damped))]
    weights = np.exp([_silhouette(around_mean, run) / _SILHOUETTE_STEP for run in runs])
    together = np.zeros((len(points), len(points)), dtype=np.float32)
    for run, weight in zip(runs, weights / weights.sum(), strict=True):
        together += np.float32(weight) * (run[:, None] == run)
    return together


def _damped(points: Vectors) -> Vectors:
    """Partial whitening: each principal component's standard deviation becomes its square root."""
    if len(points) <= points.shape[1]:
        variances, directions = np.linalg.eigh(points @ points.T)
        return unit(directions * np.maximum(variances, 0) ** 0.25)
    variances, directions = np.linalg.eigh(points.T @ points)
    return unit(points @ directions * np.maximum(variances, 1e-3) ** -0.25)


def _hdbscan_runs(points: Vectors) -> Iterator[Labels]:
    # hdbscan has no public way to cut one tree at several sizes, which is four times less work.
    from hdbscan import hdbscan
    from hdbscan._hdbscan_tree import compute_stability, condense_tree, get_clusters

    def scaled(factors: tuple[float, ...]) -> list[int]:
        return [max(1, round(factor * len(points) ** 0.5)) for factor in factors]

    cosines = points @ points.T
    np.fill_diagonal(cosines, 2)  # each phrase comes first among its own neighbours
    ranked = np.argsort(-cosines, axis=1)
    for k in scaled(_NEIGHBOURS):
        graph = np.zeros_like(cosines)
        np.put_along_axis(graph, ranked[:, : k + 1], 1, axis=1)
        graph = np.maximum(graph, graph.T)
        smooth = unit(graph @ unit(graph @ unit(graph @ points)))
        tree = hdbscan(_distances(smooth), min_samples=1, metric="precomputed")[4]
        for size in scaled(_CLUSTER_SIZES):
            condensed = condense_tree(tree, max(size, 2))
            labels = get_clusters(condensed, compute_stability(condensed))[0]
            if labels.max() > 0:
                yield labels


def _linkage_runs(points: Vectors) -> Iterator[Labels]:
    """Average linkage finds the small, tight groups that HDBSCAN folds into their neighbours."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    tree = linkage(squareform(_distances(points), checks=False), "average")
    for factor in _CLUSTER_COUNTS:
        yield fcluster(tree, round(factor * len(points) ** 0.5), "maxclust") - 1


def _distances(points: Vectors) -> NDArray[np.float64]:
    return np.asarray(np.sqrt(np.maximum(2 - 2 * points @ points.T, 1e-8)), dtype=np.float64)


def _settled(points: Vectors, labels: Labels) -> Labels:
    """Assign HDBSCAN's noise points to the nearest centres, then take two k-means steps."""
    labels = np.where(labels < 0, centre_cosines(points, labels).argmax(axis=1), labels)
    for _ in range(2):
        labels = np.unique(centre_cosines(points, labels).argmax(axis=1), return_inverse=True)[1]
    return labels


def centre_cosines(points: Vectors, labels: Labels) -> Vectors:
    """(phrases, clusters). A phrase is left out of its own cluster's centre."""
    sums = group_sums(points, labels)
    own = (labels[:, None] == np.arange(len(sums))).astype(np.float32)
    products = points @ sums.T
    squared_lengths = (sums**2).sum(axis=1) + own * (1 - 2 * products)
    return np.asarray((products - own) / np.sqrt(np.maximum(squared_lengths, 1e-3)))


def _silhouette(points: Vectors, labels: Labels) -> float:
    """The mean cosine silhouette. Sums of vectors give it without any pairwise distances."""
    own = labels[:, None] == np.arange(labels.max() + 1)
    others = own.sum(axis=0) - own
    distance = 1 - (points @ group_sums(points, labels).T - own) / np.maximum(others, 1)
    within, between = distance[own], np.where(own, 2, distance).min(axis=1)
    scores = (between - within) / np.maximum(np.maximum(within, between), 1e-6)
    return float((scores * (others[own] > 0)).mean()) if own.shape[1] > 1 else 0.0
