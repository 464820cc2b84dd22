import html

import numpy as np
import pandas as pd
import pytest

from flockstep.model import quick
from flockstep.model.quick import fit_design
from flockstep_features.review.decisions import Decision, decide
from flockstep_platform.jobs.runner import run_job
from tests.explain.test_leaderboard_jobs import offer
from tests.support.features import judged
from tests.support.tables import feature_source, houses


def test_directions_and_interactions_are_those_of_the_truth(make_project, workbench_of):
    bench = workbench_of(make_project(houses(2000)))
    overview = bench.json("effects/")
    directions = {effect["name"]: effect["direction"] for effect in overview["effects"]}
    assert [directions[name] for name in ("width", "age", "district")] == ["up", "down", "mixed"]
    assert set(overview["interactions"][0]["names"]) == {"width", "depth"}
    district = {point["label"]: point["mean"] for point in bench.effect("district")["points"]}
    assert district["harbour"] - district["mill"] == pytest.approx(180, abs=15)
    assert bench.effect("age")["doubt"] == ""
    pair = bench.json(f"effects/{bench.feature('width')}/with/{bench.feature('depth')}/")
    assert np.ptp(pair["means"][-1]) > 1.5 * np.ptp(pair["means"][0])
    page = bench.page()
    assert "falls with age" in page and "a better way to combine" in page


def test_one_fit_serves_the_leaderboard_and_a_workbench_that_follows_it(
    project, workbench_of, run_jobs, monkeypatch
):
    bench, fits = workbench_of(project), []
    monkeypatch.setattr(quick, "fit_design", lambda *a: fits.append(1) or fit_design(*a))
    offer(project, "width")
    run_jobs()
    assert "width" in [effect["name"] for effect in bench.json("effects/")["effects"]]
    assert len(fits) == 1


def test_effects_that_add_up_suggest_no_pair(make_project, workbench_of):
    table = houses(2000)[["width", "age", "noise"]]
    table["price"] = 10 * table["width"] - 2 * table["age"] + 20 * table.pop("noise")
    page = workbench_of(make_project(table)).page()
    assert "nearly additive" in page and "a better way to combine" not in page


def test_five_missing_values_that_carry_the_signal_get_a_band(make_project, workbench_of):
    table = pd.DataFrame({"x": np.arange(60) * 7 % 60 + 0.5, "price": np.arange(60) % 7 + 0.5})
    table.loc[::12, "x"] = np.nan
    table.loc[::12, "price"] += 47
    bench = workbench_of(make_project(table))
    report = bench.effect("x")
    *known, missing = report["points"]
    assert (missing["label"], missing["place"]) == ("missing", None)
    assert missing["mean"] > max(point["mean"] for point in known) + 10
    assert any(dot["place"] is None for dot in report["contributions"])
    assert '"fillcolor"' in bench.page(f"effects/{bench.feature('x')}/")


def test_every_kind_of_column_and_feature_is_drawn(make_project, workbench_of, accept):
    table, rng = houses(), np.random.default_rng(1)
    garden = rng.choice(["true", "false", ""], 400)
    days = rng.integers(0, 900, 400)
    table = table.assign(
        garden=garden,
        sold=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
        price=table["price"] + 150 * (garden == "true") + days / 3,
        years=table["age"] + rng.normal(0, 3, 400),
    )
    project = make_project(table, baseline=("garden", "sold", "age", "years"))
    external = "from flockstep.eng.external import OneHotEncoder, TargetEncoder\n"
    accept(project, external + feature_source("district", "OneHotEncoder()", "Hot"))
    accept(
        project,
        external + feature_source("colour", "TargetEncoder(target_type='continuous')", "Usual"),
    )
    both = "lambda t: t.assign(width=t.width * t.depth, depth=t.width / t.depth)"
    accept(project, feature_source(["width", "depth"], both, "Plot"))
    bench = workbench_of(project)

    def labels(name):
        return [point["label"] for point in bench.effect(name)["points"]]

    assert labels("garden") == ["no", "yes", "unknown"]
    assert sorted(labels("Hot")) == ["harbour", "hill", "mill", "park"]
    assert sorted(labels("Usual")) == ["blue", "red", "white"]
    assert labels("sold")[0].startswith("2020-0")
    assert [bench.effect(n)["effect"]["direction"] for n in ("garden", "sold", "Plot")] == [
        "up"
    ] * 3
    assert bench.effect("Plot", part=1)["part"] == 1
    assert "years is strongly correlated with age" in bench.effect("age")["doubt"]
    for feature in project.features.accepted():
        assert "Together with" in bench.page(f"effects/{feature.pk}/", centred="on")
    row = bench.json("effects/")["rows"][0]
    changes = {
        f"{bench.feature('sold')}.0": "2022-06-01",
        f"{bench.feature('garden')}.0": "unknown",
    }
    made = bench.api.post(f"{bench.endpoints}examples/{row}/what-if/", {"changes": changes}, "json")
    assert made.json()["changes"][0].startswith("sold: 2022-0")
    assert "What if" in bench.page(f"examples/{row}/")


