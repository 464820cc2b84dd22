"""Aggregates of a related table, each over the events strictly before a row's cutoff.

A feature only names an aggregate, as it would name a column. Flockstep computes it, so no
feature's code ever holds an event.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.errors import FeatureError

MAX_DAYS = 100_000
OF_NUMBERS = ("sum", "mean", "min", "max")
_DAY = 86_400 * 10**6  # in microseconds
_END = np.iinfo(np.int64).max  # of time
_NAME = re.compile(
    r"(?P<table>[^:]+): "
    r"(?:(?P<plain>count|days since (?:first|last))|"
    r"(?P<function>sum|mean|min|max|last) of (?P<column>.+?))"
    r"(?: where (?P<on>.+?) is (?P<value>.+?))?"
    r"(?:, last (?P<days>\d+(?:\.\d+)?) days?)?",
    re.DOTALL,
)

Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Link:
    """How a related table joins the main one."""

    key: str  # in the main table
    cutoff: str
    event_key: str  # in the related table
    event_time: str
    whole_days: bool = False  # events have no time of day, so none on the cutoff's day is seen


@dataclass(frozen=True)
class Aggregate:
    """Its name says all that it is: "purchases: sum of price, last 90 days"."""

    table: str
    function: str
    column: str = ""
    days: float | None = None
    where: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        of = f" of {self.column}" if self.column else ""
        where = " where {} is {}".format(*self.where) if self.where else ""
        window = ""
        if self.days is not None:
            days = np.format_float_positional(self.days, trim="-")
            window = f", last {days} day{'' if self.days == 1 else 's'}"
        return f"{self.table}: {self.function}{of}{where}{window}"

    @classmethod
    def parse(cls, name: str) -> "Aggregate | None":
        if not (found := _NAME.fullmatch(name)):
            return None
        return cls(
            found["table"],
            found["plain"] or found["function"],
            found["column"] or "",
            float(found["days"]) if found["days"] else None,
            (found["on"], found["value"]) if found["on"] else None,
        )


class Events:
    """A related table. Each method gives the name of a column, for a feature's `input`.

    `days` keeps the events of that many days before the cutoff. `where` keeps those with one
    value in one column: `Events("purchases", where={"kind": "refund"})`.
    """

    def __init__(self, table: str, where: Mapping[str, Any] | None = None) -> None:
        if where is not None and (not isinstance(where, Mapping) or len(where) != 1):
            raise FeatureError(
                "`where` takes one column and one value.", 'Write where={"kind": "refund"}.'
            )
        self.table, self.where = table, where

    def count(self, *, days: float | None = None) -> str:
        return self._name("count", "", days)

    def sum(self, column: str, *, days: float | None = None) -> str:
        return self._name("sum", column, days)

    def mean(self, column: str, *, days: float | None = None) -> str:
        return self._name("mean", column, days)

    def min(self, column: str, *, days: float | None = None) -> str:
        return self._name("min", column, days)

    def max(self, column: str, *, days: float | None = None) -> str:
        return self._name("max", column, days)

    def last(self, column: str, *, days: float | None = None) -> str:
        return self._name("last", column, days)

    def days_since_first(self, *, days: float | None = None) -> str:
        return self._name("days since first", "", days)

    def days_since_last(self, *, days: float | None = None) -> str:
        return self._name("days since last", "", days)

    def _name(self, function: str, column: str, days: float | None) -> str:
        if days is not None and not 0 < days <= MAX_DAYS:
            raise FeatureError(
                f"`days` is {days!r}.", f"Give a number above 0, and at most {MAX_DAYS:,}."
            )
        where = next(((on, str(value)) for on, value in (self.where or {}).items()), None)
        return Aggregate(self.table, function, column, days, where).name


def compute_aggregate(
    aggregate: Aggregate, link: Link, rows: pd.DataFrame, events: pd.DataFrame
) -> "pd.Series[Any]":
    """A value for each of `rows`, from its key's events with cutoff - days <= time < cutoff.

    With no such event, a count or a sum is 0 and the rest are missing. A row with no key or no
    cutoff is missing. Memory grows with rows plus events, never with their product.
    """
    row_keys, keys = pd.factorize(rows[link.key])
    cutoff = rows[link.cutoff].dt.floor("D") if link.whole_days else rows[link.cutoff]
    known = (row_keys >= 0) & cutoff.notna().to_numpy()
    until = np.where(known, _microseconds(cutoff), 0)
    since = np.full(len(rows), -_END)
    if aggregate.days is not None:
        since = until - round(min(aggregate.days, MAX_DAYS) * _DAY)

    # Only what some row can see is sorted. The last place serves events whose key has no row.
    earliest, latest = np.full(len(keys) + 1, _END), np.full(len(keys) + 1, -_END)
    np.minimum.at(earliest, row_keys[known], since[known])
    np.maximum.at(latest, row_keys[known], until[known])
    owners = pd.Index(keys).get_indexer(pd.Index(events[link.event_key]))
    times = _microseconds(events[link.event_time])
    in_reach = (earliest[owners] <= times) & (times < latest[owners])
    kept = np.flatnonzero(in_reach & _counted(aggregate, link, events))

    # One sorted number stands for each event's key and time, so a row's events are a slice.
    ranks, moments = pd.factorize(times[kept], sort=True)
    places = owners[kept] * (len(moments) + 1) + ranks
    order = np.argsort(places, kind="stable")
    kept, places = kept[order], places[order]
    base = row_keys * (len(moments) + 1)
    start = np.searchsorted(places, base + np.searchsorted(moments, since))
    stop = np.where(known, np.searchsorted(places, base + np.searchsorted(moments, until)), start)

    def at(values: "pd.Series[Any]", positions: Positions) -> "pd.Series[Any]":
        chosen = np.where(stop > start, positions, -1)
        return pd.Series(values.array.take(kept).take(chosen, allow_fill=True), rows.index)

    if aggregate.function == "last":
        column = events[aggregate.column]
        result = at(column.astype("boolean") if column.dtype == bool else column, stop - 1)
    elif aggregate.function.startswith("days since"):
        which = start if aggregate.function.endswith("first") else stop - 1
        result = (cutoff - at(events[link.event_time], which)).dt.total_seconds() / 86_400
    elif aggregate.function == "count":
        result = pd.Series(stop - start, rows.index)
    else:
        numbers = events[aggregate.column].to_numpy(np.float64, na_value=np.nan)[kept]
        result = pd.Series(_summarise(aggregate.function, numbers, start, stop), rows.index)
    return result.where(known).rename(aggregate.name)


def _counted(aggregate: Aggregate, link: Link, events: pd.DataFrame) -> NDArray[np.bool_]:
    counted = events[link.event_time].notna()
    if aggregate.column:
        counted &= events[aggregate.column].notna()
    if aggregate.where:
        column, value = events[aggregate.where[0]], aggregate.where[1]
        if pd.api.types.is_bool_dtype(column):
            counted &= column.eq(value.lower() == "true").fillna(False)
        elif pd.api.types.is_numeric_dtype(column):
            counted &= column.eq(pd.to_numeric(value, errors="coerce"))
        else:
            counted &= column.eq(value)
    return counted.to_numpy(np.bool_)


def _microseconds(times: "pd.Series[Any]") -> NDArray[np.int64]:
    return times.to_numpy("datetime64[us]").view(np.int64)


def _summarise(
    function: str, numbers: NDArray[np.float64], start: Positions, stop: Positions
) -> NDArray[np.float64]:
    """Each slice is put together from runs of 1, 2, 4, ... numbers.

    Unlike a difference of running totals, it owes not even a rounding error to other events.
    """
    combine = {"min": np.fmin, "max": np.fmax}.get(function, np.add)
    result = np.full(len(start), 0.0 if combine is np.add else np.nan)
    lengths, next_, width = stop - start, start.copy(), 1
    while width <= lengths.max(initial=0):
        has_run = np.flatnonzero(lengths & width)
        result[has_run] = combine(result[has_run], numbers[next_[has_run]])
        next_[has_run] += width
        numbers = combine(numbers[:-width], numbers[width:])
        width *= 2
    return result / np.where(lengths, lengths, np.nan) if function == "mean" else result
