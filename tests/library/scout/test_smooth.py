"""The smooth model, and when Scout suggests one."""

import pickle

import numpy as np
import pandas as pd
import pytest

from flockstep import Local, eng
from flockstep.errors import FeatureError
from flockstep.model.values import FeatureValues
from flockstep.scout.search import suggest
from flockstep.tables.schema import Kind
from tests.library.problems import problem_of


def many_slopes(rows=600):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 8)), columns=[f"{c}{c}" for c in "abcdefgh"])
    return table, (table.sum(axis=1) + rng.normal(size=rows)).to_numpy()


def test_it_follows_curves_categories_and_their_interplay():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 3, (1500, 2)), columns=["a", "b"])
    table["kind"] = rng.choice(["x", "y", None], 1500)
    truth = table["a"] ** 2 * table["b"] + 3 * table["kind"].eq("x")
    model = eng.SmoothModel().fit(table[:1000], truth[:1000] + rng.normal(size=1000) / 2)
    found = model.transform(table[1000:])
    assert (found["score"] - truth[1000:]).std() < 0.25
    assert (found["score"] - found["interplay"] - truth[1000:]).std() > 1


def test_a_places_premium_is_what_the_other_columns_leave():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(size=(2500, 3)), columns=["lat", "lon", "size"])
    premium = np.sin(12 * table["lat"]) * np.sin(12 * table["lon"])
    model = eng.SmoothModel(place=True).fit(table[:2000], (premium + 20 * table["size"])[:2000])
    found = pickle.loads(pickle.dumps(model)).transform(table[2000:])
    assert found["premium"].corr(premium[2000:]) > 0.95
    assert model.transform(table[:1].assign(lat=np.nan))["premium"].tolist() == [0]


@pytest.mark.parametrize("rows", [1, 3, 60])
@pytest.mark.parametrize("place", [False, True])
def test_odd_columns_give_finite_scores_that_are_alike_in_any_company(rows, place):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "lat": rng.choice([1.0, np.nan], 70),
            "lon": 2.0,
            "empty": np.nan,
            "wild": rng.choice([0, 1e30, np.inf], 70),
            "when": pd.date_range("2024-01-01", periods=70, tz="UTC"),
            "flag": pd.array(rng.choice([True, False, None], 70), "boolean"),
            "name": [f"n{i}" for i in range(70)],
        }
    )
    model = eng.SmoothModel(place).fit(table[:rows], rng.integers(2, size=rows))
    found = model.transform(table)
    assert np.isfinite(found).all(axis=None)
    np.testing.assert_allclose(model.transform(table[65:66]), found[65:66], atol=1e-9)
    assert model.transform(table[:0]).shape == (0, found.shape[1])


def test_it_refuses_many_classes():
    with pytest.raises(FeatureError, match="3 classes"):
        eng.SmoothModel().fit(pd.DataFrame({"a": [1, 2, 3]}), [0, 1, 2])


def test_it_is_accepted_last_and_as_a_black_box():
    table, y = many_slopes()
    last = Local(table.assign(y=y), "y").suggest(submit=True).iloc[-1]
    assert (last["name"], last["status"]) == ("Smooth model of y", "accepted")
    assert not last["readable"]


def test_it_reads_no_column_that_is_barred_or_that_the_model_does_without():
    table, y = many_slopes()
    accepted = [FeatureValues((table,))]
    kinds = dict.fromkeys([*table.columns[1:], "noise"], Kind.NUMBER)
    table = table.assign(noise=np.random.default_rng(1).normal(size=len(y)))
    found = suggest(table, problem_of(y), kinds=kinds, accepted=accepted)
    assert set(found[-1].inputs) == set(kinds) - {"noise"}
