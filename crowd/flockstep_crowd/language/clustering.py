"""Group phrases by meaning."""

import numpy as np
from numpy.typing import NDArray

from flockstep_crowd.language.vectors import Vectors, centred, group_sums, nearest, unit

UNASSIGNED = -1
Labels = NDArray[np.intp]


def cluster_phrases(vectors: Vectors) -> Labels:
    from hdbscan import HDBSCAN

    if len(vectors) < 4:
        return np.full(len(vectors), UNASSIGNED)
    size = max(2, round(0.3 * len(vectors) ** 0.5))
    return np.asarray(HDBSCAN(size, min_samples=1).fit_predict(centred(vectors)), dtype=np.intp)


def most_central(vectors: Vectors) -> int:
    return int((vectors @ vectors.mean(axis=0)).argmax())


def assign_to_clusters(vectors: Vectors, members: Vectors, member_clusters: Labels) -> Labels:
    if len(vectors) == 0 or len(members) == 0:
        return np.full(len(vectors), UNASSIGNED)
    ids, groups = np.unique(member_clusters, return_inverse=True)
    closest, cosine = nearest(vectors, unit(group_sums(members, groups)))
    return np.where(cosine > 0.55, ids[closest], UNASSIGNED)