def test_a_reversed_scale_is_caught_and_mended(make_project, workbench_of, reviewer):
    table = houses().assign(width=lambda table: (25 - table["width"]).round(2))
    bench = workbench_of(make_project(table))
    width = bench.feature("width")
    bench.client.post(f"{bench.pages}effects/{width}/expectation/", {"trend": "up", "output": 0})
    assert "width acts the other way than expected" in bench.page()

    mend = f"{bench.pages}effects/{width}/reversed/?from={width}"
    source = bench.client.get(mend).context["form"].initial["source"]
    bench.client.post(mend, {"source": source})
    mended = bench.project.features.latest("pk")
    run_job(mended.job_id)
    mended.refresh_from_db()
    assert (mended.status, mended.twin_id) == ("declined", width)
    decide(
        feature=mended,
        decision=Decision.ACCEPT,
        reason="Mended",
        reviewer=reviewer,
        replaces=mended.twin,
    )
    bench.prepare()
    effect = bench.effect("width (reversed)")["effect"]
    assert (effect["direction"], effect["expected"], effect["contradicts"]) == ("up", "up", False)


def test_source_can_declare_a_direction_and_be_reversed(
    project, workbench_of, accept, contributor, api_of
):
    source = feature_source("width", "lambda w: w < 12", "Wide")
    feature = accept(project, source.replace("name=", "options={'expect': 'up'}, name="))
    bench = workbench_of(project)
    assert bench.effect("Wide")["effect"]["contradicts"]
    mended = judged(project, bench.reversed("Wide"))
    assert (mended.name, mended.twin_id) == ("Wide (reversed)", feature.pk)

    def clear(api, name):
        path = f"{bench.endpoints}effects/{bench.feature(name)}/expectation/"
        return api.put(path, {"trend": ""}, "json")

    assert "Only the author" in clear(api_of(contributor), "Wide").json()["detail"]
    assert clear(api_of(contributor), "age").status_code == 200
    assert not clear(bench.api, "Wide").json()["contradicts"]


def test_as_many_features_as_classes_keeps_each_classes_effect(make_project, workbench_of):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=["a", "b", "c"])
    bench = workbench_of(make_project(table.assign(best=table.idxmax(axis=1)), target="best"))
    for output, label in enumerate(bench.project.classes):
        overview = bench.json("effects/", output=output)
        assert overview["swarms"][0]["name"] == label
        rising = [effect["name"] for effect in overview["effects"] if effect["direction"] == "up"]
        assert rising == [label]
    assert f"is “{label}”" in html.unescape(bench.page(output=output))


def test_views_wait_for_the_job_and_follow_the_accepted_set(
    project, owner, client_of, api_of, workbench_of
):
    endpoint = f"/api/projects/{project.slug}/workbench/effects/"
    waiting = api_of(owner).get(endpoint)
    assert waiting.status_code == 202
    assert (
        b"Preparing the workbench" in client_of(owner).get(f"/p/{project.slug}/workbench/").content
    )
    assert project.jobs.filter(kind="prepare-workbench").count() == 1
    bench = workbench_of(project)
    for feature in project.features.accepted():
        assert len(bench.json("effects/")["effects"]) == project.features.accepted().count()
        decide(feature=feature, decision=Decision.RETIRE, reason="Enough", reviewer=owner)
        assert bench.api.get(endpoint).status_code in (202, 400)
        bench.prepare()
    assert "until a feature is accepted" in bench.page()


@pytest.mark.parametrize("classes", [0, 2, 14])
def test_a_tiny_table_of_awkward_columns_is_drawn_everywhere(classes, make_project, workbench_of):
    rows = np.arange(42)
    table = pd.DataFrame(
        {
            "constant": 1.5,
            "a b": np.where(rows == 3, 2.5, np.nan),
            "a_b": np.where(rows % 2, 1e-9, 3e-9) * (1 + rows % 7),
            "[a].[b]": np.where(rows % 3, "missing", None),
            "distance, km": 1e15 + rows % 9 * 1e6,
            "1st <i>day</i>": pd.Timestamp("1969-12-31") + pd.to_timedelta(rows % 8, "h"),
            "price": [f"c{row % classes}" for row in rows] if classes else rows * 1e-7 + 0.5,
        }
    )
    bench = workbench_of(make_project(table, baseline=tuple(table.columns[:-1])))
    row = bench.json("effects/")["rows"][0]
    levers = {f"set.{one['key']}": one["value"] for one in bench.json(f"examples/{row}/")["levers"]}
    assert "stays at" in bench.page(f"examples/{row}/", **levers)
    effects = [f"effects/{feature.pk}/" for feature in bench.project.features.accepted()]
    for path in ("", "examples/", "quality/", *effects):
        assert "<i>" not in bench.page(path, where="error:gt:0")
