"""Texts and pictures, from `create` to predictions, and what sets black boxes apart."""

import pandas as pd
import pytest
from django.core.management import call_command

from flockstep import Local, load_release
from flockstep_features.review.decisions import set_availability
from flockstep_features.stored import embeddings
from tests.crowd.cast import Running
from tests.explain.releases.test_pictures import NEW, pictures
from tests.explain.releases.tools import by_command, predicted, saved
from tests.features.data_versions.shop import append
from tests.features.scout.tools import PRAISE, reviews, suggest
from tests.support.features import judged
from tests.support.tables import feature_source

KIND = "Is it kind?"


def test_a_word_model_predicts_and_crowds_out_no_question(
    make_project, release_of, owner, api_of, client_of, run_jobs, tmp_path
):
    project, api = make_project(reviews(160), target="liked", name="Reviews"), api_of(owner)
    [words] = [one for one in suggest(project, "--submit") if one["status"] == "accepted"]
    assert not words["readable"]
    new = pd.DataFrame({"review": ["a lovely fresh soup", "the rude waiter had stale bread"]})
    path = saved(release_of(project), tmp_path)
    assert list(by_command(path, new)["prediction"]) == ["yes", "no"]
    refused = api.post("/api/projects/reviews/releases/", {"readable": True}, format="json")
    assert refused.status_code == 400 and "black box" in refused.text

    study = Running(api, project, max_votes=1)
    study.ask(KIND)
    study.join().label(
        lambda task: ["yes" if any(word in str(task["items"]) for word in PRAISE) else "no"]
    )
    run_jobs()
    question = project.features.get(name=KIND)
    assert (question.status, question.pruning_reason) == ("accepted", "")
    board = api.get("/api/projects/reviews/leaderboard/").json()
    assert {one["name"]: one["readable"] for one in board["features"]} == {
        words["name"]: False,
        KIND: True,
    }
    assert board["readable_score"] > 0.7
    for page in ("features/", "leaderboard/", "workbench/vocabulary/", "releases/1/"):
        assert client_of(owner).get(f"/p/reviews/{page}").text.count(">black box<") == 1, page


def test_a_readable_release_says_what_it_costs(
    project, accept, release_of, owner, client_of, tmp_path
):
    source = feature_source(["width", "depth"], "lambda t: t.width * t.depth, readable=False", "A")
    accept(project, source)
    assert "Readable features only" in client_of(owner).get("/p/houses/releases/").text
    whole = release_of(project)
    call_command("release", project.slug, "--readable", "--quick", "--out", str(tmp_path / "out"))
    readable = project.releases.get(number=2)
    assert "Without “A”" in load_release(tmp_path / "out").summary
    assert whole.findings["readable_cost"] is None
    assert {one["name"] for one in readable.findings["features"]} == {"age", "district"}
    assert "width" not in [one["name"] for one in readable.findings["inputs"]]
    assert readable.findings["readable_cost"]["value"] < -0.2
    assert "Without “A”" in readable.findings["summary"]


def photos(folder, name, numbers):
    colours = [("red", "blue")[n % 2] for n in numbers]
    files = [f"{n}-{colour}.png" for n, colour in zip(numbers, colours, strict=True)]
    labels = ["warm" if (n % 2 == 0) != (n % 13 == 1) else "cool" for n in numbers]  # mostly
    return pictures(folder / name, files, pd.DataFrame({"photo": files, "tone": labels}))


def test_a_picture_model_goes_through_new_rows_to_predictions(
    make_project, release_of, reviewer, tmp_path, monkeypatch
):
    embedded = []

    def counting(files, model, embed=embeddings.image_vectors):
        embedded.append(len(files := list(files)))
        return embed(files, model)

    monkeypatch.setattr(embeddings, "image_vectors", counting)
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 20)
    project = make_project(photos(tmp_path, "old.zip", range(40)), target="tone")
    [found] = suggest(project, "--submit")
    assert (found["status"], found["inputs"], found["readable"]) == ("accepted", ["photo"], False)
    append(project, photos(tmp_path, "more.zip", range(43, 45)), tmp_path)
    project.refresh_from_db()
    release = release_of(project)
    assert embedded == [40, 2] and project.columns.count() == 2
    assert release.findings["holdout"]["score"]["value"] > 0.6

    path = saved(release, tmp_path)
    new = pictures(tmp_path / "new.zip", NEW)
    assert list(predicted(path, new, "--reasons")["prediction"]) == ["warm", "cool"] * 2
    assert len(load_release(path).predict(pd.DataFrame({"photo": [None]}))) == 1

    photo, model = project.columns.get(name="photo"), project.features.get()
    set_availability(column=photo, available=False, reason="Taken later", reviewer=reviewer)
    model.refresh_from_db()
    assert model.status == "retired"
    assert "unavailable" in judged(project, model.source).message


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_local_project_embeds_its_pictures(tmp_path):
    project = Local(photos(tmp_path, "old.zip", range(20)), target="tone")
    [found] = project.suggest()["source"]
    if project.submit(found).status != "accepted":
        project.decide(1, "accept", "There are too few rows to tell")
    project.release(quick=True)
    predicted = project.predict(pictures(tmp_path / "new.zip", NEW[:2]))
    assert list(predicted["prediction"]) == ["warm", "cool"]


def test_scout_goes_on_without_a_picture_model(
    make_project, tmp_path, monkeypatch, capsys, owner, client_of
):
    monkeypatch.setenv("FLOCKSTEP_IMAGE_MODEL", str(tmp_path))
    project = make_project(photos(tmp_path, "old.zip", range(24)), target="tone")
    assert not suggest(project)
    said = capsys.readouterr().err
    assert "didn't look at the pictures in “photo”" in said and "set FLOCKSTEP_IMAGE_MODEL" in said
    page = client_of(owner).get(f"/p/{project.slug}/features/suggestions/").text
    assert "Scout found nothing that helps" in page and "Ask a crowd" in page


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_local_project_has_scout_and_readable_releases():
    table = reviews()
    project = Local(table.assign(stars=range(len(table))), target="liked", baseline=["stars"])
    assert not project.suggest()["readable"].all() and len(project.features()) == 1
    assert "accepted" in list(project.suggest(submit=True)["status"])
    assert list(project.features().query("~readable")["author"]) == ["Scout"]
    assert project.suggest(submit=True).empty
    assert list(project.release().feature_names_in_) == ["review", "stars"]
    readable = project.release(readable=True)
    assert list(readable.feature_names_in_) == ["stars"] and "is worse" in readable.summary
