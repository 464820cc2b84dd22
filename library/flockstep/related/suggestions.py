"""The aggregates of a related table that are worth trying."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd

from flockstep.events import OF_NUMBERS, Aggregate, Link
from flockstep.tables.schema import Kind
from flockstep.tables.wording import spell

MOST = 200
WINDOWS = (30, 90, 365, 7)  # days
FILTERS_PER_COLUMN = 5
MIN_KEYS_PER_FILTER = 20  # a rarer value is no use, and its name could identify a row


def sensible_aggregates(
    name: str, link: Link, kinds: dict[str, Kind], shown: pd.DataFrame
) -> list[Aggregate]:
    """The simplest come first. Values for `where` come from `shown`, which anyone may see."""
    return list(islice(_candidates(name, link, kinds, shown), MOST))


def _candidates(
    name: str, link: Link, kinds: dict[str, Kind], shown: pd.DataFrame
) -> Iterator[Aggregate]:
    def of_kind(*wanted: Kind) -> list[str]:
        return [column for column, kind in kinds.items() if kind in wanted]

    numbers, labels = of_kind(Kind.NUMBER), of_kind(Kind.CATEGORY, Kind.TEXT)
    if link.lookup:
        usable = of_kind(Kind.NUMBER, Kind.BOOLEAN, Kind.CATEGORY)
        yield from (Aggregate(name, "value", column) for column in usable)
        return
    yield Aggregate(name, "count")
    if link.is_dated:
        yield from (Aggregate(name, f"days since {which}") for which in ("last", "first"))
    yield from (Aggregate(name, function, c) for function in OF_NUMBERS for c in numbers)
    yield from (Aggregate(name, "mean", column) for column in of_kind(Kind.BOOLEAN))
    yield from (
        Aggregate(name, f, c) for f in ("distinct count", "commonest value") for c in labels
    )
    if link.is_dated:
        yield from (Aggregate(name, "last", c) for c in of_kind(Kind.NUMBER, Kind.CATEGORY))
        for days in WINDOWS:
            yield Aggregate(name, "count", days=days)
            yield from (Aggregate(name, "sum", column, days) for column in numbers)
    for column in labels:
        keys = shown[link.event_key].groupby(shown[column]).nunique()
        for value in keys[keys >= MIN_KEYS_PER_FILTER].nlargest(FILTERS_PER_COLUMN).index:
            aggregate = Aggregate(name, "count", where=(column, spell(value)))
            if Aggregate.parse(aggregate.name) == aggregate:
                yield aggregate
