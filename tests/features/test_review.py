import re

import numpy as np
import pytest
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep_features.judging.dry_runs import dry_run
from flockstep_features.review.decisions import Decision, decide, review_queue
from flockstep_features.stored.changes import propose_prunings
from flockstep_features.stored.values import load_accepted
from tests.support.features import judged
from tests.support.tables import AREA, feature_source, houses


@pytest.fixture
def leaky():
    table = houses()
    return table.assign(bid=table["price"] + np.random.default_rng(1).normal(0, 10, len(table)))


def accepted(project):
    return {feature.name for feature in project.features.accepted()}


def test_a_held_feature_waits_for_a_reviewer(make_project, leaky, reviewer, api_of):
    project = make_project(leaky, name="Houses", baseline=("age",))
    feature = judged(project, feature_source("bid", name="Bid"))
    api = api_of(reviewer)
    assert [f["flags"] for f in api.get("/api/projects/houses/review/").json()] == [["leak"]]
    assert accepted(project) == {"age"}

    url = f"/api/projects/houses/features/{feature.pk}/decision/"
    assert api.post(url, {"decision": "accept", "reason": " "}).status_code == 400
    assert api.post(url, {"decision": "accept", "reason": "Bids come first"}).status_code == 200
    assert (accepted(project), list(review_queue(project))) == ({"age", "Bid"}, [])
    latest = api.get("/api/projects/houses/log/").json()[0]
    assert (latest["actor"], latest["reason"]) == ("reviewer", "Bids come first")


def test_a_leak_cannot_come_in_diluted_until_a_reviewer_vouches_for_it(
    make_project, leaky, reviewer
):
    project = make_project(leaky, baseline=("age",))
    per_foot = judged(project, feature_source(["bid", "width"], 'lambda t: t["bid"] / t["width"]'))
    assert (per_foot.status, per_foot.flags) == ("held", ["leak"])
    assert "It reads “bid”" in per_foot.message
    decide(feature=per_foot, decision=Decision.ACCEPT, reason="Bids come first", reviewer=reviewer)
    assert judged(project, feature_source("bid", "lambda bid: bid > 600")).status == "accepted"


def test_a_milder_suspect_holds_what_reads_it_only_once_it_has_been_held_itself(make_project):
    table = houses()
    blur = np.random.default_rng(1).normal(0, 0.56 * table["price"].std(), len(table))
    project = make_project(table.assign(bid=table["price"] + blur), baseline=("age",))
    coarse = feature_source("bid", "lambda bid: bid > 550")
    assert dry_run(project, coarse)["status"] == "accepted"
    assert judged(project, feature_source("bid")).status == "held"
    assert dry_run(project, coarse)["status"] == "held"


def test_nobody_is_pointed_to_a_column_that_may_leak(
    make_project, leaky, run_jobs, owner, client_of
):
    project = make_project(leaky)
    run_jobs()
    client, url = client_of(owner), project.get_absolute_url()
    assert "bid" not in {use.column.name for use in client.get(url + "data/").context["promising"]}
    editor = client.get(url + "features/new/").context
    assert not any("bid" in starter.source for starter in editor["starters"])
    assert editor["columns"][-1].name == "bid"


def test_a_leaky_baseline_column_is_flagged_and_not_removed(make_project, leaky, run_jobs):
    project = make_project(leaky)
    run_jobs()
    assert [f.name for f in review_queue(project) if "leak" in f.flags] == ["bid"]
    assert "bid" in accepted(project)


def test_an_unavailable_column_withdraws_its_readers(project, reviewer, api_of):
    area = judged(project, AREA)
    project.refresh_from_db()
    revision, width = project.revision, project.columns.get(name="width")
    url = f"/api/projects/houses/columns/{width.pk}/availability/"
    api_of(reviewer).put(url, {"available": False, "reason": "Measured after the sale"})
    project.refresh_from_db()
    assert (accepted(project), project.revision) == ({"age", "district"}, revision + 1)
    assert judged(project, feature_source("width")).status == "invalid"

    restore = {"feature": area, "decision": Decision.RESTORE, "reason": "x", "reviewer": reviewer}
    with pytest.raises(InputError, match="unavailable"):
        decide(**restore)
    api_of(reviewer).put(url, {"available": True, "reason": "It is on the plans"})
    decide(**restore)
    assert "Area" in accepted(project)


