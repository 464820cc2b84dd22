"""Scores follow the accepted set, and credit and prunings follow the scores."""

import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep.measures.results import MEASURES
from flockstep.measures.scoring import Scorer
from flockstep.tables.schema import Kind
from flockstep_explain.leaderboard.contributors import list_contributors
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_features.models import Origin, Status
from flockstep_features.review.decisions import Decision, decide
from flockstep_features.submitting.submissions import submit_column
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job
from flockstep_platform.projects.store import stage_column
from tests.support.tables import houses


def offer(project, name, credit="Ada", origin=Origin.COLUMN):
    """Have a column judged, and leave the scoring waiting."""
    feature = submit_column(column=project.columns.get(name=name), origin=origin, credit=credit)
    finish(Job.objects.filter(pk=feature.job_id))
    feature.refresh_from_db()
    return feature


def add_column(project, name, values, replacing=None):
    column = stage_column(
        project, pd.Series(values), kind=Kind.NUMBER, name=name, replacing=replacing
    )
    column.save()
    return column


def leaderboard(project, *options):
    out = StringIO()
    call_command("leaderboard", project.slug, *options, stdout=out, stderr=StringIO())
    return json.loads(out.getvalue()) if "--json" in options else out.getvalue()


def stale_names(project):
    return {entry.feature.name for entry in load_standings(project).entries if entry.stale}


@pytest.fixture
def calls(monkeypatch):
    """The names of the scorer's methods, as they are called."""
    seen = []

    def watch(name):
        method = getattr(Scorer, name)
        monkeypatch.setattr(Scorer, name, lambda *args: seen.append(name) or method(*args))

    watch("measure_accepted")
    watch("measure_candidate")
    return seen


def test_the_command_scores_what_is_pending_before_it_prints(project):
    offer(project, "width"), offer(project, "noise")
    printed = leaderboard(project, "--json")
    assert (printed["metric"], printed["rows"], printed["stale"]) == ("r2", 400, False)
    assert printed["score"] == pytest.approx(printed["baseline"] + printed["change"])
    assert printed["change"] > 2 * printed["change_error"]
    statuses = {row["name"]: row["status"] for row in printed["features"]}
    assert statuses == dict.fromkeys(["age", "district", "width"], "accepted") | {
        "noise": "declined"
    }
    for row in printed["features"]:
        assert all(isinstance(row[name], float) for name in MEASURES)
        assert row["flags"] == []
    assert leaderboard(project, "--refresh", "--json") == printed
    *_, last, floors = leaderboard(project).splitlines()
    assert last.split()[::13] == ["declined", "noise"]
    assert float(floors.split()[3]) == pytest.approx(printed["noise_floor"]["mi"], abs=0.005)


def test_the_headline_counts_only_the_rows_that_it_comes_from(make_project):
    project = make_project(houses(1000), baseline=("age",))
    assert "on 800 rows; 200 more are in the holdout" in leaderboard(project).splitlines()[0]
    printed = leaderboard(project, "--json")
    assert (printed["rows"], printed["development_rows"]) == (1000, 800)


def test_scores_are_marked_stale_and_only_those_are_redone(project, run_jobs, calls):
    offer(project, "noise"), offer(project, "colour")
    assert Job.objects.filter(kind="score-features").count() == 1
    run_jobs()
    assert calls == ["measure_accepted", "measure_candidate", "measure_candidate"]

    calls.clear()
    leaderboard(project), leaderboard(project, "--refresh")
    assert calls == ["measure_accepted"]

    offer(project, "width")
    assert stale_names(project) == {"age", "district", "noise", "colour", "width"}
    run_jobs()
    assert not stale_names(project)


def test_new_values_of_a_declined_feature_are_scored_again(project, run_jobs, calls):
    rng = np.random.default_rng(1)
    column = add_column(project, "votes", rng.random(400))
    offer(project, "votes")
    run_jobs()
    calls.clear()
    add_column(project, "votes", rng.random(400), replacing=column)
    offer(project, "votes")
    assert stale_names(project) == {"votes"}
    run_jobs()
    assert calls == ["measure_candidate"]


def test_the_command_recovers_from_a_cancelled_job_and_reports_a_failing_one(project, monkeypatch):
    Job.objects.update(status=Job.Status.CANCELLED)
    assert leaderboard(project, "--json")["score"] > 0.3
    monkeypatch.setattr(Scorer, "measure_accepted", lambda *_: 1 / 0)
    with pytest.raises(InputError, match="not scored"):
        leaderboard(project, "--refresh")


def test_a_project_with_no_features_has_the_score_of_a_guess(make_project, run_jobs):
    table = houses().assign(dear=lambda t: t.pop("price") > 480)
    project = make_project(table, target="dear", baseline=())
    run_jobs()
    printed = leaderboard(project, "--json")
    assert printed["features"] == []
    assert not Job.objects.filter(kind="refit-features").exists()
    assert printed["score"] == pytest.approx(0.5, abs=0.03)


def test_a_held_leak_is_measured_but_earns_no_credit(project, run_jobs):
    add_column(project, "final bid", houses()["price"] * 1.01)
    assert offer(project, "final bid").status == Status.HELD
    run_jobs()
    row = leaderboard(project, "--json")["features"][-1]
    assert "leak" in row["flags"]
    assert row["gain"] > 0.3
    assert [one.share for one in list_contributors(project)] == [0]


