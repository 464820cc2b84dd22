"""The views through pages and the API, with real jobs."""

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from flockstep.tables.problem import HOLDOUT
from flockstep.tables.schema import Kind
from flockstep_explain.structure.job_kinds import RELATE
from flockstep_explain.structure.models import View
from flockstep_explain.structure.pages import url_name
from flockstep_features.models import Feature, Origin, Status
from flockstep_features.review.decisions import Decision, decide, review_queue
from flockstep_features.stored.changes import propose_prunings
from flockstep_features.stored.values import load_values
from flockstep_features.submitting.submissions import submit_column
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job
from flockstep_platform.projects.store import (
    development_rows,
    load_problem,
    load_splits,
    stage_column,
)

API = "/api/projects/zoo/relations/"
ODD = 'lays "eggs", <b>\\'


def animals(rows=240):
    """Fish alone both lay eggs and have fins. `size` tells most about every target."""
    rng = np.random.default_rng(0)
    kind = rng.choice(["mammal", "bird", "fish"], rows, p=[0.45, 0.3, 0.25])
    mammal, bird, fish = (kind == name for name in ("mammal", "bird", "fish"))
    size = (4 * mammal + 2 * bird + rng.normal(0, 0.4, rows)).round(2)
    table = {
        "size": size,
        "noise": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows).round(3)),
        "milk": mammal.astype(int),
        "fur": pd.Series(np.where(mammal, "y", "n")).mask(rng.random(rows) < 0.05),
        "feathers": bird,
        "beak": bird,
        ODD: ~mammal,
        "fins": fish | (mammal & (rng.random(rows) < 0.15)),
    }
    weight = (10 * size + rng.normal(size=rows)).round(1)
    return pd.DataFrame(table).assign(kind=kind, heavy=weight > 25, weight=weight)


@pytest.fixture
def zoo(make_project):
    def make(target="weight", rows=240, **setup):
        others = tuple({"kind", "heavy", "weight"} - {target})
        return make_project(animals(rows), name="Zoo", target=target, exclude=others, **setup)

    return make


@pytest.fixture
def read(api_of, contributor):
    api = api_of(contributor)

    def report(view, **options):
        api.get(f"{API}{view}/", options)
        finish(Job.objects.filter(kind=RELATE.name))
        answer = api.get(f"{API}{view}/", options)
        assert answer.status_code == 200, answer.data
        return answer.json()

    return report


@pytest.mark.parametrize("target", ["weight", "heavy", "kind"])
def test_every_view_works_for_every_kind_of_target(zoo, target, read, client_of, owner):
    zoo(target, rows=120, baseline=("size", "noise", "fur", ODD))
    client = client_of(owner)
    for view in View:
        url = reverse(url_name(view), args=["zoo"])
        assert "<progress" in client.get(url).content.decode()
        assert read(view)["summary"]
        page = client.get(url).content.decode()
        assert 'class="chart"' in page
        assert "<b>" not in page
    assert read("elimination")["order"][0]["name"] == "size"
    assert read("importance")["features"][0]["name"] == "size"
    strengths = {v["name"]: v["with_target"] for v in read("correlation")["variables"]}
    assert abs(strengths["noise"]) < 0.3 < 0.8 < strengths["size"]


def test_split_importance_stands_beside_the_leaderboards_measures(zoo, read, run_jobs):
    zoo(baseline=("size", "noise"))
    run_jobs()
    report = read("importance")
    assert report["summary"] == "“size” leads every measure."
    assert sum(feature["split"] for feature in report["features"]) == pytest.approx(1)


def test_a_result_lasts_until_the_accepted_set_changes(zoo, read, api_of, client_of, owner):
    project = zoo(baseline=("size", "noise", "milk"))
    read("correlation")
    assert project.jobs.filter(kind=RELATE.name).count() == 1
    noise = project.features.get(name="noise")
    decide(feature=noise, decision=Decision.RETIRE, reason="No use", reviewer=owner)
    assert api_of(owner).get(f"{API}correlation/").status_code == 202
    assert (
        b"before the last change"
        in client_of(owner).get(reverse("relations", args=["zoo"])).content
    )
    assert [v["name"] for v in read("correlation")["variables"]] == ["weight", "size", "milk"]


def test_a_cancelled_job_holds_up_nobody_but_its_starter(zoo, read, api_of, owner):
    zoo(baseline=("size", "noise"))
    api_of(owner).get(f"{API}correlation/")
    Job.objects.update(status=Job.Status.CANCELLED)
    assert "cancelled" in api_of(owner).get(f"{API}correlation/").data["detail"]
    assert read("correlation")["summary"]


