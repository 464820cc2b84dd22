"""How far people agree: the raw share, and Krippendorff's alpha for nominal answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.intp]  # (items, answers): how many people gave that answer for that item


@dataclass(frozen=True)
class Agreement:
    raw: float | None  # the probability that a second vote on an item repeats the first
    alpha: float | None  # 1 is perfect and 0 is chance; None unless those items' votes vary
    items: int  # those with two votes or more: the others say nothing about agreement
    varies: bool  # False when every vote is the same


def agreement(counts: Counts) -> Agreement:
    """alpha = 1 - observed disagreement / the disagreement of votes drawn from any two items."""
    varies = bool(np.count_nonzero(counts.sum(axis=0)) > 1)
    paired = counts[counts.sum(axis=1) > 1]
    if not len(paired):
        return Agreement(raw=None, alpha=None, items=0, varies=varies)

    pooled = paired.sum(axis=0)
    raw = float(np.average(_matching_pairs(paired), weights=paired.sum(axis=1)))
    by_chance = float(_matching_pairs(pooled))
    alpha = 1 - (1 - raw) / (1 - by_chance) if by_chance < 1 else None
    return Agreement(raw=raw, alpha=alpha, items=len(paired), varies=varies)


def _matching_pairs(counts: Counts) -> NDArray[np.float64]:
    """The share of pairs of votes that give the same answer."""
    total = counts.sum(axis=-1)
    return np.asarray((counts * (counts - 1)).sum(axis=-1) / (total * (total - 1)))
