"""A related table for a local project, read as a server reads it."""

from collections.abc import Mapping, Sequence
from typing import Any

from flockstep.client.uploads import Data
from flockstep.local.data import as_file
from flockstep.local.ledger import Ledger
from flockstep.related.links import complete_link, table_name
from flockstep.related.reading import read_related
from flockstep.tables.schema import ReadOptions


def with_table(
    ledger: Ledger,
    events: Data,
    options: ReadOptions,
    name: str,
    given: Mapping[str, Any],
    exclude: Sequence[str] | None,
) -> tuple[Ledger, Sequence[str]]:
    """The ledger to use from now on (a new one if a table is replaced), and notes on the table.

    The options that are not given are those of the table being replaced.
    """
    data = ledger.data
    name = table_name(name)
    old, excluded = data.related.tables.get(name), data.excluded.get(name, [])
    link = complete_link(given, old.link if old else None)
    with as_file(events) as path:
        table, excluded, notes = read_related(
            path,
            options,
            name=name,
            link=link,
            rows=data.frame,
            splits=data.splits,
            types=data.kinds,
            target=data.target,
            ordered=data.problem.ordered,
            exclude=excluded if exclude is None else exclude,
            excluded_before=excluded,
            formats=data.formats,
            replacing=old,
        )
    if old is None:
        data.attach(table, excluded)
        return ledger, notes
    renewed = data.next_version(data.frame, data.splits)
    renewed.attach(table, excluded)
    return ledger.moved_to(renewed), notes