def test_a_more_readable_form_replaces_its_twin(project, reviewer, client_of):
    newness = judged(project, feature_source("age", "lambda age: 80 - age", "Newness"))
    assert (newness.status, newness.twin.name) == ("declined", "age")
    client_of(reviewer).post(
        f"/p/houses/features/{newness.pk}/decision/",
        {"decision": "accept", "reason": "More is better", "replaces": newness.twin_id},
    )
    assert accepted(project) == {"Newness", "district"}
    assert project.features.get(name="age").status == "retired"


def test_what_a_reviewer_kept_is_not_proposed_for_pruning_again(project, reviewer):
    age = project.features.get(name="age")
    propose_prunings(project=project, reasons={age.pk: "Redundant."})
    assert list(review_queue(project)) == [age]
    assert "age" in accepted(project)
    decide(feature=age, decision=Decision.KEEP, reason="People ask", reviewer=reviewer)
    propose_prunings(project=project, reasons={age.pk: "Redundant."})
    assert not review_queue(project)


def test_the_proposals_that_a_reviewer_saw_are_retired_together(
    make_project, reviewer, client_of, api_of
):
    project = make_project(houses(), name="Houses")
    ids = dict(project.features.values_list("name", "pk"))
    propose_prunings(project=project, reasons={ids["noise"]: "Useless.", ids["colour"]: "Useless."})
    page = client_of(reviewer).get("/p/houses/features/review/").text
    seen = re.search(r'name="features" value="(.*?)"', page)[1]
    propose_prunings(
        project=project, reasons={ids[n]: "Useless." for n in ("noise", "colour", "age")}
    )
    revision = load_accepted(project)[0]
    client_of(reviewer).post(
        "/p/houses/features/review/retirements/", {"features": seen, "reason": "Tidy"}
    )
    assert accepted(project) == {"width", "depth", "age", "district"}
    assert load_accepted(project)[0] > revision
    assert project.events.filter(action="retired", reason="Tidy", actor=reviewer).count() == 2

    url, wanted = "/api/projects/houses/review/retirements/", [ids["age"], ids["width"], 2**70]
    assert api_of(reviewer).post(url, {"features": wanted, "reason": "Too"}).json() == {
        "retired": 1
    }
    assert api_of(reviewer).post(url, {"features": wanted, "reason": "Again"}).status_code == 400
    assert accepted(project) == {"width", "depth", "district"}


def test_an_invalid_feature_cannot_be_accepted(project, reviewer):
    feature = judged(project, feature_source("price"))
    with pytest.raises(InputError, match="it is invalid"):
        decide(feature=feature, decision=Decision.ACCEPT, reason="Why not", reviewer=reviewer)


def test_accept_adds_a_near_copy_unless_the_reviewer_picks_what_it_replaces(
    project, reviewer, client_of
):
    newness = judged(project, feature_source("age", "lambda age: 80 - age", "Newness"))
    page = client_of(reviewer).get(newness.get_absolute_url()).text
    choices = re.search(r'<select id="replaces".*?</select>', page, re.S)[0]
    assert "age, which it repeats" in choices
    assert "selected" not in choices


def test_retiring_another_feature_withdraws_the_proposals_that_relied_on_it(project, reviewer):
    age, district = project.features.order_by("name")
    propose_prunings(project=project, reasons={age.pk: "“district” says the same."})
    decide(feature=district, decision=Decision.RETIRE, reason="Unfair", reviewer=reviewer)
    age.refresh_from_db()
    assert (age.pruning_reason, age.flags) == ("", [])


@pytest.mark.parametrize("baseline", ["none", "age,bid"])
def test_create_names_the_columns_that_it_suspects(db, leaky, baseline, tmp_path, capsys):
    leaky.to_csv(path := tmp_path / "houses.csv", index=False)
    call_command("create", "houses", path, "--target", "price", "--baseline", baseline)
    suspected = [line for line in capsys.readouterr().err.splitlines() if "may be a leak" in line]
    assert [line.partition(":")[0] for line in suspected] == ["“bid”"]
