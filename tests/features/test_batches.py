import io
import json

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from flockstep import Local
from flockstep.tables.schema import Kind
from flockstep_features.judging.budgets import budget_of
from flockstep_features.judging.dry_runs import dry_run
from flockstep_features.models import ErrorBudget, Feature, Origin
from flockstep_features.review.decisions import Decision, decide
from flockstep_features.stored.fits import stored_models
from flockstep_features.submitting.submissions import submit_column
from flockstep_platform.jobs.runner import finish
from flockstep_platform.projects.store import stage_column
from tests.support.features import judged
from tests.support.tables import AREA, feature_source


@pytest.fixture
def switches():
    """The price depends on whether two switches differ, so neither tells anything alone."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 2, (400, 3)), columns=["a", "b", "idle"])
    table["age"] = rng.normal(size=400)
    return table.assign(price=table["age"] + 3 * (table["a"] ^ table["b"]) + rng.normal(size=400))


def statuses(project):
    return list(project.features.filter(baseline=False).order_by("pk").values_list("status"))


def test_a_batch_over_the_api_is_one_job_whose_refit_the_leaderboard_inherits(
    make_project, switches, contributor, api_of
):
    project = make_project(switches, baseline=("age",))
    sources = [feature_source("a"), "def (:", feature_source("b"), feature_source("a")]
    api, url = api_of(contributor), f"/api/projects/{project.slug}/batches/"
    answer = api.post(url, {"sources": sources}, format="json").json()
    assert len({feature["job"]["id"] for feature in answer}) == 1
    assert answer[0]["id"] == answer[3]["id"]
    finish(project.jobs.filter(kind="judge"))
    assert statuses(project) == [("accepted",), ("invalid",), ("accepted",)]
    first = api.get(f"/api/projects/{project.slug}/features/{answer[0]['id']}/").json()
    assert "together with" in first["message"] and first["companions"] == 1
    assert stored_models(project, list(project.features.accepted()))

    for bad in [], [AREA] * 101, [AREA, "#" * 300_000]:
        assert api.post(url, {"sources": bad}, format="json").status_code == 400
    assert len(statuses(project)) == 3


def test_the_leaderboard_command_accepts_declined_features_that_help_together(
    make_project, switches, contributor, reviewer
):
    project = make_project(switches, baseline=("age",))
    judged(project, feature_source("a"), author=contributor)
    judged(project, feature_source("b"), author=reviewer)
    judged(project, feature_source("idle"))
    assert statuses(project) == [("declined",)] * 3
    call_command("leaderboard", project.slug, "--json", stdout=(out := io.StringIO()))
    assert statuses(project) == [("accepted",), ("accepted",), ("declined",)]
    listed = json.loads(out.getvalue())["features"]
    assert sum(feature["status"] == "accepted" for feature in listed) == 3
    assert "second look" in project.events.filter(action="accepted").first().reason


def test_a_studys_questions_are_tested_together_but_not_one_that_a_reviewer_retired(
    make_project, switches, reviewer
):
    project = make_project(switches, baseline=("age",))
    for name in "ab":
        column = stage_column(project, switches[name] > 0, kind=Kind.BOOLEAN, name=f"Is {name} on?")
        column.save()
        question = submit_column(column=column, origin=Origin.CROWD, credit="Study")
    jobs = project.jobs.filter(kind__in=["judge", "second-look"])
    finish(jobs)
    assert statuses(project) == [("accepted",)] * 2
    decide(feature=question, decision=Decision.RETIRE, reason="Too dear", reviewer=reviewer)
    finish(jobs)
    assert statuses(project) == [("accepted",), ("retired",)]


def test_a_second_look_brings_back_no_duplicate_of_what_a_reviewer_retired(
    make_project, switches, reviewer
):
    project, local = (
        make_project(switches, baseline=("age",)),
        Local(switches, "price", baseline="age"),
    )
    pooled = [("a", "A"), ("a", "A again"), ("b", "B"), ("idle", "Idle")]
    for source in (feature_source(column, name=name) for column, name in pooled):
        judged(project, source)
        local.submit(source)

    def accepted():
        finish(project.jobs.filter(kind="second-look"))
        names = set(project.features.accepted().values_list("name", flat=True))
        assert names == set(local.features().query("status == 'accepted'")["name"])
        return names

    assert accepted() == {"age", "A", "B"}
    first = project.features.get(name="A")
    decide(feature=first, decision=Decision.RETIRE, reason="Known too late", reviewer=reviewer)
    local.decide("A", "retire", "Known too late")
    assert accepted() == {"age", "B"}


def test_dry_runs_spend_their_authors_budget_alone_and_a_find_earns_it_back(
    project, contributor, reviewer
):
    def left(author):
        return budget_of(Feature(project=project, author=author)).left

    dry_run(project, feature_source("noise"), contributor)
    after_one = left(contributor)
    judged(project, feature_source("noise"), author=contributor)
    assert left(contributor) == after_one < left(reviewer) == 1

    ErrorBudget.objects.all().delete()  # as in a project from before there were budgets
    assert left(contributor) == after_one
    judged(project, AREA, author=contributor)
    assert left(contributor) == 1


def test_what_a_reviewer_declines_no_later_test_accepts(
    make_project, switches, reviewer, contributor, client_of
):
    project, local = (
        make_project(switches, baseline=("age",)),
        Local(switches, "price", baseline="age"),
    )
    a, b = (feature_source(column, name=column.upper()) for column in "ab")
    first, client = judged(project, a), client_of(reviewer)
    assert "Decline for good" in client.get(first.get_absolute_url()).text
    client.post(f"{first.get_absolute_url()}decision/", {"decision": "decline", "reason": "Unfair"})
    assert "Decline for good" not in client.get(first.get_absolute_url()).text
    second = judged(project, b)
    finish(project.jobs.filter(kind="second-look"))
    assert statuses(project) == [("declined",)] * 2

    local.submit(a)
    local.decide("A", "decline", "Unfair")
    local.submit(b)
    assert list(local.features().query("status == 'accepted'")["name"]) == ["age"]

    # With its partner accepted it would pass alone, so sending it again asks a reviewer.
    decide(feature=second, decision=Decision.ACCEPT, reason="Wanted", reviewer=reviewer)
    local.decide("B", "accept", "Wanted")
    reversed_a = feature_source("a", "lambda a: 1 - a", "Not A")
    again = judged(project, reversed_a, author=contributor)
    assert (again.status, again.flags) == ("held", [])
    assert "repeats “A”, which a reviewer" in again.message
    assert local.submit(reversed_a).message == again.message


def test_a_black_box_is_not_declined_or_pruned_for_repeating_a_question(make_project, switches):
    switches["price"] += 2 * switches["idle"]
    project = make_project(switches, baseline=("age",))
    column = stage_column(project, switches["idle"] > 0, kind=Kind.BOOLEAN, name="Is it idle?")
    column.save()
    finish(submit_column(column=column, origin=Origin.CROWD, credit="Study").judging())
    copy = feature_source(column.name, "lambda idle: idle, readable=False", "Copy")
    assert judged(project, copy).flags == ["duplicate"]  # it needs the answers as much
    judged(project, feature_source("idle", "lambda idle: idle, readable=False", "Model"))
    call_command("leaderboard", project.slug, stdout=io.StringIO())
    assert statuses(project) == [("accepted",), ("declined",), ("accepted",)]
    assert not project.features.exclude(pruning_reason="").exists()
