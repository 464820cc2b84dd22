"""Find features that say nearly the same thing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flockstep_explain.forest.codes import Codes
from flockstep_explain.measures.bins import Binned
from flockstep_explain.measures.information import mutual_information
from flockstep_explain.measures.results import Twin
from flockstep_features.reference.encoding import Floats

TWIN = 0.95
SAMPLE_ROWS = 10_000
MAX_LEVELS = 512


def find_twins(features: Sequence[Sequence[Binned]]) -> list[tuple[Twin, ...]]:
    """Each feature's twins, closest first. Every column of either has a twin in the other."""
    starts = np.cumsum([0, *map(len, features)])[:-1]
    if not len(starts):
        return []
    by_column = _similarities([column for feature in features for column in feature])
    covered = np.minimum.reduceat(np.maximum.reduceat(by_column, starts, axis=1), starts, axis=0)
    similarity: Floats = np.minimum(covered, covered.T)
    np.fill_diagonal(similarity, 0)
    return [
        tuple(Twin(int(j), float(row[j])) for j in np.argsort(-row)[: (row >= TWIN).sum()])
        for row in similarity
    ]


def twin_groups(twins: Sequence[Sequence[Twin]]) -> list[list[int]]:
    """Twins of twins belong together."""
    groups: list[set[int]] = []
    for index, own in enumerate(twins):
        if own:
            members = {index, *(twin.feature for twin in own)}
            linked = [group for group in groups if group & members]
            groups = [group for group in groups if group not in linked] + [members.union(*linked)]
    return [sorted(group) for group in groups]


def _similarities(columns: list[Binned]) -> Floats:
    """Rank correlation between numbers. With a category: the share of information in common."""
    n_rows = len(columns[0].codes)
    rows = np.random.default_rng(0).permutation(n_rows)[:SAMPLE_ROWS]
    sample = [column.codes[rows] if n_rows > SAMPLE_ROWS else column.codes for column in columns]
    ranks = np.stack([_unit_ranks(*pair) for pair in zip(sample, columns, strict=True)])
    similarity: Floats = np.minimum(np.abs(ranks @ ranks.T), 1).astype(np.float64)
    if all(column.ordered for column in columns):
        return similarity

    units = np.arange(len(rows))
    coarse = [
        Binned(np.minimum(codes, MAX_LEVELS - 1), min(column.size, MAX_LEVELS), column.ordered)
        for codes, column in zip(sample, columns, strict=True)
    ]
    own = [mutual_information(column, column, units).value for column in coarse]
    categories = [i for i, column in enumerate(columns) if not column.ordered]
    pairs = (
        (i, j) for i in categories for j, other in enumerate(columns) if other.ordered or j > i
    )
    for i, j in pairs:
        less, more = sorted((own[i], own[j]))
        if less > TWIN**2 * more:
            # The root puts this near the scale of a correlation.
            shared = (mutual_information(coarse[i], coarse[j], units).value / more) ** 0.5
            similarity[i, j] = similarity[j, i] = min(shared, 1)
    return similarity


def _unit_ranks(codes: Codes, column: Binned) -> NDArray[np.float32]:
    """Centred mid-ranks of length 1, with missing in the middle. All 0 for a category."""
    counts = np.bincount(codes, minlength=column.size)
    known = counts[:-1]
    rank = np.append(np.cumsum(known) - known / 2 - known.sum() / 2, 0)
    length = np.sqrt(counts @ rank**2)
    scaled = rank / length if column.ordered and length else np.zeros(column.size)
    return np.asarray(scaled.astype(np.float32)[codes])
