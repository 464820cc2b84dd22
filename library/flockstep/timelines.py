"""Compute related tables' aggregates. Memory grows with rows plus events, not their product."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from flockstep.events import MAX_DAYS, OF_NUMBERS, OF_TIMES, Aggregate, Link
from flockstep.related import groups, windows
from flockstep.related.groups import Positions

_DAY = 86_400 * 10**6  # in microseconds
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_END = np.iinfo(np.int64).max  # of time

Slices = tuple[Positions, Positions, Positions]


class Timelines:
    """Computes aggregates for each row of the main table. Keys are matched only once."""

    def __init__(self, link: Link, rows: pd.DataFrame, events: pd.DataFrame) -> None:
        self.link, self.events, self.index = link, events, rows.index
        self.row_keys, keys = pd.factorize(rows[link.key])
        self.n_keys, self.owners = len(keys), _places_among(keys, events[link.event_key])
        self.known = self.row_keys >= 0
        if link.is_dated:
            self.cutoff = rows[link.cutoff].dt.floor("D") if link.whole_days else rows[link.cutoff]
            self.known &= self.cutoff.notna().to_numpy()
        self._sliced: tuple[object, Slices] | None = None
        self._coded: dict[str, tuple[Positions, pd.Index[Any]]] = {}

    def aggregate(self, aggregate: Aggregate) -> "pd.Series[Any]":
        """Aggregate the related rows of each row's key.

        Dated events count if cutoff - days <= time < cutoff.

        With no related rows, a count or a sum is 0 and other aggregates are missing. A row with no
        key or no cutoff gets a missing value.
        """
        result = self._dated(aggregate) if self.link.is_dated else self._undated(aggregate)
        result = pd.Series(result, self.index, name=aggregate.name)
        return result if self.known.all() else result.where(self.known)

    def _undated(self, aggregate: Aggregate) -> Any:
        function, column, n_groups = aggregate.function, aggregate.column, self.n_keys + 1
        counted = (self.owners >= 0) & _counted(aggregate, self.events)
        kept = slice(None) if counted.all() else np.flatnonzero(counted)
        owners = self.owners[kept]  # the last group stays empty, for the rows without a key
        if function == "count":
            return np.bincount(owners, minlength=n_groups)[self.row_keys]
        if function == "value":
            match = np.full(n_groups, -1)
            match[owners] = np.flatnonzero(counted)
            return _taken(self.events[column], match[self.row_keys])
        if function in OF_NUMBERS:
            numbers = self.events[column].to_numpy(float, na_value=np.nan)[kept]
            return groups.summarise(function, numbers, owners, n_groups)[self.row_keys]
        codes, values = self._codes(column)
        if function == "distinct count":
            return groups.distinct(codes[kept], owners, len(values), n_groups)[self.row_keys]
        best = groups.commonest(codes[kept], owners, len(values), n_groups)
        return _taken(values, best[self.row_keys])

    def _dated(self, aggregate: Aggregate) -> Any:
        function, column, events = aggregate.function, aggregate.column, self.events
        chooses = (
            aggregate.days,
            aggregate.where,
            column if column and events[column].hasnans else "",
        )
        if self._sliced is None or self._sliced[0] != chooses:
            self._sliced = chooses, self._slices(aggregate)
        kept, start, stop = self._sliced[1]
        if function == "count":
            return stop - start
        if function in OF_TIMES:
            which = np.where(stop > start, start if function.endswith("first") else stop - 1, -1)
            found = _taken(events[column or self.link.event_time], np.r_[kept, -1][which])
            return found if column else (self.cutoff - found).dt.total_seconds() / 86_400
        if function in OF_NUMBERS:
            numbers = events[column].array.take(kept).to_numpy(float, na_value=np.nan)
            return windows.summarise(function, numbers, start, stop)
        codes, values = self._codes(column)
        if function == "distinct count":
            return windows.distinct(codes[kept], start, stop)
        return _taken(values, windows.commonest(codes[kept], len(values), start, stop))

    def _codes(self, column: str) -> tuple[Positions, "pd.Index[Any]"]:
        """The column's codes and values, sorted so that ties don't depend on the file's order."""
        if column not in self._coded:
            self._coded[column] = pd.factorize(self.events[column], sort=True)
        return self._coded[column]

    def _slices(self, aggregate: Aggregate) -> Slices:
        """The events sorted by key and time, and each row's start and stop among them."""
        keys, known = self.row_keys, self.known
        until = np.where(known, _microseconds(self.cutoff), 0)
        since = np.full(len(keys), -_END)
        if aggregate.days is not None:
            since = until - round(min(aggregate.days, MAX_DAYS) * _DAY)

        # Sort only the events that some row can see. The extra entry is for keys with no row.
        earliest, latest = np.full(self.n_keys + 1, _END), np.full(self.n_keys + 1, -_END)
        np.minimum.at(earliest, keys[known], since[known])
        np.maximum.at(latest, keys[known], until[known])
        times = _microseconds(self.events[self.link.event_time])
        in_reach = (earliest.take(self.owners) <= times) & (times < latest.take(self.owners))
        kept = np.flatnonzero(in_reach & _counted(aggregate, self.events))

        # Key and time are packed into one integer, so that after sorting a row's events are a
        # slice.
        owners, (ranks, moments) = self.owners[kept], pd.factorize(times[kept], sort=True)
        places, order = _sorted(owners * (len(moments) + 1) + ranks)
        # No key repeats, so each row sees all the kept events of its key.
        if self.n_keys == np.count_nonzero(keys >= 0):
            sizes = np.bincount(owners, minlength=self.n_keys + 1)
            stop = sizes.cumsum()[keys]
            return kept[order], stop - sizes[keys], stop
        start, stop = (
            np.searchsorted(places, keys * (len(moments) + 1) + np.searchsorted(moments, time))
            for time in (since, until)
        )
        return kept[order], start, np.where(known, stop, start)


