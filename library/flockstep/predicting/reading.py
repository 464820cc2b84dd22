"""Read new rows with the project's table reader, in the types that a release expects."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from flockstep.errors import InputError
from flockstep.events import Link
from flockstep.predicting.pictures import load_pictures, naming_column, unnamed_note
from flockstep.release.inputs import read_inputs, with_zeros
from flockstep.release.manifest import Input, Manifest, Related
from flockstep.release.stand_ins import unasked_in
from flockstep.tables import limits
from flockstep.tables.archives import Member, find_table, is_archive, open_archive
from flockstep.tables.columns import Table, text_columns
from flockstep.tables.formats import read_cells
from flockstep.tables.image_names import images_among
from flockstep.tables.layout import Cells, tidy, without_margins
from flockstep.tables.reading import match_columns, table_bytes
from flockstep.tables.schema import ReadOptions
from flockstep.tables.wording import count, quote
from flockstep.zeros import spelled_as

Source = Path | list[dict[str, Any]]  # a file, or records as JSON gives them

ROWS_TO_LOOK_AT = 500  # to find the column that names pictures


@dataclass(frozen=True)
class Rows:
    table: pd.DataFrame  # the release's inputs that the file has, under the release's names
    related: dict[str, pd.DataFrame]
    ids: pd.DataFrame  # as written: the id column and the pictures' names, if there are any
    picture_columns: list[str]  # among `ids`
    notes: tuple[str, ...]

    def beside(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([_apart(self.ids, predictions), predictions], axis=1)

    def with_picture_names(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """Picture names go last, so that the prediction is always the first column."""
        return pd.concat([predictions, _apart(self.ids[self.picture_columns], predictions)], axis=1)


def read_rows(
    source: Source, related: Mapping[str, Source], manifest: Manifest, options: ReadOptions
) -> Rows:
    files: list[Member] = []
    embedded = [column.name for column in manifest.inputs if column.type == "picture"]
    usual = embedded[0] if embedded else manifest.picture_column
    with ExitStack() as stack:
        if isinstance(source, Path) and is_archive(source):
            members = stack.enter_context(open_archive(source))
            files = images_among(members)
            if listing := find_table(members):
                cells = _cells(listing.read(limits.MAX_TABLE_BYTES), options)
            elif files:
                cells = Cells(pa.table({usual or "image": [str(file.path) for file in files]}))
            else:
                raise InputError("There are no pictures inside, and no table.")
        else:
            cells = _cells(source, options)
        pictures = _picture_names(cells, usual, files)
        typed = _typed(cells, manifest.inputs, manifest, options)
        table = typed.frame
        names = list(pictures.iloc[:, 0]) if pictures.size else []
        if embedded and names:  # only the pictures that a model must look at are needed
            wanted = unasked_in(table, manifest).any(axis=1) | bool(manifest.embeddings)
            needed_names = [name if want else "" for name, want in zip(names, wanted, strict=True)]
            white = next(c.format.white for c in manifest.inputs if c.name == usual)
            loaded = load_pictures(pictures.columns[0], needed_names, files, white)
            table = table.assign(**{usual: loaded})
    ids = text_columns(_only(cells, [manifest.id_column])).reindex(table.index)
    ids = ids.assign(**{name: pictures[name] for name in pictures.columns})

    notes = [*typed.notes, *unnamed_note(names, files), *_unlearned(table, manifest)]
    needed, events = {one.name: one for one in manifest.related}, {}
    for name, events_source in related.items():
        if name not in needed:
            raise InputError(f"This release reads no related table {quote(name)}.")
        read = _events(events_source, needed[name], table, manifest, options)
        events[name] = read.frame
        notes += read.notes
    return Rows(table, events, ids, list(pictures.columns), tuple(notes))


def _events(
    source: Source, related: Related, rows: pd.DataFrame, manifest: Manifest, options: ReadOptions
) -> Table:
    if not len((cells := _cells(source, options, may_be_empty=True)).table):
        return Table(pd.DataFrame(columns=[column.name for column in related.inputs]))
    read, link = _typed(cells, related.inputs, manifest, options), Link(**related.link)
    if link.key not in rows or link.event_key not in read.frame:  # predicting will refuse them
        return read
    keys = rows[link.key].dropna()
    if spelled_as(keys, read.frame[link.event_key]).isin(keys).any():
        return read
    note = f"No event in {quote(related.name)} has the {quote(link.key)} of any of these rows."
    return replace(read, notes=(*read.notes, note))


def _apart(ids: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    return ids.rename(columns={name: f"{name} (given)" for name in predictions.columns})


def _cells(source: Source | bytes, options: ReadOptions, *, may_be_empty: bool = False) -> Cells:
    if isinstance(source, list):  # every record is a row, even one whose values are all missing
        return read_cells(json.dumps(source).encode(), options) if source else Cells(pa.table({}))
    cells = read_cells(table_bytes(source) if isinstance(source, Path) else source, options)
    if may_be_empty and not len(cells.table):
        return cells
    kept = tidy(cells)
    # this matters if predictions are joined by position
    if empty := len(cells.table) - len(kept.table):
        kept = replace(kept, notes=(*kept.notes, f"Skipped {count(empty, 'empty row')}."))
    return without_margins(kept)


def _typed(cells: Cells, inputs: list[Input], manifest: Manifest, options: ReadOptions) -> Table:
    """Columns that aren't needed are never parsed."""
    typed = read_inputs(_only(cells, [column.name for column in inputs]), inputs, manifest, options)
    return replace(typed, frame=typed.frame.reindex(pd.RangeIndex(len(cells.table))))


def _picture_names(cells: Cells, usual: str, files: list[Member]) -> pd.DataFrame:
    """The column that names the rows' pictures, if any. Its name need not be `usual`."""
    names = text_columns(_only(cells, [usual]))
    if names.columns.empty and (usual or files):
        top = text_columns(replace(cells, table=cells.table.slice(0, ROWS_TO_LOOK_AT)))
        return text_columns(_only(cells, [naming_column(top, files)]))
    return names


def _unlearned(table: pd.DataFrame, manifest: Manifest) -> Iterator[str]:
    """Notes on rare or unseen categories, since a new spelling would silently
    change predictions.
    """
    inputs = {column.name: column for column in manifest.inputs}
    for part in manifest.features:
        name, known = part.inputs[0], part.outputs[0].categories
        if part.file is None and known and name in table and not inputs[name].options:
            values = with_zeros(table[name].dropna().astype("str"), inputs[name])
            if len(others := values[~values.isin(known)]):
                yield (
                    f"In {count(len(others), 'row')}, {quote(name)} holds a value that training "
                    f"saw seldom or never, such as {quote(others.iloc[0])}."
                )


def _only(cells: Cells, names: list[str]) -> Cells:
    """The named columns that the file has, matched ignoring letter case and spacing."""
    found = match_columns(filter(None, names), cells.table.column_names)
    table = cells.table.select(list(found.values()))
    return replace(cells, table=table.rename_columns(list(found)))
