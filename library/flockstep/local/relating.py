"""A related table for a local project, read as a server reads it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from flockstep.client.uploads import Data
from flockstep.errors import InputError
from flockstep.local.data import as_file
from flockstep.local.ledger import Ledger
from flockstep.related.links import Link, table_name
from flockstep.related.reading import read_related
from flockstep.tables.schema import ReadOptions


def with_table(
    ledger: Ledger,
    events: Data,
    options: ReadOptions,
    name: str | None,
    link: Link,
    exclude: Sequence[str],
) -> tuple[Ledger, Sequence[str]]:
    """The ledger to go on with, which is a new one if a table is replaced, and what was noticed."""
    data = ledger.data
    if name is None and isinstance(events, pd.DataFrame):
        raise InputError('Say what features are to call the table, as in name="orders".')
    name = table_name(name or Path(str(events)).stem)
    with as_file(events) as path:
        table, _, notes = read_related(
            path,
            options,
            name=name,
            link=link,
            rows=data.frame,
            splits=data.splits,
            types=data.kinds,
            target=data.target,
            ordered=data.problem.ordered,
            exclude=exclude,
            formats=data.formats,
            replacing=data.related.tables.get(name),
        )
    if name not in data.related.tables:
        data.attach(table)
        return ledger, notes
    renewed = data.next_version(data.frame, data.splits)
    renewed.attach(table)
    return ledger.moved_to(renewed), notes
