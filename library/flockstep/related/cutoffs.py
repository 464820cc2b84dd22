"""Keep a related table from leaking later events or holdout rows."""

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep.events import Link
from flockstep.related.groups import Positions
from flockstep.tables.problem import UNLABELLED
from flockstep.tables.wording import quote


def check_folds(link: Link, table: pd.DataFrame, splits: pd.DataFrame, *, ordered: bool) -> None:
    """No model may train on a later row of the key that it is tested on.

    That row's aggregates cover the earlier row's future, and so its label.
    """
    rows = splits.assign(key=table[link.key], cutoff=table[link.cutoff])
    rows = rows[rows["part"] != UNLABELLED].dropna(subset=["key", "cutoff"])
    if ordered:
        rows = rows.sort_values("order")
        wrong = rows["cutoff"] < rows.groupby("key")["cutoff"].cummax()
        fault = "their cutoffs are not in the order of the project's time"
    else:
        spread = rows.groupby("key")[["cutoff", "part"]].transform("nunique")
        wrong = (spread > 1).all(axis=1)
        fault = "they are in different folds"
    if wrong.any():
        raise InputError(
            f"Some rows, such as row {wrong.index[wrong][0] + 1:,}, share a {quote(link.key)}, and "
            f"{fault}, so a later row would give away an earlier row's future. Create the project "
            f"with {quote(link.key)} as its group, or with {quote(link.cutoff)} as its time."
        )


def open_events(
    link: Link, table: pd.DataFrame, development: Positions, events: pd.DataFrame
) -> pd.DataFrame:
    """The related rows that anyone may see.

    An event is shown if its key has only development rows, and it is before all their cutoffs. An
    undated row is shown if it belongs to any development row.
    """
    keys = table[link.key]
    if not link.is_dated:
        return events[events[link.event_key].isin(keys.iloc[development].dropna())]
    cutoff = table[link.cutoff].dt.floor("D") if link.whole_days else table[link.cutoff]
    is_open = pd.Series(np.isin(np.arange(len(table)), development), table.index)
    first = cutoff.groupby(keys).min()[is_open.groupby(keys).all()]
    limits = first.array.take(
        first.index.get_indexer(pd.Index(events[link.event_key])), allow_fill=True
    )
    return events[events[link.event_time].to_numpy() < np.asarray(limits)]
