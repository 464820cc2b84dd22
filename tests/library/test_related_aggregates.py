"""Every aggregate against the plain pandas that it stands for."""

import numpy as np
import pandas as pd
import pytest

import flockstep
from flockstep.errors import InputError
from flockstep.events import Aggregate, Link
from flockstep.related.columns import RelatedColumns, RelatedTable
from flockstep.related.links import complete_link
from flockstep.tables.schema import Kind
from flockstep.timelines import Timelines

DATED, UNDATED = Link("key", "cutoff", "key", "time"), Link("key", "", "key", "")
LOOKUP = Link("key", "", "key", "", lookup=True)
KINDS = {"price": Kind.NUMBER, "make": Kind.CATEGORY, "gift": Kind.BOOLEAN}


def commonest(values):
    return values.mode()[0] if values.count() else np.nan


PLAIN = {
    ("count", ""): len,
    **{(f, "price"): getattr(pd.Series, f) for f in ("sum", "mean", "min", "max")},
    ("spread", "price"): pd.Series.std,
    **{("distinct count", c): pd.Series.nunique for c in ("make", "price")},
    **{("commonest value", c): commonest for c in KINDS},
}


def tables(seed, n_rows=16, n_events=150):
    rng = np.random.default_rng(seed)

    def days(n):
        return pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 40, n), "D")

    rows = pd.DataFrame({"key": rng.integers(-1, 5, n_rows), "cutoff": days(n_rows)})
    events = pd.DataFrame(
        {
            "key": rng.integers(0, 6, n_events),
            "time": days(n_events),
            "price": rng.choice([1e9, 1e9 + 1, 1e9 + 3, np.nan], n_events),
            "make": pd.array(rng.choice(["a", "b", "c", "d", None], n_events), "str"),
            "gift": rng.random(n_events) < 0.5,
        }
    )
    if seed % 3 == 1:
        rows["key"] = rows["key"].mask(rows.index < 2)
    if seed % 3 == 2:
        rows, events = (t.assign(key=t["key"].astype("str")) for t in (rows, events))
    return rows, events


@pytest.mark.parametrize(("seed", "n_events"), [(0, 150), (1, 150), (2, 30), (3, 0)])
@pytest.mark.parametrize(("link", "days"), [(DATED, None), (DATED, 9), (UNDATED, None)])
def test_each_aggregate_is_what_pandas_gives(seed, n_events, link, days):
    rows, events = tables(seed, n_events=n_events)
    where = ("gift", "true") if seed == 1 else None
    timelines, seen = Timelines(link, rows, events), []
    for row in rows.itertuples():
        ago = (row.cutoff - events["time"]).dt.days
        in_time = ago.between(1, days or 99) | (link is UNDATED)
        seen.append(events[(events["key"] == row.key) & in_time & (events["gift"] | (not where))])
    for (function, column), plain in PLAIN.items():
        found = timelines.aggregate(Aggregate("t", function, column, days, where))
        for key, value, own in zip(rows["key"], found, seen, strict=True):
            expected = np.nan if pd.isna(key) else plain(own[column or "key"])
            if pd.isna(expected):
                assert pd.isna(value), function
            else:
                near = pytest.approx(expected, rel=0, abs=1e-5) if column == "price" else expected
                assert value == near, function


@pytest.mark.parametrize("seed", range(3))
def test_a_lookup_is_a_left_join(seed):
    rows, events = tables(seed)
    events = events.drop_duplicates("key")
    timelines, joined = Timelines(LOOKUP, rows, events), rows.merge(events, "left")
    for column in events.columns.drop("key"):
        found = timelines.aggregate(Aggregate("t", "value", column))
        assert found.isna().equals(joined[column].isna())
        assert found.dropna().tolist() == joined[column].dropna().tolist()


@pytest.mark.parametrize("link", [DATED, UNDATED, LOOKUP])
def test_sensible_aggregates_can_be_computed_and_written_as_code(link):
    rows, events = tables(0)
    table = RelatedTable('a "t"', link, KINDS, lambda: events)
    columns = RelatedColumns([table], rows, np.arange(10))
    names = columns.sensible()
    assert columns.many(names).shape == (10, len(names)) and len(names) >= 3
    several = flockstep.Events("t", where={"make": ["a", "b"]}).spread("price", days=1.5)
    for name in [*names, several, flockstep.Lookup("t").value("where it is, last 3 days")]:
        kit = {"Events": flockstep.Events, "Lookup": flockstep.Lookup}
        assert eval(Aggregate.parse(name).code, kit) == name


@pytest.mark.parametrize(
    ("link", "name", "message"),
    [
        (LOOKUP, "t: count", "is a lookup table"),
        (UNDATED, "t: value of price", "many rows for each key"),
        (UNDATED, "t: count, last 3 days", "is undated"),
        (UNDATED, "t: last of price", "is undated"),
        (UNDATED, "t: spread of make", "doesn't hold numbers"),
    ],
)
def test_an_aggregate_that_a_table_lacks_is_explained(link, name, message):
    rows, events = tables(0)
    with pytest.raises(InputError, match=message):
        RelatedColumns([RelatedTable("t", link, KINDS, events.copy)], rows, []).values(name)


def test_options_say_which_kind_of_table_it_is():
    assert complete_link({"key": "key"}) == complete_link({"lookup": True}, DATED) == LOOKUP
    assert complete_link({}, UNDATED) == complete_link({"undated": True}, DATED) == UNDATED
    assert complete_link({}, DATED) == DATED
    for given in ({}, {"key": "k", "cutoff": "c"}, {"key": "k", "cutoff": "c", "undated": True}):
        with pytest.raises(InputError, match="--"):
            complete_link(given)