def _taken(values: "pd.Series[Any] | pd.Index[Any]", positions: Positions) -> Any:
    """The values at these positions, with a missing value for -1."""
    values = values.astype("boolean") if values.dtype == bool else values
    return values.array.take(positions, allow_fill=True)


def _places_among(keys: "pd.Index[Any]", values: "pd.Series[Any]") -> Positions:
    """Each value's position among the keys, or -1."""
    if keys.dtype == "str" and values.dtype == "str":  # pandas would make an object of each
        return np.asarray(pc.index_in(pa.array(values), pa.array(keys)).fill_null(-1), np.intp)
    if keys.dtype == values.dtype == np.int64 and len(keys) and len(values):
        numbers = values.to_numpy()
        low, high = int(min(keys.min(), numbers.min())), int(max(keys.max(), numbers.max()))
        if high - low < 4 * len(values):  # dense ids: a lookup array beats hashing
            places = np.full(high - low + 1, -1)
            places[keys.to_numpy() - low] = np.arange(len(keys))
            return places.take(numbers - low if low else numbers)
    return keys.get_indexer(pd.Index(values))


def _sorted(numbers: Positions) -> tuple[Positions, Positions]:
    """The sorted numbers and their original positions. The sort is stable."""
    bits = len(numbers).bit_length()
    if int(numbers.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(numbers, kind="stable")
        return numbers[order], order
    packed = numbers << bits | np.arange(len(numbers))
    packed.sort()  # ten times as fast as a stable argsort
    return packed >> bits, packed & (2**bits - 1)


def _counted(aggregate: Aggregate, events: pd.DataFrame) -> NDArray[np.bool_]:
    counted = np.ones(len(events), bool)
    if aggregate.column:
        counted = events[aggregate.column].notna().to_numpy()
    if aggregate.where:
        column, matches = events[aggregate.where[0]], np.zeros(len(events), bool)
        for text in aggregate.wanted:
            matches |= column.eq(_typed_like(column, text)).to_numpy(np.bool_, na_value=False)
        counted = counted & matches
    return counted


def as_first_meant(aggregate: Aggregate, events: pd.DataFrame) -> Aggregate:
    """Rewrite `where` to match as it did in 0.2.0, for releases that were made then.

    In a boolean column, only "true" meant yes, and anything else no. In a numeric one, no word
    matched.
    """
    if aggregate.where is None:
        return aggregate
    on, text = aggregate.where
    if pd.api.types.is_bool_dtype(events[on]):
        text = str(text.lower() == "true")
    elif pd.api.types.is_numeric_dtype(events[on]) and text.lower() in _TRUTH:
        text = "nan"
    return replace(aggregate, where=(on, text))


def _typed_like(column: "pd.Series[Any]", text: str) -> Any:
    """`text` in the column's type. Among numbers, "true" is 1, and unknown words match nothing."""
    if not pd.api.types.is_numeric_dtype(column):
        return text
    return pd.to_numeric(_TRUTH.get(text.lower(), text), errors="coerce")


def _microseconds(times: "pd.Series[Any]") -> NDArray[np.int64]:
    """A missing time comes before all others, and before any window."""
    return times.to_numpy("datetime64[us]").view(np.int64)
