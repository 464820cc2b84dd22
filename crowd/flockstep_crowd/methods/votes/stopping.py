"""Whether an item needs another vote. It reads that item's votes alone, so it runs at each vote."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

MAX_VOTES = 7
ORDINARY = 0.8  # the reliability assumed for a new person
SETTLED = 1.3  # the lead that settles an item, counted in new people's votes


def needs_vote(
    answers: Sequence[Any],
    reliabilities: Sequence[float | None] | None = None,
    *,
    max_votes: int = MAX_VOTES,
) -> bool:
    """Ask until one answer leads by two ordinary votes, or by one from a very reliable person.

    A tie in the count is always asked again, whoever voted.
    """
    first, second, *_ = sorted([*Counter(answers).values(), 0, 0], reverse=True)
    return len(answers) < max_votes and (first == second or _lead(answers, reliabilities) < SETTLED)


def doubt(answers: Sequence[Any], reliabilities: Sequence[float | None] | None = None) -> float:
    """1 for an item that is unvoted or tied, falling towards 0 as one answer pulls ahead."""
    return 1 / (1 + _lead(answers, reliabilities))


def weight_of(reliability: float | None) -> float:
    """How many ordinary votes this person's vote is worth."""
    return 1.0 if reliability is None else _log_odds(reliability) / _log_odds(ORDINARY)


def _lead(answers: Sequence[Any], reliabilities: Sequence[float | None] | None) -> float:
    support: defaultdict[Any, float] = defaultdict(float)
    for answer, reliability in zip(answers, reliabilities or [None] * len(answers), strict=True):
        support[answer] += weight_of(reliability)
    first, second, *_ = sorted([*support.values(), 0.0, 0.0], reverse=True)
    return first - second


def _log_odds(reliability: float) -> float:
    bounded = min(max(reliability, 0.5), 0.95)
    return math.log(bounded / (1 - bounded))
