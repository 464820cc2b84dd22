"""Aggregates, beside the join and filter, or the groupby, that one would write in pandas.

With DATA_FOLDER, it also scores a count of purchases on the CDNOW tables, right and leaking.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.timing import print_table
from flockstep.events import Aggregate, Link
from flockstep.tables.reading import read_table
from flockstep.timelines import Timelines

SIZES = [(20_000, 20_000, 70_000), (200_000, 200_000, 2_000_000), (120_000, 10_000, 1_000_000)]
LINK = Link("key", "cutoff", "key", "time")
UNDATED = Link("key", "", "key", "")
FUNCTIONS = ("sum", "spread", "distinct count", "commonest value")
SPENT = Aggregate("events", "sum", "price", days=90)


def made_up(
    n_rows: int, n_keys: int, n_events: int, kind: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng(0)

    def times(n: int) -> pd.DatetimeIndex:
        return pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, n), "D")

    keys = pd.Index(np.arange(n_keys))
    keys = keys if kind == "numbers" else "C" + keys.astype(str)
    rows = pd.DataFrame({"key": keys[np.arange(n_rows) % n_keys], "cutoff": times(n_rows)})
    events = {"key": keys[rng.integers(0, n_keys, n_events)], "time": times(n_events)}
    return rows, pd.DataFrame(
        events | {"price": rng.random(n_events), "make": rng.integers(0, 50, n_events)}
    )


def by_timelines(rows: pd.DataFrame, events: pd.DataFrame) -> pd.Series:
    return Timelines(LINK, rows, events).aggregate(SPENT)


def by_joining(rows: pd.DataFrame, events: pd.DataFrame) -> pd.Series:
    pairs = rows.reset_index().merge(events[["key", "time", "price"]])
    since = pairs["cutoff"] - pd.Timedelta(days=90)
    seen = pairs[pairs["time"].between(since, pairs["cutoff"], inclusive="left")]
    return seen.groupby("index")["price"].sum().reindex(rows.index, fill_value=0)


def undated(rows: pd.DataFrame, events: pd.DataFrame, function: str) -> pd.Series:
    column = "price" if function in ("sum", "spread") else "make"
    return Timelines(UNDATED, rows, events).aggregate(Aggregate("events", function, column))


def by_grouping(rows: pd.DataFrame, events: pd.DataFrame, function: str) -> pd.Series:
    groups = events.groupby("key")
    if function == "commonest value":
        counts = events.groupby(["key", "make"]).size().sort_values(ascending=False, kind="stable")
        found = counts.reset_index().drop_duplicates("key").set_index("key")["make"]
    elif function == "distinct count":
        found = groups["make"].nunique()
    else:
        found = groups["price"].agg("std" if function == "spread" else "sum")
    return found.reindex(
        rows["key"], fill_value=0 if function in ("sum", "distinct count") else None
    )


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """The best processor time of five, and the peak of memory allocated."""
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak / 1e6


def score_cdnow(folder: Path) -> None:
    rows, events = (
        read_table(next(folder.rglob(f"cdnow_{name}.csv"))) for name in ("customers", "purchases")
    )
    link = Link("customer_id", "as_of", "customer_id", "date")
    counts = {
        "Before the cutoff": Timelines(link, rows, events).aggregate(Aggregate("", "count")),
        "All, the future too": rows["customer_id"].map(events["customer_id"].value_counts()),
    }
    scores = [[name, f"{roc_auc_score(rows['buys_again'], n):.3f}"] for name, n in counts.items()]
    print_table(["Purchases counted", "AUC"], scores)


def main() -> None:
    lines = []
    for size, kind in product(SIZES, ("numbers", "text")):
        rows, events = made_up(*size, kind)
        ours, theirs = (partial(way, rows, events) for way in (by_timelines, by_joining))
        np.testing.assert_allclose(ours(), theirs())
        costs = cost(ours), cost(theirs)
        shown = [f"{seconds:.3f} s, {megabytes:,.0f} MB" for seconds, megabytes in costs]
        lines.append([*(f"{n:,}" for n in size), kind, *shown, f"{costs[1][0] / costs[0][0]:.1f}x"])
    header = ["Rows", "Keys", "Events", "Keys are", "Flockstep", "Join and filter", "Faster by"]
    print_table(header, lines)
    lines = []
    for kind in ("numbers", "text"):
        rows, events = made_up(*SIZES[1], kind)
        for function in FUNCTIONS:
            ours, theirs = (partial(way, rows, events, function) for way in (undated, by_grouping))
            np.testing.assert_allclose(ours(), theirs(), atol=1e-12)
            took, peer = cost(ours)[0], cost(theirs)[0]
            lines.append([function, kind, f"{took:.3f} s", f"{peer:.3f} s", f"{peer / took:.1f}x"])
    print_table(["Undated", "Keys are", "Flockstep", "groupby", "Faster by"], lines)
    if len(sys.argv) > 1:
        score_cdnow(Path(sys.argv[1]))


if __name__ == "__main__":
    main()
