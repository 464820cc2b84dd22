import numpy as np
import pandas as pd
import pytest

from flockstep import Events, Feature
from flockstep.events import Aggregate, Link
from flockstep.notebook.writing import source_of
from flockstep.timelines import Timelines, _sorted

LINK = Link("who", "cutoff", "who", "time")
START = pd.Timestamp("2024-01-01")
BY_HAND = {
    "count": lambda seen, cutoff: len(seen),
    "sum": lambda seen, cutoff: seen["x"].sum(),
    "mean": lambda seen, cutoff: seen["x"].mean(),
    "min": lambda seen, cutoff: seen["x"].min(),
    "max": lambda seen, cutoff: seen["x"].max(),
    "last": lambda seen, cutoff: next(iter(seen["x"].dropna()[::-1]), np.nan),
    "days since first": lambda seen, cutoff: (cutoff - seen["time"].min()).days,
    "days since last": lambda seen, cutoff: (cutoff - seen["time"].max()).days,
}


def compute_aggregate(aggregate, link, rows, events):
    return Timelines(link, rows, events).aggregate(aggregate)


def messy(seed):
    """Few keys and few days, so that keys repeat and many events fall exactly on a cutoff."""
    rng = np.random.default_rng(seed)

    def frame(n, time):
        days = START + pd.to_timedelta(rng.integers(0, 12, n), "D")
        columns = {"who": rng.choice([*"abcde"], n), time: days, "x": rng.normal(size=n)}
        whole = pd.DataFrame(columns | {"kind": rng.integers(0, 2, n)})
        return whole.mask(rng.random(whole.shape) < 0.08)

    return frame(25, "cutoff").set_axis(rng.permutation(25)), frame(80, "time")


@pytest.mark.parametrize("function", BY_HAND)
@pytest.mark.parametrize(
    ("seed", "days", "where"), [(0, None, None), (1, 3, None), (2, 5, ("kind", "1"))]
)
@pytest.mark.parametrize("keys", ["repeated", "once each", "numbers"])
def test_an_aggregate_equals_a_plain_loop_over_earlier_events(function, seed, days, where, keys):
    rows, events = messy(seed)
    if keys == "once each":
        rows = rows[~rows["who"].duplicated() | rows["who"].isna()].iloc[1:]
    elif keys == "numbers":
        rows, events = (t.assign(who=t["who"].map(ord, "ignore")) for t in (rows, events))
    column = "" if function.startswith(("count", "days")) else "x"
    found = compute_aggregate(Aggregate("t", function, column, days, where), LINK, rows, events)

    def by_hand(row):
        if pd.isna(row.who) or pd.isna(row.cutoff):
            return np.nan
        seen = events[(events["who"] == row.who) & (events["time"] < row.cutoff)]
        seen = seen[seen["time"] >= row.cutoff - pd.Timedelta(days=days or 999)]
        seen = seen[seen["kind"] == 1] if where else seen
        return BY_HAND[function](seen.sort_values("time", kind="stable"), row.cutoff)

    assert found.index.equals(rows.index)
    np.testing.assert_allclose(found, [by_hand(row) for row in rows.itertuples()])


def test_a_row_alone_with_only_its_past_gets_exactly_its_value_in_a_batch():
    rows, events = messy(3)
    total = Aggregate("t", "sum", "x", 4)
    batch = compute_aggregate(total, LINK, rows, events)
    for i, row in enumerate(rows.itertuples()):
        past = events[events["time"] < row.cutoff]
        alone = compute_aggregate(total, LINK, rows.iloc[[i]], past)
        np.testing.assert_array_equal(alone, batch.iloc[[i]])


def test_an_event_with_no_time_of_day_is_hidden_for_the_whole_of_its_day():
    rows = pd.DataFrame({"who": [1], "cutoff": [pd.Timestamp("2024-01-02 09:00")]})
    events = pd.DataFrame({"who": 1, "time": pd.to_datetime(["2024-01-01", "2024-01-02"])})
    link = Link("who", "cutoff", "who", "time", whole_days=True)
    assert compute_aggregate(Aggregate("t", "count"), link, rows, events).tolist() == [1]


@pytest.mark.parametrize("large", [7, 2**62])
def test_equal_moments_keep_their_order_however_large_their_number(large):
    ordered, order = _sorted(np.array([large, 0, large, 0]))
    assert (ordered.tolist(), order.tolist()) == ([0, 0, large, large], [1, 3, 0, 2])


def test_a_name_says_all_that_an_aggregate_is():
    name = Events("my sales", where={"paid: by": "card, gift"}).sum("price, net", days=0.5)
    assert Aggregate.parse(name) == Aggregate(
        "my sales", "sum", "price, net", 0.5, ("paid: by", "card, gift")
    )
    assert Events("t").days_since_last(days=1) == "t: days since last, last 1 day"
    assert Aggregate.parse("price") is None


def test_a_notebooks_feature_is_written_out_with_its_events():
    refunds, written = Events("t", where={"kind": 1}), {}
    exec(source_of(Feature([refunds.count()], lambda rows: 2 * rows[refunds.count()])), written)
    rows = pd.DataFrame({"t: count where kind is 1": [3]})
    assert written["feature"].fit_transform(rows).iat[0, 0] == 6
