"""Group phrases by meaning.

No one setting of HDBSCAN suits every round, so it is run at many and the runs vote:

1. Subtract the round's mean, and scale down the top principal components, which would dominate.
2. For each of several k, average every phrase with its k nearest neighbours, and run HDBSCAN
   at several cluster sizes. Cuts of an average-linkage tree are runs too.
3. Phrases that many runs put together form a cluster. Runs with a better silhouette count more.
4. Clusters that say the same are joined, and phrases that fit nowhere are left unassigned.

Opposites ("has flowers", "no flowers") share a cluster: it is a topic, with no direction.
"""

import numpy as np

from flockstep_crowd.methods.language.cluster_runs import Labels, centre_cosines, togetherness
from flockstep_crowd.methods.language.vectors import (
    Vectors,
    centred,
    distinct,
    group_sums,
    nearest,
    unit,
)

UNASSIGNED = -1

_TOGETHER = 0.42  # the share of the vote that puts phrases in one cluster
_FEWEST = 20  # distinct phrases; fewer are too few for HDBSCAN to estimate a density
_MOST = 2500  # beyond this a sample is clustered, and the rest join the nearest cluster
_MOST_MISFITS = 0.08

# Cosines between vectors from `embed_phrases`, whose scale is about the same for every model.
_SAME = 0.82
_PARAPHRASE = 0.7
_RELATED = 0.4
_STRAY = 0.28  # a phrase with no neighbour as close as this is in no cluster
_LINK_BETWEEN = (0.35, 0.52)
_LINK_AMONG_UNRELATED = 0.5
# A cosine to a cluster's centre, once the round's mean is taken away.
_FITS = 0.15


def cluster_phrases(vectors: Vectors) -> Labels:
    """Each phrase's cluster, numbered from the largest, or UNASSIGNED. Vectors have length 1."""
    if len(vectors) == 0:
        return np.zeros(0, dtype=np.intp)
    # Many copies of a phrase would be each other's only neighbours, and never meet its synonyms.
    points, position = distinct(vectors)
    # HDBSCAN would find groups even among phrases that have nothing in common.
    closeness = _nearest_cosines(points)
    if np.median(closeness) < _RELATED:
        labels = _by_similarity(points, _LINK_AMONG_UNRELATED)
    elif len(points) < _FEWEST:
        labels = _by_similarity(points, _LINK_BETWEEN[0])
    else:
        labels = np.where(closeness < _STRAY, UNASSIGNED, _by_vote(points))
    # A phrase that fits nowhere is still a cluster if it was written more than once.
    alone = labels.max() + 1 + np.arange(len(labels))
    return _numbered_by_size(np.where(labels < 0, alone, labels)[position])


def most_central(vectors: Vectors) -> int:
    """The position of the phrase that is most like the others."""
    return int((vectors @ vectors.mean(axis=0)).argmax())


def assign_to_clusters(vectors: Vectors, members: Vectors, member_clusters: Labels) -> Labels:
    """Put new phrases in existing clusters, or leave them UNASSIGNED if they say something new.

    An owner may have merged unlike phrases, whose centre resembles none of them. So a phrase
    follows the member that it is most like, provided that it is about as close to that member
    as members are to each other.
    """
    if len(vectors) == 0 or len(members) == 0:
        return np.full(len(vectors), UNASSIGNED)
    closest, cosine = nearest(vectors, members)
    needed = np.full(len(vectors), _PARAPHRASE)
    for cluster in np.unique(member_clusters[closest]):
        own = distinct(members[member_clusters == cluster])[0][:_MOST]
        if len(own) > 1:
            usual = np.median((own @ own.T - 2 * np.eye(len(own))).max(axis=1))
            needed[member_clusters[closest] == cluster] = np.clip(
                usual - 0.15, _RELATED, _PARAPHRASE
            )
    return np.where(cosine >= needed, member_clusters[closest], UNASSIGNED)


def _nearest_cosines(points: Vectors) -> Vectors:
    """Each phrase's cosine to the closest other one, among a sample that bounds the work."""
    blocks = []
    for start in range(0, len(points), _MOST):
        cosines = points[start : start + _MOST] @ points[:_MOST].T
        if start == 0:
            np.fill_diagonal(cosines, -1)
        blocks.append(cosines.max(axis=1))
    return np.concatenate(blocks)


def _by_vote(points: Vectors) -> Labels:
    around_mean = centred(points)
    sample = np.sort(np.random.default_rng(0).permutation(len(points))[:_MOST])
    voted = _linked(togetherness(points[sample], around_mean[sample]), _TOGETHER)
    labels = nearest(around_mean, unit(group_sums(around_mean[sample], voted)))[0]
    labels[sample] = voted

    # Centring exaggerates small differences, so the uncentred cosines decide.
    means = group_sums(points, labels) / np.bincount(labels)[:, None]
    labels = _linked(means @ means.T, _SAME)[labels]
    own = np.arange(len(labels)), labels
    fit = centre_cosines(around_mean, labels)[own]
    plain_fit = centre_cosines(points, labels)[own]
    misfit = (fit < np.minimum(_FITS, np.quantile(fit, _MOST_MISFITS))) & (plain_fit < _PARAPHRASE)
    return np.where(misfit, UNASSIGNED, labels)


def _by_similarity(points: Vectors, least: float) -> Labels:
    """Join phrases that are more alike than most pairs in the round."""
    sample = points[:_MOST]
    cosines = sample @ sample.T
    pairs = cosines[np.triu_indices(len(sample), 1)]
    above_most = pairs.mean() + pairs.std() / 2 - 1e-4 if pairs.size else 0
    threshold = np.clip(above_most, least, _LINK_BETWEEN[1])
    closest, cosine = nearest(points, sample)
    return np.where(cosine < threshold, UNASSIGNED, _linked(cosines, float(threshold))[closest])


def _linked(similarity: Vectors, threshold: float) -> Labels:
    """Join groups for as long as their mean similarity reaches the threshold."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(similarity) == 1:
        return np.zeros(1, dtype=np.intp)
    distances = squareform(np.maximum(1 - similarity, 0), checks=False)
    groups = fcluster(linkage(distances, "average"), 1 - threshold, "distance")
    return np.asarray(groups - 1, dtype=np.intp)


def _numbered_by_size(labels: Labels) -> Labels:
    """Equal clusters are numbered in order of appearance. One phrase is not a cluster."""
    _, first, position, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    numbers = np.lexsort((first, -sizes)).argsort()
    return np.where(sizes > 1, numbers, UNASSIGNED)[position]