def test_credit_is_the_same_whoever_came_first(make_project, run_jobs):
    table = houses().assign(feet=lambda t: t["width"] * 3.28)
    offers = [("width", "Ada"), ("feet", "Ben"), ("depth", "Street survey", Origin.CROWD)]
    boards = []
    for order in (offers, offers[::-1]):
        project = make_project(table, baseline=("age", "district"))
        statuses = [offer(project, *one).status for one in order]
        assert statuses.count(Status.DECLINED) == 1
        run_jobs()
        boards.append({one.name: (one.share, one.is_study) for one in list_contributors(project)})
    assert boards[0] == boards[1]
    assert boards[0]["Ada"][0] == pytest.approx(boards[0]["Ben"][0], abs=0.02)
    assert boards[0]["Street survey"] == (pytest.approx(0.5, abs=0.12), True)


def test_growth_runs_from_the_baseline_to_now_and_gains_become_exact(project, run_jobs):
    offer(project, "width"), offer(project, "depth")
    run_jobs()
    printed = leaderboard(project, "--refresh", "--json")
    growth = [point["metrics"]["r2"]["value"] for point in load_standings(project).board.growth]
    assert printed["baseline"] == growth[0] < growth[1] < growth[2] == printed["score"]
    depth = next(row for row in printed["features"] if row["name"] == "depth")
    assert depth["gain_refitted"]
    assert depth["gain"] == pytest.approx(growth[2] - growth[1], abs=0.005)


def test_with_no_worker_a_small_table_gets_the_gains_and_prunings_of_one(make_project, run_jobs):
    table = houses().assign(feet=lambda t: t["width"] * 3.28)

    def rows(project):
        features = leaderboard(project, "--json")["features"]
        return {row["name"]: (row["gain"], row["gain_refitted"], row["flags"]) for row in features}

    alone, served = rows(make_project(table)), make_project(table)
    run_jobs()
    assert alone == rows(served)
    assert all(refitted for _, refitted, _ in alone.values())
    assert sum("redundant" in flags for *_, flags in alone.values()) == 1


def test_a_large_table_is_refitted_only_on_request_or_for_a_contribution_in_doubt(
    make_project, monkeypatch
):
    monkeypatch.setattr("flockstep.measures.refits.SMALL_TABLE", 0)
    table = houses(900).assign(area=lambda t: t["width"] * t["depth"])
    project = make_project(table.assign(large=table["area"] > 200), baseline=("age", "district"))
    assert {offer(project, name).status for name in ("large", "area")} == {Status.ACCEPTED}

    def refitted(*options):
        features = leaderboard(project, "--json", *options)["features"]
        return {row["name"]: row["flags"] for row in features if row["gain_refitted"]}

    assert refitted("--refresh") == {"area": []}  # the set without it was fitted for its verdict
    assert refitted() == {"area": [], "large": ["redundant"]}
    assert leaderboard(project).count("≈") == 3
    assert Job.objects.filter(kind="settle-gains").count() == 1
    assert set(refitted("--exact")) == {"age", "district", "large", "area"}


def test_the_newest_features_gain_is_exact_as_soon_as_it_is_scored(project):
    scoring, scores = Job.objects.filter(kind="score-features"), []
    for name in ("width", "depth"):
        feature = offer(project, name)
        finish(scoring)
        scores.append(load_standings(project).headline.now.value)
    entry = load_standings(project).entry_of(feature.pk)
    assert entry.gain_refitted
    assert entry.measures.gain.value == pytest.approx(scores[1] - scores[0], abs=0.005)


def test_a_constant_scores_exactly_nothing(make_project):
    features = leaderboard(make_project(houses().assign(one=1)), "--json")["features"]
    (row,) = (row for row in features if row["name"] == "one")
    assert [row[name] for name in MEASURES] == [0, 0, 0, 0]


def test_of_three_twins_two_are_proposed_for_pruning_and_none_is_removed(make_project, run_jobs):
    project = make_project(
        houses().assign(feet=lambda t: t["width"] * 3.28, cm=lambda t: t["width"] * 100)
    )
    run_jobs()
    proposed = project.features.exclude(pruning_reason="")
    assert len(proposed) == 2
    (kept,) = {"width", "feet", "cm"} - {feature.name for feature in proposed}
    assert not project.features.exclude(status=Status.ACCEPTED).exists()
    flags = {row["name"]: row["flags"] for row in leaderboard(project, "--json")["features"]}
    assert (flags[kept], flags["noise"]) == (["duplicate"], [])
    assert all(f"“{kept}”" in feature.pruning_reason for feature in proposed)

    keeper = project.features.get(name=kept)
    decide(feature=keeper, decision=Decision.RETIRE, reason="Unclear name", reviewer=None)
    run_jobs()
    assert project.features.exclude(pruning_reason="").count() == 1


def test_a_baseline_column_that_does_harm_is_proposed(make_project, run_jobs):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 4000))
    shops = [f"shop {number}" for number in rng.integers(150, size=4000)]
    table = pd.DataFrame({"a": a, "b": b, "shop": shops, "price": a * b + 0.5 * noise > 0})
    project = make_project(table)
    run_jobs()
    [proposed] = project.features.exclude(pruning_reason="")
    assert (proposed.name, proposed.pruning_reason[:13]) == ("shop", "It does harm.")
    assert "better without it" in load_standings(project).entry_of(proposed.pk).remark


def test_a_feature_that_a_better_one_has_overtaken_is_proposed(make_project, run_jobs):
    table = houses(900).assign(area=lambda t: t["width"] * t["depth"])
    table["large"] = table["area"] > 200
    project = make_project(table, baseline=("age", "district", "large"))
    run_jobs()
    assert offer(project, "area").status == Status.ACCEPTED
    run_jobs()
    assert [f.name for f in project.features.exclude(pruning_reason="")] == ["large"]
