"""Columns that hold a tick or nothing, and categories that arrive as one-hot columns."""

import numpy as np
import pandas as pd
import pytest

from flockstep_explain.structure.methods.correlation import associations
from flockstep_explain.vocabulary.services import add_to_concept, define_column

WORTH = {"basic": 0, "plus": 30, "premium": 100}


def test_a_column_that_counts_by_being_there_is_said_to_matter(make_project, workbench_of):
    rng = np.random.default_rng(0)
    there = rng.random((4, 800)) < 0.4
    table = pd.DataFrame(
        {
            "pool": np.where(there[0], "yes", None),
            "lift": np.where(there[1], 1, np.nan),
            "tick": np.where(there[2], "x", None),
            "score": np.where(there[3], rng.integers(2, 4, 800), np.nan),
            "price": 100 + [15, -15, 15, 15] @ there + rng.normal(0, 0.1, 800),
        }
    )
    bench = workbench_of(make_project(table))
    effects = {effect["name"]: effect for effect in bench.json("effects/")["effects"]}
    directions = [effects[name]["direction"] for name in table.columns[:4]]
    assert directions == ["up", "down", "mixed", "mixed"]
    assert not any("hardly" in effect["sentence"] for effect in effects.values())
    assert "depends on whether score is known" in effects["score"]["sentence"]
    ticked, blank = bench.effect("pool")["points"]
    assert ticked["mean"] - blank["mean"] == pytest.approx(15, abs=1)
    assert "For yes, you expect" in bench.page(f"effects/{bench.feature('pool')}/")
    assert associations([table["price"], table["lift"]], ranks=False)[0, 1] < -0.4


def plans(**options):
    rng = np.random.default_rng(0)
    plan = pd.Series(rng.choice(list(WORTH), 600))
    table = pd.get_dummies(plan, prefix="plan", dtype=int, **options)
    table["age"] = rng.integers(18, 80, 600)
    return plan, table.assign(price=plan.map(WORTH) + table["age"] / 4 + rng.normal(0, 1, 600))


@pytest.mark.parametrize("drop_first", [False, True])
def test_one_hot_columns_act_and_change_as_one(drop_first, make_project, workbench_of):
    plan, table = plans(drop_first=drop_first)
    bench = workbench_of(make_project(table))
    define_column(column=bench.project.columns.get(name="plan_plus"), value_labels={"1": "has it"})
    basic = "other" if drop_first else "basic"
    overview = bench.json("effects/")
    assert [effect["name"] for effect in overview["effects"]] == ["plan", "age"]
    assert set(overview["swarms"][0]["values"]) == {basic, "plus", "premium"}
    assert not any(all("plan" in n for n in pair["names"]) for pair in overview["interactions"])
    report = bench.effect("plan_plus")
    means = {point["label"]: point["mean"] for point in report["points"]}
    assert means["premium"] - means[basic] == pytest.approx(100, abs=3)
    assert report["doubt"] == ""
    assert "Together with age" in bench.page(f"effects/{bench.feature('plan_plus')}/")

    row = int(np.argmax(plan == "plus")) + 1
    explanation = bench.json(f"examples/{row}/")
    assert explanation["contributions"][0]["value"] == "plus"
    assert explanation["case"]["main_reason"].startswith("plan: plus")
    lever, _ = explanation["levers"]
    assert (lever["name"], lever["value"], len(lever["choices"])) == ("plan", "plus", 3)
    plus, premium = (f"{bench.feature(name)}.0" for name in ("plan_plus", "plan_premium"))
    for changes in ({lever["key"]: "premium"}, {premium: "yes"}, {plus: "no", premium: "yes"}):
        answer = bench.what_if(row, changes)
        assert answer["changes"] == ["plan: premium"]
        assert answer["after"] - answer["before"] == pytest.approx(70, abs=3)
    assert "one value at a time" in bench.what_if(row, {plus: "yes", premium: "yes"})["detail"]

    add_to_concept(project=bench.project, name="Extras", feature_ids=[bench.feature("plan_plus")])
    assert bench.what_if(row, {premium: "yes"})["changes"] == ["plan: premium"]
    assert "Extras" in bench.page()


def test_an_expectation_of_one_column_sets_its_value_against_the_rest(make_project, workbench_of):
    bench = workbench_of(make_project(plans()[1]))
    path = f"{bench.endpoints}effects/{bench.feature('plan_basic')}/expectation/"
    assert bench.api.put(path, {"trend": "up"}, "json").json()["contradicts"]
    no, yes = bench.effect("plan_basic")["points"]
    assert no["mean"] - yes["mean"] == pytest.approx(65, abs=20)
    assert "plan_basic acts the other way" in bench.page()
