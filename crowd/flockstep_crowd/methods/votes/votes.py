"""What one person said about one item."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple


class Vote(NamedTuple):
    """Each field is any hashable value: a database key, or text from a file."""

    item: Any
    person: Any
    answer: Any


def tallies(votes: Iterable[Vote]) -> list[Counter[Any]]:
    """How often each answer was given, item by item."""
    by_item: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
    for vote in votes:
        by_item[vote.item][vote.answer] += 1
    return list(by_item.values())
