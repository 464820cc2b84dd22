"""Connects a project's stored related tables to the library code that computes aggregates."""

from collections.abc import Iterable
from functools import lru_cache, partial

import pandas as pd

from flockstep.events import Link
from flockstep.related import columns
from flockstep.tables.kinds import kind_of
from flockstep.tables.schema import Kind, Use, formats_from_json
from flockstep_platform.models import Column, Project, RelatedTable
from flockstep_platform.projects.store import load_problem, load_table, stage_column
from flockstep_platform.storage.files import load_frame

_events = lru_cache(maxsize=4)(load_frame)


def load_events(table: RelatedTable) -> pd.DataFrame:
    """Every row of the table, including events after the cutoffs and those of holdout rows."""
    return _events(table.file)


def opened(table: RelatedTable) -> columns.RelatedTable:
    kinds = {column["name"]: Kind(column["kind"]) for column in table.columns}
    link, formats = Link(**table.link), formats_from_json(table.formats, table.formats)
    return columns.RelatedTable(table.name, link, kinds, partial(load_events, table), formats)


class Aggregates(columns.RelatedColumns):
    """A project's aggregates. Pass `tables` to use those instead of the saved related tables."""

    def __init__(self, project: Project, tables: Iterable[RelatedTable] | None = None) -> None:
        tables = project.related_tables.all() if tables is None else tables
        self.project, self._stored = project, {table.name: table for table in tables}
        super().__init__(
            map(opened, self._stored.values()), load_table(project), load_problem(project).rows
        )

    def stage(self, name: str, replacing: Column | None = None) -> Column:
        """Compute and store the aggregate, and return its `Column` for the caller to save."""
        values, table = self.values(name), self._stored[self.meaning(name)[1].name]
        column = replacing or Column(project=self.project, name=name, use=Use.INPUT, related=table)
        return stage_column(self.project, values, kind=kind_of(values), name=name, replacing=column)
