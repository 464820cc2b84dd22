"""`Events(where=...)` with a list of values, and with values that can match nothing."""

import numpy as np
import pandas as pd
import pytest

from flockstep import Events
from flockstep.errors import FeatureError
from flockstep.events import Aggregate, Link
from flockstep.timelines import Timelines

ODD = 'a", "b, last 3 days'
EVENTS = pd.DataFrame(
    {
        "item": ["tea", "jam", ODD, None],
        "size": [1, 2, 3, 3],
        "gift": [True, True, True, False],
        "at": pd.date_range("2024-01-01", periods=4),
        "sent": pd.date_range("2024-01-01", periods=4),
        "who": 1,
    }
)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"item": ["tea", "jam"]}, 2),
        ({"item": {"tea", ODD, "none"}}, 2),
        ({"item": ("tea",)}, 1),
        ({"item": pd.Series(["jam", "jam", "tea"])}, 2),
        ({"size": np.array([1, 3])}, 3),
        ({"size": range(2, 4)}, 3),
        ({"gift": 1}, 3),
        ({"gift": False}, 1),
        ({"gift": "perhaps"}, 0),
        ({"sent": ["2024-01-01", pd.Timestamp("2024-01-03")]}, 2),
    ],
)
@pytest.mark.parametrize("days", [None, 400])
def test_events_with_any_of_the_values_count(where, expected, days):
    rows = pd.DataFrame({"who": [1], "when": pd.to_datetime(["2024-06-01"])})
    aggregate = Aggregate.parse(Events("sales", where=where).count(days=days))
    timelines = Timelines(Link("who", "when", "who", "at"), rows, EVENTS)
    assert timelines.aggregate(aggregate).tolist() == [expected]


def test_the_name_is_the_same_in_any_order():
    names = {Events("sales", where={"item": v}).count() for v in (["b", "a"], {"a", "b"})}
    assert names == {'sales: count where item is one of ["a", "b"]'}


@pytest.mark.parametrize("value", [[], None, np.nan, "", ["a", None], [["a"]], {"a": 1}, len])
def test_what_can_match_nothing_is_refused(value):
    with pytest.raises(FeatureError, match="can't match"):
        Events("sales", where={"item": value})
