"""A local project's table, read by the same reader as a server's."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from flockstep.checks.reports import why_unreadable
from flockstep.client.uploads import Data, file_of
from flockstep.embedding import as_cells, image_vectors
from flockstep.embedding_models import IMAGE_VARIABLE, advising, image_model_name
from flockstep.errors import InputError
from flockstep.related.columns import RelatedColumns, RelatedTable
from flockstep.tables.kinds import kind_of
from flockstep.tables.prepare import Prepared
from flockstep.tables.problem import build_problem
from flockstep.tables.schema import Kind, Use
from flockstep.tables.wording import quote


@contextmanager
def as_file(data: Data) -> Iterator[Path]:
    """A DataFrame goes through the file that `Client` would send, so both give the same table."""
    if isinstance(data, str | os.PathLike):
        if not (data and (path := Path(data).expanduser()).exists()):
            raise InputError(f"There is no file or folder {quote(data)}.")
        yield path
        return
    name, content = file_of(data)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        yield path


class Dataset:
    """`frame` has every row, and `development` those that scoring may see."""

    def __init__(self, prepared: Prepared, tables: Iterable[RelatedTable] = ()) -> None:
        self.excluded: dict[str, list[str]] = {}  # the columns left out of each related table
        self._prepared, self.fold_column = prepared, prepared.fold_column
        self.frame, self.splits = prepared.frame, prepared.splits
        self.classes = list(prepared.classes)
        self.kinds = {column.name: column.kind for column in prepared.columns}
        self.formats = prepared.formats
        self.uses = {column.name: column.use for column in prepared.columns}
        self.target, self.time_column = self.first(Use.TARGET), self.first(Use.TIME)
        self.forbidden = {
            name: why_unreadable(use)
            for name, use in self.uses.items()
            if use in (Use.TARGET, Use.UNAVAILABLE)
        }
        self.readable = [name for name in self.uses if name not in self.forbidden]
        self.pictures = [name for name, kind in self.kinds.items() if kind is Kind.IMAGE]
        self.problem = build_problem(
            self.splits, task=prepared.task, n_classes=len(self.classes), ordered=prepared.ordered
        )
        self.development = self.frame.iloc[self.problem.rows].reset_index(drop=True)
        self.related = RelatedColumns(tables, self.frame, self.problem.rows)
        self._files = dict(prepared.images)
        self.embedding_of = cache(self._embed)  # in every row
        self.embeddings = {
            name: partial(self._development_embedding, name) for name in self.pictures
        }

    def next_version(
        self, frame: pd.DataFrame, splits: pd.DataFrame, images: Iterable[tuple[str, bytes]] = ()
    ) -> "Dataset":
        """These rows, with the same columns and related tables. `images` are the new ones."""
        files = dict(images) | self._files
        prepared = replace(self._prepared, frame=frame, splits=splits, images=files.items())
        renewed = Dataset(prepared, self.related.tables.values())
        renewed.excluded = dict(self.excluded)
        return renewed

    def first(self, use: Use) -> str:
        return next((name for name, its in self.uses.items() if its is use), "")

    def attach(self, table: RelatedTable, excluded: list[str]) -> None:
        self.excluded[table.name] = excluded
        tables = self.related.tables | {table.name: table}
        self.related = RelatedColumns(tables.values(), self.frame, self.problem.rows)

    def kind(self, name: str) -> Kind:
        return self.kinds.get(name) or kind_of(self.related.values(name))

    def columns(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns or aggregates, on the development rows."""
        values = {
            name: self.development[name]
            if name in self.kinds
            else self.related.development_rows([name])[name]
            for name in names
        }
        return pd.DataFrame(values, index=self.development.index, copy=False)

    def _embed(self, column: str) -> "pd.Series[str]":
        names = self.frame[column].dropna().unique()
        with advising(IMAGE_VARIABLE):
            vectors = image_vectors((self._files[name] for name in names), image_model_name())
        return (
            self.frame[column].map(dict(zip(names, as_cells(vectors), strict=True))).astype("str")
        )

    def _development_embedding(self, column: str) -> "pd.Series[str]":
        return self.embedding_of(column).iloc[self.problem.rows]
