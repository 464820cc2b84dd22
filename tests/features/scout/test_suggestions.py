"""When Scout searches, what it may read, and what becomes of its suggestions."""

import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from flockstep.errors import InputError
from flockstep_features.judging.budgets import budget_of
from flockstep_features.models import ErrorBudget
from flockstep_features.review.decisions import decide, set_availability
from flockstep_features.scout import searching
from flockstep_features.scout.services import start_search
from flockstep_features.scout.submitting import submit_suggestions
from flockstep_features.templatetags.scout import scout_so_far
from flockstep_platform.models import Project
from flockstep_platform.signals import tidying
from tests.features.data_versions.shop import append, relate, shop
from tests.features.scout.tools import names, settle, suggest, waiting
from tests.support.features import judged
from tests.support.tables import feature_source, houses

API = "/api/projects/houses/"
PAGES = "/p/houses/"


@pytest.fixture
def searched(project):
    start_search(project=project, user=None)
    settle(project)
    assert {"Width", "Depth"} <= set(names(project))
    return project


def read(project):
    return {name for one in project.suggestions.all() for name in one.inputs}


def mark(project, name, reviewer, *, available):
    column = project.columns.get(name=name)
    set_availability(column=column, available=available, reason="Known later", reviewer=reviewer)


def test_suggestions_follow_the_data_and_change_nothing(settings, project, reviewer, tmp_path):
    assert not waiting(project)
    settings.SCOUT_UNASKED = True
    for _ in range(2):
        tidying.send(None)
    assert waiting(project) == 1
    settle(project)
    tidying.send(None)
    assert {"width", "depth"} <= read(project) and not waiting(project)
    assert project.features.count() == 2

    mark(project, "width", reviewer, available=False)
    assert "width" not in read(project) and "depth" in read(project)
    settle(project)
    assert "width" not in read(project)
    mark(project, "width", reviewer, available=True)
    append(project, houses(20, seed=1), tmp_path)
    assert not names(project) and waiting(project) == 1
    settle(project)
    assert {"width", "depth"} <= read(project)


def test_a_column_that_is_withdrawn_during_a_search_is_not_suggested(
    project, reviewer, monkeypatch
):
    def interrupted(*arguments, suggest=searching.suggest, **options):
        mark(project, "width", reviewer, available=False)
        return suggest(*arguments, **options)

    monkeypatch.setattr(searching, "suggest", interrupted)
    assert {name for one in suggest(project) for name in one["inputs"]} == {"depth"}


def test_create_names_unused_columns_and_leaves_the_search_to_a_worker(settings, db, tmp_path):
    settings.SCOUT_UNASKED = True
    houses().to_csv(data := tmp_path / "houses.csv", index=False)
    options = ["--target=price", "--baseline=age,district,colour", "--exclude=noise"]
    call_command("create", "Houses", data, *options, stderr=(notes := io.StringIO()))
    assert "use “width”, “depth” yet" in notes.getvalue()
    assert "flockstep suggest houses --submit" in notes.getvalue()
    project = Project.objects.get()
    assert waiting(project) == 1

    (out := tmp_path / "out").mkdir()
    first = suggest(project, "--out", out)
    assert not waiting(project) and project.features.count() == 3
    files = sorted(out.iterdir())
    assert [file.read_text() for file in files] == [one["source"] for one in first]
    files[0].write_text("# my edit")
    submitted = suggest(project, "--submit", "--out", out)
    assert files[0].read_text() == "# my edit" and len([*out.iterdir()]) == len(files) + 1
    assert [one["status"] for one in submitted[:2]] == ["accepted", "accepted"]
    assert project.jobs.filter(kind="judge").count() == 1
    assert not {one["name"] for one in suggest(project)} & {one["name"] for one in first}

    for seconds in ("0", "nan", "inf"):
        with pytest.raises(CommandError, match="above zero"):
            suggest(project, "--seconds", seconds)
    with pytest.raises(InputError, match="is a file"):
        suggest(project, "--out", data)


def test_a_suspected_leak_is_read_only_while_it_is_in_the_model(
    make_project, reviewer, monkeypatch
):
    table = houses(200).assign(lot=range(200))
    project = make_project(table.assign(tax=table["price"] / 10), id="lot", exclude=("noise",))
    offered = []
    monkeypatch.setattr(searching, "suggest", lambda rows, *_, **__: offered.append(rows) or [])
    call_command("review", project.slug, stdout=io.StringIO())
    suggest(project)
    tax = project.features.get(name="tax")
    for decision in ("retire", "restore"):
        decide(feature=tax, decision=decision, reason="We asked", reviewer=reviewer)
        suggest(project)
    usual = {"width", "depth", "age", "district", "colour"}
    assert [set(rows) for rows in offered] == [usual | {"tax"}, usual, usual | {"tax"}]


def test_a_shuffled_target_gets_nothing_accepted(make_project):
    table = houses()
    shuffled = np.random.default_rng(0).permutation(table["price"])
    project = make_project(table.assign(price=shuffled), baseline=("age",))
    assert "accepted" not in [one["status"] for one in suggest(project, "--submit")]


