"""A value that is unknown moves a prediction to the average, and never to one extreme."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import flockstep
from flockstep_explain.releases.scoring import holdout_problem
from tests.crowd.cast import ROUND, SHOWN, fruit
from tests.explain.releases.tools import by_api, by_command, saved
from tests.support.tables import feature_source

KNOWN = {"size": 9.5, "floors": 4, "garden": True, "street": "b", "built": "2020-01-01"}


def homes(rows=500, seed=0):
    """Each column adds 100 to the price of half of the rows, and `KNOWN` is in that half."""
    rng = np.random.default_rng(seed)
    high = pd.DataFrame(rng.random((rows, 5)) < 0.5, columns=list(KNOWN))
    table = pd.DataFrame(
        {
            "size": np.where(high["size"], 9.5, 2.5),
            "floors": np.where(high["floors"], 4, 1),
            "garden": high["garden"],
            "street": np.where(high["street"], "b", "a"),
            "built": np.where(high["built"], "2020-01-01", "1990-01-01"),
        }
    )
    return table.assign(price=100 * high.sum(axis=1) + rng.normal(size=rows))


def changed(*changes):
    return pd.DataFrame([KNOWN | change for change in changes])


def test_a_gap_is_unknown_in_every_kind_of_column(
    make_project, release_of, api_of, contributor, tmp_path
):
    release = release_of(make_project(homes(), baseline=tuple(KNOWN)))
    words = [{"garden": "Can't tell"}, {"garden": "unsure"}, {"size": "unknown"}, {"street": "new"}]
    rows = changed({}, *({name: None} for name in KNOWN), *words, {"size": None, "garden": None})
    path = saved(release, tmp_path)
    expected = flockstep.load_release(path).predict(rows)

    assert expected == pytest.approx([500, *[450] * 9, 400], abs=12)
    assert by_command(path, rows)["prediction"].tolist() == pytest.approx(expected, rel=1e-14)
    answers = by_api(api_of(contributor), release, rows, reasons=9)
    assert [answer["prediction"] for answer in answers] == expected.tolist()
    assert [len(answer["reasons"]) for answer in answers] == [5, *[4] * 9, 3]
    bases = [a["prediction"] - sum(r["contribution"] for r in a["reasons"]) for a in answers]
    assert np.ptp(bases) < 1e-9
    many = by_command(path, rows.iloc[[0] * 2000 + [*range(11)]], "--reasons", "1")  # by kernels
    assert many["reason_1"][-11:].tolist() == [answer["reasons"][0]["text"] for answer in answers]


def test_gaps_and_rare_categories_mean_something_once_training_has_enough(
    make_project, release_of, tmp_path
):
    table = homes()
    table.loc[:49, "street"] = [f"lane {n}" for n in range(50)]
    table.loc[50:99, "size"] = table.loc[100:101, "floors"] = np.nan
    table.loc[:99, "price"] += 1000
    path = saved(release_of(make_project(table, baseline=tuple(KNOWN))), tmp_path)
    found = flockstep.load_release(path).predict(
        changed({"street": "new"}, {"size": None}, {"floors": None})
    )
    assert found == pytest.approx([1450, 1450, 450], rel=0.06)


def test_code_cannot_turn_an_unknown_value_into_a_known_one(
    make_project, accept, release_of, tmp_path
):
    project = make_project(homes(), baseline=("built",))
    one_hot = "from flockstep.eng.external import OneHotEncoder\n"
    accept(project, one_hot + feature_source("street", "OneHotEncoder()", "Street"))
    accept(project, feature_source("garden", "lambda x: np.where(x, 1, 0)", "Green"))
    accept(project, feature_source(["size", "floors"], "lambda both: both > 3", "Large"))
    path = saved(release_of(project), tmp_path)
    rows = changed({}, *({name: None} for name in KNOWN), {"street": "new"})
    expected = flockstep.load_release(path).predict(rows)

    assert expected == pytest.approx([500, *[450] * 6], abs=12)
    printed = by_command(path, rows, "--reasons")["prediction"]
    assert printed.tolist() == pytest.approx(expected, rel=1e-14)
    assert by_command(path, rows[3:4], "--reasons")["prediction"][0] == printed[3]


def test_gaps_that_only_the_holdout_has_are_unknown_there(
    make_project, release_of, monkeypatch, tmp_path
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    table = homes().assign(day=pd.date_range("2020-01-01", periods=500))
    table.loc[420:, "size"] = np.nan
    project = make_project(table, time="day", baseline=tuple(KNOWN))
    release, sealed = release_of(project), table.iloc[holdout_problem(project).rows]
    predictions = flockstep.load_release(saved(release, tmp_path)).predict(sealed)
    score = release.findings["holdout"]["score"]["value"]
    assert score == pytest.approx(r2_score(sealed["price"], predictions))
    assert abs((predictions - sealed["price"]).mean()) < 15


def test_an_answer_that_nobody_knows_gives_even_chances(make_project, ask, release_of, tmp_path):
    project = make_project(fruit(150), target="kind", baseline=(), exclude=("weight",))
    ask(project, ROUND, columns=SHOWN[:2])
    rows = pd.DataFrame(
        {
            ROUND: ["yes", "no", None, "can't tell", None],
            "shape": ["round", "long", "round", "round", None],
            "tag": 70.5,
        }
    )
    for route in ("people", "stand-in"):
        path = saved(release_of(project, crowd={ROUND: route}), tmp_path)
        chances = flockstep.load_release(path).predict_proba(rows)[:, 0]
        assert chances[0] > 0.7 and chances[1] < 0.3
        assert chances[3:] == pytest.approx(0.5, abs=0.08)
        assert chances[2] == pytest.approx(chances[0 if route == "stand-in" else 3])
        assert by_command(path, rows)["probability_apple"].tolist() == pytest.approx(chances)
