"""A related table adds columns: the aggregates that features name."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from flockstep.errors import InputError
from flockstep.events import MAX_DAYS, OF_NUMBERS, Aggregate, Link
from flockstep.tables.kinds import kind_of
from flockstep.tables.schema import Kind, Use
from flockstep.tables.wording import quote, some
from flockstep.timelines import Timelines
from flockstep.zeros import spelled_as
from flockstep_platform.models import Column, Project, RelatedTable
from flockstep_platform.projects.store import load_problem, load_table, stage_column
from flockstep_platform.storage.files import load_frame

MAX_PER_FEATURE = 50

_events = lru_cache(maxsize=4)(load_frame)


def load_events(table: RelatedTable) -> pd.DataFrame:
    """Every event, the future's and the holdout's included."""
    return _events(table.file)


def keyed_like(link: Link, rows: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """The events with their keys spelled as in `rows`: either may have lost its leading zeros."""
    return events.assign(**{link.event_key: spelled_as(rows[link.key], events[link.event_key])})


class Aggregates:
    """The aggregates of one version of a project's data, computed as they are asked for."""

    def __init__(self, project: Project, tables: Iterable[RelatedTable] | None = None) -> None:
        self.project = project
        tables = project.related_tables.all() if tables is None else tables
        self.tables = {table.name: table for table in tables}
        self._timelines: dict[str, Timelines] = {}
        self._computed: dict[str, pd.Series[Any]] = {}

    def among(self, names: Iterable[str]) -> list[str]:
        """The names that mean an aggregate."""
        if not self.tables:
            return []
        uploaded = load_table(self.project).columns
        parsed = {name: Aggregate.parse(name) for name in names if name not in uploaded}
        return [name for name, found in parsed.items() if found and found.table in self.tables]

    def values(self, name: str) -> "pd.Series[Any]":
        """For every row of the table, the holdout included."""
        if name not in self._computed:
            aggregate, table = self._meaning(name)
            if table.name not in self._timelines:
                rows, events = load_table(self.project), load_events(table)
                link = Link(**table.link)
                self._timelines[table.name] = Timelines(link, rows, keyed_like(link, rows, events))
            self._computed[name] = self._timelines[table.name].aggregate(aggregate)
        return self._computed[name]

    def development_rows(self, names: Sequence[str]) -> pd.DataFrame:
        if len(names) > MAX_PER_FEATURE:
            raise InputError(f"At most {MAX_PER_FEATURE} aggregates can be read at once.")
        rows = load_problem(self.project).rows
        values = {name: self.values(name).array.take(rows) for name in names}
        return pd.DataFrame(values, index=pd.RangeIndex(len(rows)))

    def later_rows(self, names: Iterable[str]) -> "pd.Series[bool]":
        """The development rows that see events which an earlier row of their key must not."""
        rows = load_problem(self.project).rows
        later = pd.Series(False, index=pd.RangeIndex(len(rows)))
        for table in {self._meaning(name)[1] for name in self.among(names)}:
            frame = load_table(self.project)
            key, cutoff = (frame[table.link[part]].iloc[rows] for part in ("key", "cutoff"))
            later |= (cutoff > cutoff.groupby(key).transform("min")).to_numpy()
        return later

    def stage(self, name: str, replacing: Column | None = None) -> Column:
        """The aggregate as a column, for the caller to save."""
        values, table = self.values(name), self._meaning(name)[1]
        column = replacing or Column(project=self.project, name=name, use=Use.INPUT, related=table)
        return stage_column(self.project, values, kind=kind_of(values), name=name, replacing=column)

    def _meaning(self, name: str) -> tuple[Aggregate, RelatedTable]:
        aggregate = Aggregate.parse(name)
        if aggregate is None:
            raise InputError(f"{quote(name)} is not an aggregate. `flockstep.Events` names them.")
        if (table := self.tables.get(aggregate.table)) is None:
            known = f" There is {some(list(self.tables))}." if self.tables else ""
            raise InputError(f"There is no related table {quote(aggregate.table)}.{known}")
        kinds = {column["name"]: column["kind"] for column in table.columns}
        for column in filter(None, (aggregate.column, aggregate.where and aggregate.where[0])):
            if column not in kinds:
                others = f"Its columns are {some(list(kinds), 12)}." if kinds else ""
                raise InputError(f"{quote(table)} has no column {quote(column)} to read. {others}")
        is_number = kinds.get(aggregate.column) in (Kind.NUMBER, Kind.BOOLEAN)
        if aggregate.function in OF_NUMBERS and not is_number:
            raise InputError(
                f"{quote(aggregate.column)} doesn't hold numbers, so it has no "
                f"{aggregate.function}. Use `last`, or count with `where`."
            )
        if aggregate.days is not None and not 0 < aggregate.days <= MAX_DAYS:
            raise InputError(f"A window is longer than 0 days, and at most {MAX_DAYS:,}.")
        return aggregate, table
