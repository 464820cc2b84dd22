"""How far people agree: the raw share, and Krippendorff's alpha for nominal answers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flockstep_crowd.methods.votes.votes import Vote, tallies


@dataclass(frozen=True)
class Agreement:
    raw: float | None  # the chance that a second vote on an item repeats the first
    alpha: float | None  # 1 is perfect and 0 is chance; None without two kinds of answer to pair
    items: int  # those with two votes or more: the others say nothing about agreement
    varies: bool  # False when every vote is the same


def agreement(votes: Iterable[Vote]) -> Agreement:
    """alpha = 1 - observed disagreement / the disagreement of votes drawn from any two items."""
    counted = tallies(votes)
    varies = len({answer for tally, _ in counted for answer in tally}) > 1
    paired = [(tally, items) for tally, items in counted if tally.total() > 1]
    if not paired:
        return Agreement(raw=None, alpha=None, items=0, varies=varies)

    pooled: Counter[Any] = Counter()
    for tally, items in paired:
        pooled.update({answer: items * count for answer, count in tally.items()})
    raw = sum(n * tally.total() * _matching_pairs(tally) for tally, n in paired) / pooled.total()
    alpha = 1 - (1 - raw) / (1 - _matching_pairs(pooled)) if len(pooled) > 1 else None
    return Agreement(raw=raw, alpha=alpha, items=sum(n for _, n in paired), varies=varies)


def _matching_pairs(tally: Counter[Any]) -> float:
    """The share of pairs of votes that give the same answer."""
    total = tally.total()
    return sum(count * (count - 1) for count in tally.values()) / (total * (total - 1))
