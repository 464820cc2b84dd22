"""Find twins: features that carry nearly the same information."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flockstep.compute.compiling import kernel
from flockstep.measures.information import mutual_information
from flockstep.measures.results import Twin
from flockstep.model.design import Floats
from flockstep.model.forest.codes import Codes, Ints
from flockstep.stats.binning import Binned
from flockstep.stats.sampling import sample_rows

TWIN = 0.95
SAMPLE_ROWS = 10_000
MAX_LEVELS = 512


def find_twins(features: Sequence[Sequence[Binned]], first: int = 0) -> list[tuple[Twin, ...]]:
    """The twins of each feature from `first` on, closest first.

    Two features are twins if each column of either one has a twin in the other.
    """
    starts = np.cumsum([0, *map(len, features)])[:-1]
    if not len(starts):
        return []
    by_column = _similarities([column for feature in features for column in feature], starts[first])
    own = starts[first:] - starts[first]
    similarity = np.minimum(
        np.minimum.reduceat(np.maximum.reduceat(by_column, starts, axis=1), own, axis=0),
        np.minimum.reduceat(np.maximum.reduceat(by_column, own, axis=0), starts, axis=1),
    )
    np.fill_diagonal(similarity[:, first:], 0)
    return [_closest(row) for row in similarity]


def twin_groups(twins: Sequence[Sequence[Twin]]) -> list[list[int]]:
    """The connected groups of twins."""
    groups: list[set[int]] = []
    for index, own in enumerate(twins):
        if own:
            members = {index, *(twin.feature for twin in own)}
            linked = [group for group in groups if group & members]
            groups = [group for group in groups if group not in linked] + [members.union(*linked)]
    return [sorted(group) for group in groups]


def _closest(similarity: Floats) -> tuple[Twin, ...]:
    twins = [Twin(int(j), float(similarity[j])) for j in np.flatnonzero(similarity >= TWIN)]
    return tuple(sorted(twins, key=lambda twin: -twin.similarity))


def _similarities(columns: list[Binned], first: int) -> Floats:
    """Of `columns[first:]` with all: rank correlation, or with a category, shared information."""
    rows = sample_rows(len(columns[0].codes), SAMPLE_ROWS)
    sample = np.stack([column.codes[rows] for column in columns])
    ranks = np.stack([_unit_ranks(*pair) for pair in zip(sample, columns, strict=True)])
    similarity: Floats = np.minimum(np.abs(ranks[first:] @ ranks.T), 1).astype(np.float64)
    ordered = np.array([column.ordered for column in columns])
    if ordered.all():
        return similarity

    sample, units = np.minimum(sample, MAX_LEVELS - 1), np.arange(len(rows))
    coarse = [
        Binned(codes, min(column.n_bins, MAX_LEVELS - 1), column.categorical)
        for codes, column in zip(sample, columns, strict=True)
    ]
    own = np.array([mutual_information(column, column, units).value for column in coarse])
    places, counts = range(len(columns)), np.zeros((MAX_LEVELS, MAX_LEVELS), np.int32)
    entropy = np.array([_joint_entropies(sample, i, np.array([i]), counts)[0] for i in places])
    for i in places[first:]:
        needed = TWIN**2 * np.maximum(own[:i], own[i])
        alike = np.minimum(own[:i], own[i]) > needed
        others = np.flatnonzero(alike & ~(ordered[:i] & ordered[i]))
        # Uncorrected MI is an upper bound, and much faster, so it screens the pairs first.
        at_most = entropy[i] + entropy[others] - _joint_entropies(sample, i, others, counts)
        for j in others[at_most >= needed[others]]:
            shared = mutual_information(coarse[i], coarse[j], units).value / max(own[i], own[j])
            # The square root puts this near the scale of a correlation.
            similarity[i - first, j] = min(shared**0.5, 1)
            if j >= first:
                similarity[j - first, i] = similarity[i - first, j]
    return similarity


@kernel
def _joint_entropies(sample: Codes, i: int, others: Ints, counts: NDArray[np.int32]) -> Floats:
    """Of column i with each of the others. `counts` is scratch, and is left all 0."""
    n_rows, entropies = sample.shape[1], np.zeros(len(others))
    for place in range(len(others)):
        x, y = sample[i], sample[others[place]]
        for row in range(n_rows):
            counts[x[row], y[row]] += 1
        for row in range(n_rows):
            share = counts[x[row], y[row]] / n_rows
            if share:
                entropies[place] -= share * np.log(share)
                counts[x[row], y[row]] = 0
    return entropies


def _unit_ranks(codes: Codes, column: Binned) -> NDArray[np.float32]:
    """Centred mid-ranks of length 1, with missing in the middle. All 0 for a category."""
    counts = np.bincount(codes, minlength=column.size)
    known = counts[:-1]
    rank = np.append(np.cumsum(known) - known / 2 - known.sum() / 2, 0)
    length = np.sqrt(counts @ rank**2)
    scaled = rank / length if column.ordered and length else np.zeros(column.size)
    return np.asarray(scaled.astype(np.float32)[codes])
