"""A related table adds columns: the aggregates that features name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep.events import MAX_DAYS, OF_NUMBERS, OF_TIMES, Aggregate, Link
from flockstep.related.cutoffs import open_events
from flockstep.related.groups import Positions
from flockstep.related.keys import keyed_like
from flockstep.related.suggestions import sensible_aggregates
from flockstep.tables.schema import Formats, Kind
from flockstep.tables.wording import quote, some
from flockstep.timelines import Timelines

MAX_PER_FEATURE = 50


@dataclass(frozen=True)
class RelatedTable:
    name: str
    link: Link
    kinds: dict[str, Kind]  # of its columns, without the key and the time
    load: Callable[[], pd.DataFrame]  # every row, even those after a cutoff or of holdout keys
    formats: Formats = field(default_factory=dict)

    def check(self, aggregate: Aggregate) -> None:
        """Raises `InputError` unless this table has such an aggregate."""
        name = quote(self.name)
        if self.link.lookup and aggregate.function != "value":
            raise InputError(
                f"{name} is a lookup table, with one row for each key. Read a column of it with "
                "`Lookup(table).value(column)`."
            )
        if aggregate.function == "value" and not self.link.lookup:
            raise InputError(
                f"{name} has many rows for each key, so there is no one value to look up. "
                "Summarise them, as with `Events(table).mean(column)` or `.commonest(column)`."
            )
        if not self.link.is_dated and (
            aggregate.days is not None or aggregate.function in OF_TIMES
        ):
            raise InputError(
                f"{name} is undated, so it has no first or last event, and `days` can't be used."
            )
        for column in filter(None, (aggregate.column, aggregate.where and aggregate.where[0])):
            if column not in self.kinds:
                others = f"Its columns are {some(list(self.kinds), 12)}." if self.kinds else ""
                raise InputError(f"{name} has no column {quote(column)} to read. {others}")
        is_number = self.kinds.get(aggregate.column) in (Kind.NUMBER, Kind.BOOLEAN)
        if aggregate.function in OF_NUMBERS and not is_number:
            raise InputError(
                f"{quote(aggregate.column)} doesn't hold numbers, so it has no "
                f"{aggregate.function}. Use `commonest` or `distinct`, or count with `where`."
            )
        if aggregate.days is not None and not 0 < aggregate.days <= MAX_DAYS:
            raise InputError(f"A window is longer than 0 days, and at most {MAX_DAYS:,}.")


class RelatedColumns:
    """The aggregates of one version of the data, computed as they are asked for.

    `rows` is the whole main table, and `development` says which of its rows scoring may see.
    """

    def __init__(
        self, tables: Iterable[RelatedTable], rows: pd.DataFrame, development: Positions
    ) -> None:
        self.tables = {table.name: table for table in tables}
        self.rows, self.development = rows, development
        self._timelines: dict[str, Timelines] = {}
        self._computed: dict[str, pd.Series[Any]] = {}

    def among(self, names: Iterable[str]) -> list[str]:
        """The names that mean an aggregate."""
        parsed = {name: Aggregate.parse(name) for name in names if name not in self.rows}
        return [name for name, found in parsed.items() if found and found.table in self.tables]

    def values(self, name: str) -> "pd.Series[Any]":
        """For every row of the table, the holdout included."""
        if name not in self._computed:
            self._computed[name] = self._compute(name)
        return self._computed[name]

    def development_rows(self, names: Sequence[str]) -> pd.DataFrame:
        """The aggregates that one feature or request reads, on the development rows."""
        if len(names) > MAX_PER_FEATURE:
            raise InputError(f"At most {MAX_PER_FEATURE} aggregates can be read at once.")
        return self._on_development_rows(names, self.values)

    def many(self, names: Sequence[str]) -> pd.DataFrame:
        """Any number of aggregates on the development rows, without caching them."""
        return self._on_development_rows(names, self._compute)

    def sensible(self) -> list[str]:
        """The names of the aggregates that are worth trying."""
        found = []
        for table in self.tables.values():
            events = self._timelines_of(table).events
            shown = open_events(table.link, self.rows, self.development, events)
            found += sensible_aggregates(table.name, table.link, table.kinds, shown)
        return [aggregate.name for aggregate in found]

    def later_rows(self, names: Iterable[str]) -> "pd.Series[bool]":
        """Which development rows have a later cutoff than another row of the same key."""
        later = np.zeros(len(self.development), bool)
        for link in {self.meaning(name)[1].link for name in self.among(names)}:
            if link.is_dated:
                key, cutoff = (self.rows[c].iloc[self.development] for c in (link.key, link.cutoff))
                later |= (cutoff > cutoff.groupby(key).transform("min")).to_numpy()
        return pd.Series(later).astype(bool)

    def meaning(self, name: str) -> tuple[Aggregate, RelatedTable]:
        aggregate = Aggregate.parse(name)
        if aggregate is None:
            raise InputError(f"{quote(name)} is not an aggregate. `flockstep.Events` names them.")
        if (table := self.tables.get(aggregate.table)) is None:
            known = f" There is {some(list(self.tables))}." if self.tables else ""
            raise InputError(f"There is no related table {quote(aggregate.table)}.{known}")
        table.check(aggregate)
        return aggregate, table

    def _compute(self, name: str) -> "pd.Series[Any]":
        aggregate, table = self.meaning(name)
        return self._timelines_of(table).aggregate(aggregate)

    def _timelines_of(self, table: RelatedTable) -> Timelines:
        if table.name not in self._timelines:
            events = keyed_like(table.link, self.rows, table.load())
            self._timelines[table.name] = Timelines(table.link, self.rows, events)
        return self._timelines[table.name]

    def _on_development_rows(
        self, names: Sequence[str], values: Callable[[str], "pd.Series[Any]"]
    ) -> pd.DataFrame:
        columns = {name: values(name).array.take(self.development) for name in names}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self.development)))
