"""A local project's data with new rows, by the same steps as a server's."""

from flockstep.appending import Current, Uploaded, append_rows
from flockstep.client.uploads import Data
from flockstep.local.data import Dataset, as_file
from flockstep.related.reading import check_against
from flockstep.tables.growth import read_new_rows
from flockstep.tables.schema import ReadOptions, Use


def with_rows(data: Dataset, rows: Data, options: ReadOptions) -> tuple[Dataset, list[str]]:
    """The grown data, and notes on the new rows. `data` is not changed."""
    with as_file(rows) as path:
        new = read_new_rows(
            path, options, types=data.kinds, formats=data.formats, target=data.target, convert=True
        )
    grown = append_rows(_current(data), new)
    for table in data.related.tables.values():
        check_against(table, grown.frame, grown.splits, ordered=data.problem.ordered)
    return data.next_version(grown.frame, grown.splits, new.images), grown.notes


def _current(data: Dataset) -> Current:
    columns = [
        Uploaded(name, data.kinds[name], Use.INPUT, available=False)
        if use is Use.UNAVAILABLE
        else Uploaded(name, data.kinds[name], use, available=True)
        for name, use in data.uses.items()
    ]
    return Current(
        frame=data.frame,
        splits=data.splits,
        columns=columns,
        related=list(data.related.tables.values()),
        target=data.target,
        classes=tuple(data.classes),
        time_column=data.time_column,
        group_column=data.first(Use.GROUP),
        fold_column=data.fold_column,
    )