def test_related_tables_are_searched(make_project, tmp_path):
    customers, purchases = shop(600)
    project = make_project(customers, target="returns", id="customer", baseline=())
    relate(project, purchases, tmp_path)
    accepted = [one for one in suggest(project, "--submit") if one["status"] == "accepted"]
    assert any(name.startswith("purchases: ") for one in accepted for name in one["inputs"])


def test_scout_is_a_contributor_apart_from_its_namesake(searched, contributor, api_of, run_jobs):
    api = api_of(contributor)
    listed = {one["name"]: one for one in api.get(f"{API}suggestions/").json()}
    sent = api.post(f"{API}suggestions/submit/", {"ids": [listed["Width"]["id"]]}, format="json")
    assert [(one["author"], one["by_scout"]) for one in sent.json()] == [("Scout", True)]
    assert "Width" not in names(searched) and "Depth" in names(searched)
    assert searched.events.filter(actor=contributor, action__contains="1 of Scout").exists()
    settle(searched)
    scouts = searched.features.get(by_scout=True)
    assert (scouts.status, scouts.author) == ("accepted", None)
    before = budget_of(scouts)

    area = feature_source(["width", "depth"], "lambda t: t.width * t.depth", "Width")
    namesakes = judged(searched, area, credit="Scout")
    assert (namesakes.status, namesakes.version) == ("accepted", 1)
    assert ErrorBudget.objects.count() == 2 and budget_of(scouts) == before
    run_jobs()
    thanked = api.get(f"{API}contributors/").json()
    assert sorted((one["name"], one["is_scout"], one["accepted"]) for one in thanked) == [
        ("Scout", False, 1),
        ("Scout", True, 1),
    ]
    board = api.get(f"{API}leaderboard/").json()
    assert board["baseline"] + 0.05 < board["with_scout"] < board["score"] - 0.05
    assert board["readable_score"] is None


def test_pages_submit_only_what_they_showed(searched, contributor, client_of):
    browser, ids = client_of(contributor), {one.name: one.pk for one in searched.suggestions.all()}
    for page in ("", "features/", "features/suggestions/"):
        text = browser.get(PAGES + page).text
        assert "Submit all" in text and "Depth" in text
    width = searched.suggestions.get(name="Width")
    editor = browser.get(f"{PAGES}features/new/?suggestion={width.pk}")
    assert editor.context["form"].initial["source"] == width.source

    browser.post(f"{PAGES}features/new/", {"source": width.source.replace("\n", "\r\n")})
    browser.post(f"{PAGES}features/suggestions/submit/", {"suggestion": [*"x²", ids["Depth"]]})
    settle(searched)
    scouts = searched.features.filter(by_scout=True).order_by("pk")
    assert [feature.name for feature in scouts] == ["Width", "Depth"]
    with pytest.raises(InputError, match="no such suggestion"):
        submit_suggestions(project=searched, user=contributor, ids=[ids["Depth"]])

    fork = {"source": width.source + "# mine\n"}
    browser.post(f"{PAGES}features/new/?from={scouts[0].pk}", fork)
    forked = searched.features.get(forked_from=scouts[0])
    assert (forked.credit, forked.by_scout) == ("contributor", False)


def test_scout_writes_with_the_vocabulary(project, owner, api_of):
    api, width = api_of(owner), project.columns.get(name="width")
    api.patch(f"{API}dictionary/{width.pk}/", {"label": "frontage"}, format="json")
    for seconds in (0, 601, "nan"):
        assert api.post(f"{API}suggestions/search/", {"seconds": seconds}).status_code == 400
    jobs = [api.post(f"{API}suggestions/search/", {"seconds": n}) for n in (30, 30, 20)]
    assert jobs[0].json()["id"] == jobs[1].json()["id"] and jobs[2].status_code == 400
    settle(project)
    assert "Frontage" in names(project)


def test_a_slice_gets_a_search_of_its_own(make_project, reviewer, api_of, run_jobs, tmp_path):
    table = houses(900)
    table["price"] += 150 * table["noise"] * (table["district"] == "mill")
    project = make_project(table, name="Houses", baseline=("age", "district"))
    api, district = api_of(reviewer), project.columns.get(name="district").pk
    api.get(f"{API}workbench/examples/")
    run_jobs()

    def ask(where):
        return api.post(f"{API}workbench/scout/?where={where}")

    for refused in ("error:gt:0", f"{district}:eq:nowhere"):
        assert ask(refused).status_code == 400
    for place, is_found in (("park", False), ("mill", True)):
        assert ask(f"{district}:eq:{place}").json()["kind"] == "scout"
        settle(project)
        assert ("Noise" in names(project)) == is_found
    assert "mill" in project.suggestions.get(name="Noise").focus
    mark(project, "district", reviewer, available=False)
    assert not names(project)


def test_the_headline_says_why_the_model_has_nothing_of_scouts(project):
    assert scout_so_far(project) == "not yet"
    start_search(project=project, user=None)
    settle(project)
    assert scout_so_far(project) == f"{len(names(project))} to submit"
    submit_suggestions(project=project, user=None)
    assert scout_so_far(project) == "being scored"
    project.features.filter(by_scout=True).update(status="declined")
    assert scout_so_far(project) == "none accepted"
    project.features.filter(by_scout=True).delete()
    assert scout_so_far(project) == "nothing found"
