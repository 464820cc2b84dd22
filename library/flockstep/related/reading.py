"""Reading a related table, and checking it against the main one."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep.events import Link
from flockstep.related.columns import RelatedTable
from flockstep.related.cutoffs import check_folds
from flockstep.related.keys import keyed_like, repeated_keys
from flockstep.tables.columns import Table
from flockstep.tables.kinds import kind_of
from flockstep.tables.reading import NO_FORMATS, by_real_name, find_column, match_columns
from flockstep.tables.schema import Format, Formats, Kind, ReadOptions
from flockstep.tables.uploads import read_upload
from flockstep.tables.wording import count, quote, some

KEYS_OF_EVENTS = (Kind.NUMBER, Kind.CATEGORY, Kind.TEXT)
KEYS = (*KEYS_OF_EVENTS, Kind.DATE)  # a calendar is looked up by its day


def read_related(
    path: Path,
    options: ReadOptions,
    *,
    name: str,
    link: Link,
    rows: pd.DataFrame,
    splits: pd.DataFrame,
    types: Mapping[str, Kind],
    target: str,
    ordered: bool,
    exclude: Collection[str] = (),
    excluded_before: Collection[str] = (),
    formats: Formats = NO_FORMATS,
    replacing: RelatedTable | None = None,
) -> tuple[RelatedTable, list[str], list[str]]:
    """The table, the real names of the columns that were left out, and notes for its owner.

    `link` names columns as the user typed them. `rows`, `splits`, `types` and `formats` are the
    main table's. If it is `replacing` a table, the file is read in that table's formats. Columns
    that were `excluded_before` may be absent from the file.
    """
    read, link = _read(path, options, link, types, formats, target, replacing)
    events, notes = read.frame, list(read.notes)
    own = {link.event_key, link.event_time}
    left_out = [n if n in excluded_before else find_column(n, events.columns) for n in exclude]
    events = events.drop(columns=list({*match_columns(left_out, events.columns).values()} - own))
    notes += _coverage(link, rows, splits, events)
    kinds = {str(column): kind_of(events[column]) for column in events if column not in own}
    kept = {str(column): read.formats[str(column)] for column in events}
    table = RelatedTable(name, link, kinds, lambda: events, kept)
    if link.lookup and not kinds:
        raise InputError("There is nothing to look up: the table has only its key.")
    check_against(table, rows, splits, ordered=ordered)
    return table, left_out, notes


def check_against(
    table: RelatedTable, rows: pd.DataFrame, splits: pd.DataFrame, *, ordered: bool
) -> None:
    """Check a related table when it is added, and whenever the main table gets new rows."""
    link = table.link
    if link.is_dated:
        check_folds(link, rows, splits, ordered=ordered)
    if link.lookup and (
        why := repeated_keys(table.name, link, keyed_like(link, rows, table.load()))
    ):
        raise InputError(
            f"{why} If a key has several rows, and all are known when a prediction is made, use "
            "--undated. If they are events, give --cutoff and --event-time."
        )


def _read(
    path: Path,
    options: ReadOptions,
    typed: Link,
    types: Mapping[str, Kind],
    formats: Formats,
    target: str,
    replacing: RelatedTable | None,
) -> tuple[Table, Link]:
    """The table, with its key in the main table's type, and the link with exact column names."""
    key = find_column(typed.key, types)
    cutoff = typed.cutoff and find_column(typed.cutoff, types)
    if target in (key, cutoff) or types[key] not in (KEYS_OF_EVENTS if cutoff else KEYS):
        raise InputError(f"{quote(key)} can't be the key. Choose an id, such as a customer's.")
    if cutoff and types[cutoff] is not Kind.DATE:
        raise InputError(f"The cutoff {quote(cutoff)} must hold dates.")
    chosen = {typed.event_key: types[key]} | ({typed.event_time: Kind.DATE} if cutoff else {})
    first = {typed.event_key: formats.get(key, Format())}
    if replacing:
        first = {
            n: replacing.formats.get(n, Format())
            for n in (*replacing.kinds, replacing.link.event_time)
        } | first
    table = read_upload(path, options, target="", convert=False, types=chosen, formats=first).table
    events = table.frame
    table = replace(table, formats=table.formats | by_real_name(first, events.columns))
    for name in events.select_dtypes("float"):
        events[name] = events[name].replace([np.inf, -np.inf], np.nan)
    link = replace(typed, key=key, event_key=find_column(typed.event_key, events.columns))
    if cutoff:
        if (time := find_column(typed.event_time, events.columns)) == link.event_key:
            raise InputError(f"{quote(time)} cannot be both the key and the time.")
        times = events[time].dropna()
        whole_days = times.equals(times.dt.floor("D"))
        link = replace(link, cutoff=cutoff, event_time=time, whole_days=whole_days)
    return table, link


def _coverage(
    link: Link, rows: pd.DataFrame, splits: pd.DataFrame, events: pd.DataFrame
) -> list[str]:
    keys, noun = keyed_like(link, rows, events)[link.event_key], "event" if link.is_dated else "row"
    belongs = keys.isin(rows[link.key].dropna())
    if not belongs.any():
        unsealed = rows[link.key][splits["part"] >= 0]
        theirs, ours = (some(list(k.dropna().unique()[:3])) for k in (keys, unsealed))
        raise InputError(
            f"{'No event belongs to a row' if link.is_dated else 'No key is in both tables'}: "
            f"{quote(link.event_key)} holds values like {theirs}, and the table's "
            f"{quote(link.key)} values like {ours}."
        )
    unused = ((~belongs).sum(), noun, "with a key that the project doesn't have yet")
    if link.is_dated:
        times = events[link.event_time]
        if not times.count():
            raise InputError(f"The time {quote(link.event_time)} is empty in every row.")
        unplaced = rows[[link.key, link.cutoff]].isna().any(axis=1)
        found = [
            (len(events), noun, f"read, from {quote(times.min())} to {quote(times.max())}"),
            unused,
            (times.isna().sum(), noun, "without a time, which no row sees"),
            (unplaced.sum(), "row", "without a key or a cutoff, where aggregates are missing"),
        ]
    else:
        alone = ~rows[link.key].isin(keys.dropna())
        found = [
            (len(events), noun, "read"),
            unused,
            (alone.sum(), "row", "of the project with no match"),
        ]
    return [f"{count(int(n), noun)} {which}." for n, noun, which in found if n]
