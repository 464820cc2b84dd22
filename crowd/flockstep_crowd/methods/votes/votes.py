"""What one person said about one item."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple


class Vote(NamedTuple):
    """Each field is any hashable value: a database key, or text from a file."""

    item: Any
    person: Any
    answer: Any


def tallies(votes: Iterable[Vote]) -> list[tuple[Counter[Any], int]]:
    """How often each answer was given to an item, and how many items had those very votes."""
    by_item: defaultdict[Any, list[Any]] = defaultdict(list)
    for item, _, answer in votes:
        by_item[item].append(answer)
    alike = Counter(map(tuple, by_item.values()))
    return [(Counter(answers), items) for answers, items in alike.items()]
