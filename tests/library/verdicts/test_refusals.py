import numpy as np
import pandas as pd
import pytest

from flockstep import Local
from tests.support.tables import feature_source


@pytest.fixture
def local():
    """A reviewer has retired the feature that gives `x`."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 5)), columns=["age", "x", "y", "n", "m"])
    table["price"] = table["age"] + 2 * table["x"] + 2 * table["y"] + rng.normal(size=400)
    local = Local(table, target="price", baseline=["age"])
    assert local.submit(columns("x", "age", name="Unfair")).status == "accepted"
    local.decide("Unfair", "retire", "Not allowed")
    return local


def columns(*names, name="Mixed"):
    return feature_source(list(names), "lambda table: table", name)


@pytest.mark.parametrize("other", ["age", "n"])
def test_another_column_does_not_hide_a_refused_one(local, other):
    verdict = local.submit(columns(other, "x", "m"))
    assert verdict.status == "held" and "repeats “Unfair”" in verdict.message


def test_sharing_an_accepted_column_with_a_refused_feature_is_no_repeat(local):
    assert local.submit(columns("age", "y")).status == "accepted"