def test_a_members_pruning_outlasts_the_automatic_ones(zoo, read, client_of, contributor):
    project, client = zoo(baseline=("size", "noise")), client_of(contributor)
    assert read("elimination")["enough"] == 1
    going = client.get(reverse("relations-elimination", args=["zoo"])).context["going"]
    form = {"feature": [feature.id for feature in going], "reason": "It adds nothing."}
    client.post(reverse("propose-pruning", args=["zoo"]), form)
    propose_prunings(project=project, reasons={})
    [noise] = review_queue(project).exclude(pruning_reason="")
    assert (noise.name, noise.status) == ("noise", Status.ACCEPTED)
    assert noise.pruning_reason == "Proposed by contributor: It adds nothing."


def test_saved_features_pass_the_checks_and_equal_what_was_shown(zoo, read, api_of, owner):
    project, api = zoo(baseline=()), api_of(owner)

    def saved(view, number=1):
        url, body = f"{API}{view}/", {"number": number}
        feature = Feature.objects.get(pk=api.post(url, body, "json").data["id"])
        finish(feature.judging())
        feature.refresh_from_db()
        assert feature.has_values, feature.message
        return load_values(project, feature).frames[0].iloc[:, 0]

    groups = read("groups")
    [fish] = [group for group in groups["groups"] if group["formula"] == f"{ODD} AND fins"]
    raw = development_rows(project, project.columns.all())
    assert saved("groups", fish["number"]).tolist() == (raw["kind"] == "fish").tolist()

    components = read("components")
    np.testing.assert_allclose(saved("components"), components["points"]["x"], atol=0.01)
    clusters = read("clusters")
    numbers = saved("clusters").str.split(":").str[0].astype(int)
    assert (numbers - 1).tolist() == clusters["points"]["colour"]
    api.post(f"{API}clusters/")
    assert project.features.count() == 3


def test_groups_follow_a_crowds_answers_as_they_arrive(zoo, read):
    project, table, column = zoo(baseline=("size",)), animals(), None
    for answered in (60, 240):
        answers = table["feathers"].astype("boolean").where(table.index < answered)
        column = stage_column(project, answers, kind=Kind.BOOLEAN, name="Flies?", replacing=column)
        column.save()
        submit_column(column=column, origin=Origin.CROWD, credit="A study")
        keys = [f"c{c.pk}" for c in project.columns.filter(name__in=["Flies?", "beak", "milk"])]
        report = read("groups", use=keys, k=2)
        assert "Flies?" in [variable["name"] for variable in report["variables"]]
        assert report["groups"][0]["gap"] > 0.9
    assert project.jobs.filter(kind=RELATE.name).count() == 2


def test_views_see_no_holdout_row_and_send_few_points(zoo, read):
    project = zoo(rows=6000, baseline=("size", "noise"))
    assert (load_splits(project)["part"] == HOLDOUT).any()
    development = load_problem(project).y
    report = read("components")
    assert report["rows"] == read("correlation")["rows"] == len(development)
    assert len(report["points"]["x"]) == 1500
    assert set(report["points"]["colour"]) <= set(development)


def test_bad_options_and_outsiders_are_refused(zoo, api_of, client_of, owner, outsider):
    project, api = zoo(baseline=()), api_of(owner)
    target, hidden = (f"c{project.columns.get(name=name).pk}" for name in ("weight", "kind"))
    for query, cause in [
        ("clusters/?k=99", "2 to 12 clusters"),
        ("clusters/?k=two", "not a whole number"),
        (f"components/?use={target}", "not a column or feature"),
        (f"groups/?use={hidden}", "not a column or feature"),
        ("correlation/?method=tau", "spearman or pearson"),
        ("elimination/", "No feature is accepted"),
    ]:
        assert cause in api.get(API + query).data["detail"]
    assert "Open it first" in api.post(f"{API}components/").data["detail"]
    assert api.post(f"{API}prunings/", {"features": [9], "reason": "x"}, "json").status_code == 400
    for view in View:
        assert api_of(outsider).get(f"{API}{view}/").status_code == 404
        assert client_of(outsider).get(reverse(url_name(view), args=["zoo"])).status_code == 404


def test_a_wide_tables_default_columns_are_chosen_without_the_target(make_project, read):
    """Screening by the target would build its labels into a component of pure noise."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 130)).round(2)).add_prefix("x")
    table["y"] = table["x129"] + table["x128"]
    project = make_project(table, name="Zoo", target="y", baseline=())
    answers = pd.Series(rng.random(120) < 0.5)
    stage_column(project, answers, kind=Kind.BOOLEAN, name="Is it tall?").save()
    names = [variable["name"] for variable in read("components")["variables"]]
    assert names == [*table.columns[:99], "Is it tall?"]
