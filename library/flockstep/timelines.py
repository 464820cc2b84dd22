"""Computing aggregates. Memory grows with rows plus events, never with their product."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from flockstep.events import MAX_DAYS, Aggregate, Link

_DAY = 86_400 * 10**6  # in microseconds
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_END = np.iinfo(np.int64).max  # of time

Positions = NDArray[np.intp]


class Timelines:
    """Each row's events. Keys are matched once, however many aggregates are computed."""

    def __init__(self, link: Link, rows: pd.DataFrame, events: pd.DataFrame) -> None:
        self.link, self.events = link, events
        self.cutoff = rows[link.cutoff].dt.floor("D") if link.whole_days else rows[link.cutoff]
        self.row_keys, keys = pd.factorize(rows[link.key])
        self.n_keys, self.owners = len(keys), _places_among(keys, events[link.event_key])
        self.known = (self.row_keys >= 0) & self.cutoff.notna().to_numpy()

    def aggregate(self, aggregate: Aggregate) -> "pd.Series[Any]":
        """A value for each row, from its key's events with cutoff - days <= time < cutoff.

        With no such event, a count or a sum is 0 and the rest are missing. A row with no key or
        no cutoff is missing.
        """
        kept, start, stop = self._slices(aggregate)
        events, index = self.events, self.cutoff.index

        def at(values: "pd.Series[Any]", positions: Positions) -> "pd.Series[Any]":
            chosen = np.where(stop > start, positions, -1)
            return pd.Series(values.array.take(kept).take(chosen, allow_fill=True), index)

        if aggregate.function == "last":
            column = events[aggregate.column]
            result = at(column.astype("boolean") if column.dtype == bool else column, stop - 1)
        elif aggregate.function.startswith("days since"):
            which = start if aggregate.function.endswith("first") else stop - 1
            waited = self.cutoff - at(events[self.link.event_time], which)
            result = waited.dt.total_seconds() / 86_400
        elif aggregate.function == "count":
            result = pd.Series(stop - start, index)
        else:
            numbers = events[aggregate.column].array.take(kept).to_numpy(float, na_value=np.nan)
            result = pd.Series(_summarise(aggregate.function, numbers, start, stop), index)
        return (result if self.known.all() else result.where(self.known)).rename(aggregate.name)

    def _slices(self, aggregate: Aggregate) -> tuple[Positions, Positions, Positions]:
        """Events in order of key and time, and where among them each row's start and stop."""
        keys, known = self.row_keys, self.known
        until = np.where(known, _microseconds(self.cutoff), 0)
        since = np.full(len(keys), -_END)
        if aggregate.days is not None:
            since = until - round(min(aggregate.days, MAX_DAYS) * _DAY)

        # Only what some row can see is sorted. The last place serves events whose key has no row.
        earliest, latest = np.full(self.n_keys + 1, _END), np.full(self.n_keys + 1, -_END)
        np.minimum.at(earliest, keys[known], since[known])
        np.maximum.at(latest, keys[known], until[known])
        times = _microseconds(self.events[self.link.event_time])
        in_reach = (earliest.take(self.owners) <= times) & (times < latest.take(self.owners))
        kept = np.flatnonzero(in_reach & _counted(aggregate, self.events))

        # One sorted number stands for each event's key and time, so a row's events are a slice.
        owners, (ranks, moments) = self.owners[kept], pd.factorize(times[kept], sort=True)
        places, order = _sorted(owners * (len(moments) + 1) + ranks)
        if self.n_keys == np.count_nonzero(keys >= 0):  # no key repeats: a row sees all it has kept
            sizes = np.bincount(owners, minlength=self.n_keys + 1)
            stop = sizes.cumsum()[keys]
            return kept[order], stop - sizes[keys], stop
        start, stop = (
            np.searchsorted(places, keys * (len(moments) + 1) + np.searchsorted(moments, time))
            for time in (since, until)
        )
        return kept[order], start, np.where(known, stop, start)


def _places_among(keys: "pd.Index[Any]", values: "pd.Series[Any]") -> Positions:
    """-1 for a value that is none of the keys."""
    if keys.dtype == "str" and values.dtype == "str":  # pandas would make an object of each
        return np.asarray(pc.index_in(pa.array(values), pa.array(keys)).fill_null(-1), np.intp)
    return keys.get_indexer(pd.Index(values))


def _sorted(numbers: Positions) -> tuple[Positions, Positions]:
    """The numbers in order, and where each was. Equal ones keep their order."""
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


def _typed_like(column: "pd.Series[Any]", text: str) -> Any:
    """True is 1, as in Python. Among numbers, other words are NaN, which equals nothing."""
    if not pd.api.types.is_numeric_dtype(column):
        return text
    return pd.to_numeric(_TRUTH.get(text.lower(), text), errors="coerce")


def _microseconds(times: "pd.Series[Any]") -> NDArray[np.int64]:
    """A missing time comes before all others, and before any window."""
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
