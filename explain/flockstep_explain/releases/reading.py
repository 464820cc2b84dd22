"""Read new rows with the one reader, in the types that a release expects."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from flockstep.release.manifest import Input, Manifest
from flockstep_platform.errors import InputError
from flockstep_platform.tables import limits
from flockstep_platform.tables.archives import Member, find_table, is_archive, open_archive
from flockstep_platform.tables.columns import Table, text_columns, type_columns
from flockstep_platform.tables.formats import read_cells
from flockstep_platform.tables.image_names import ImageNames, images_among
from flockstep_platform.tables.layout import Cells, tidy, without_margins
from flockstep_platform.tables.reading import match_columns, table_bytes
from flockstep_platform.tables.schema import Kind, ReadOptions
from flockstep_platform.tables.wording import count, quote

Source = Path | list[dict[str, Any]]  # a file, or records as JSON gives them

KINDS = {"integer": Kind.NUMBER, "number": Kind.NUMBER, "boolean": Kind.BOOLEAN, "date": Kind.DATE}


@dataclass(frozen=True)
class Rows:
    table: pd.DataFrame  # those of the release's inputs that are there, under its names for them
    related: dict[str, pd.DataFrame]
    ids: pd.DataFrame  # as written: the id column and the pictures' names, if there are any
    notes: tuple[str, ...]

    def beside(self, predictions: pd.DataFrame) -> pd.DataFrame:
        clashing = {name: f"{name} (given)" for name in predictions.columns}
        return pd.concat([self.ids.rename(columns=clashing), predictions], axis=1)


def read_rows(
    source: Source, related: Mapping[str, Source], manifest: Manifest, options: ReadOptions
) -> Rows:
    pictures = [column.name for column in manifest.inputs if column.type == "picture"]
    files: list[Member] = []
    with ExitStack() as stack:
        if pictures and isinstance(source, Path) and is_archive(source):
            members = stack.enter_context(open_archive(source))
            files = images_among(members)
            if listing := find_table(members):
                cells = _cells(listing.read(limits.MAX_TABLE_BYTES), options)
            elif files:
                cells = Cells(pa.table({pictures[0]: [str(member.path) for member in files]}))
            else:
                raise InputError("There are no pictures inside, and no table.")
        else:
            cells = _cells(source, options)
        typed = _typed(cells, manifest.inputs, options)
        ids = text_columns(_only(cells, [manifest.id_column, *pictures]))
        given = {name: _pictures(name, list(ids[name]), files) for name in pictures if name in ids}

    needed = {table.name: table.inputs for table in manifest.related}
    events, notes = {}, (*typed.notes, *_unlearned(typed.frame, manifest))
    for name, events_source in related.items():
        if name not in needed:
            raise InputError(f"This release reads no related table {quote(name)}.")
        if not len((cells := _cells(events_source, options, may_be_empty=True)).table):
            events[name] = pd.DataFrame(columns=[column.name for column in needed[name]])
            continue
        read = _typed(cells, needed[name], options)
        events[name], notes = read.frame, notes + read.notes
    return Rows(typed.frame.assign(**given), events, ids, notes)


def _cells(source: Source | bytes, options: ReadOptions, *, may_be_empty: bool = False) -> Cells:
    if isinstance(source, list):  # every record is a row, even one whose values are all missing
        return read_cells(json.dumps(source).encode(), options) if source else Cells(pa.table({}))
    cells = read_cells(table_bytes(source) if isinstance(source, Path) else source, options)
    if may_be_empty and not len(cells.table):
        return cells
    kept = tidy(cells)
    if empty := len(cells.table) - len(kept.table):  # whoever joins by position must know
        kept = replace(kept, notes=(*kept.notes, f"Skipped {count(empty, 'empty row')}."))
    return without_margins(kept)


def _typed(cells: Cells, inputs: list[Input], options: ReadOptions) -> Table:
    """No type is guessed, and columns that aren't needed are never parsed."""
    types = {column.name: KINDS.get(column.type, Kind.CATEGORY) for column in inputs}
    found = _only(cells, list(types))
    typed = type_columns(found, options, {name: types[name] for name in found.table.column_names})
    return replace(typed, frame=typed.frame.reindex(pd.RangeIndex(len(cells.table))))


def _unlearned(table: pd.DataFrame, manifest: Manifest) -> Iterator[str]:
    """A category that is spelled in a new way would otherwise change predictions unnoticed."""
    for part in manifest.features:
        name, known = part.inputs[0], part.outputs[0].categories
        if part.file is None and known and name in table:
            values = table[name].dropna()
            if len(others := values[~values.isin(known)]):
                yield (
                    f"In {count(len(others), 'row')}, {quote(name)} holds a value that training "
                    f"saw seldom or never, such as {quote(others.iloc[0])}."
                )


def _only(cells: Cells, names: list[str]) -> Cells:
    """Those that the file has, whatever their letter case and spacing there."""
    found = match_columns(filter(None, names), cells.table.column_names)
    table = cells.table.select(list(found.values()))
    return replace(cells, table=table.rename_columns(list(found)))


def _pictures(column: str, cells: list[str], files: list[Member]) -> "pd.Series[Any]":
    """Each cell's picture, prepared as the project's were."""
    from flockstep_platform.tables.images import to_jpeg

    names = ImageNames(files)

    def picture(cell: str) -> bytes | None:
        if not cell.strip():
            return None
        if len(found := names.matches(cell)) != 1:
            raise InputError(
                f"In the column {quote(column)}, {quote(cell)} names {len(found) or 'none'} of the "
                "pictures sent. Put the pictures, and any table that names them, in one ZIP."
            )
        try:
            return to_jpeg(found[0].read(limits.MAX_ITEM_BYTES))
        except InputError as error:
            raise InputError(f"The picture {quote(cell)} can't be used: {error}.") from None

    return pd.Series([picture(cell) for cell in cells], dtype=object)
