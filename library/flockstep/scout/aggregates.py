"""Aggregates of related tables, each over all of its windows at once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from flockstep.events import Aggregate
from flockstep.scout.names import listed, spaced
from flockstep.scout.suggestions import Idea
from flockstep.scout.survey import Survey


def aggregate_ideas(survey: Survey) -> Iterator[Idea]:
    windows: dict[Aggregate, list[Aggregate]] = defaultdict(list)
    for aggregate in filter(None, map(Aggregate.parse, survey.aggregates)):
        windows[replace(aggregate, days=None)].append(aggregate)
    for whole, found in windows.items():
        found.sort(key=lambda one: one.days or float("inf"))
        what = spaced(whole.name.partition(": ")[2])
        why = f"The {what} in each row's {spaced(whole.table)}"
        if days := [f"{one.days:g}" for one in found if one.days]:
            why += f", over the last {listed(days)} days" + ", and ever" * (whole in found)
        inputs = tuple(one.name for one in found)
        name = spaced((whole if len(found) > 1 else found[0]).name)
        why += ". The main table has no such column."
        yield Idea(name, why, inputs, None, tuple(survey.columns[name] for name in inputs))
