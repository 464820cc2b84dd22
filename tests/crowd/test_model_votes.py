"""The stand-in as a voter, and stopping early, from the first label to the feature."""

from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from flockstep_crowd.labelling.gaps import HARMLESS_GAPS
from flockstep_crowd.methods.votes.with_model import is_audited
from flockstep_crowd.models import Question, Study
from flockstep_platform.storage.files import save_frame
from tests.crowd.cast import ROUND, fruit, ok, rows_of, truthful
from tests.features.data_versions.shop import append

ROWS = 200
LUCKY = "Is it lucky?"
LUCK = np.random.default_rng(5).random(ROWS) < 0.5


def honest(task):
    if task["prompt"] == LUCKY:
        return ["yes" if LUCK[row] else "no" for row in rows_of(task)]
    return truthful(task)


def by_the_note(task):
    return ["yes" if "round" in item["text"] else "no" for item in task["items"]]


def label_until(done, people, crowd_jobs):
    while not done():
        given = sum(len(person.label(honest, most=12)) for person in people)
        crowd_jobs()
        if not given:
            return


def test_the_stand_in_saves_labels_is_audited_and_marked_and_can_be_sent_away(
    start, crowd_jobs, client_of, owner
):
    study = start(fruit(ROWS))
    path = study.ask()
    people = [study.join() for _ in range(3)]
    label_until(lambda: False, people, crowd_jobs)

    answers, question = study.export("answers"), Question.objects.get()
    modelled = answers[answers["source"] == "model-labelled"]
    assert len(study.export("labels")) < 0.9 * ROWS and len(modelled) > ROWS / 2
    assert (modelled["labels"] == 0).all()
    assert study.column().tolist() == (fruit(ROWS)["shape"] == "round").tolist()
    assert all(slot.votes for slot in question.slots.all() if is_audited(slot.order))
    feature = ok(
        study.api.get(f"/api/projects/{study.project.slug}/features/{question.feature.pk}/")
    )
    assert (feature["author"], feature["model_labelled"]) == (
        "Fruit (partly model-labelled)",
        "partly",
    )
    assert question.feature.contributor == f"study:{question.study.credit}"
    told = study.get(path)["question"]
    assert told["summary"]["model_labelled"] == len(modelled) and told["record"]["votes"]
    for page in (study.page, question.get_absolute_url(), question.feature.get_absolute_url()):
        assert "partly model-labelled" in client_of(owner).get(page).text

    # It unlearns whoever is left out.
    for person in study.get("people/"):
        study.do("put", f"people/{person['number']}/", excluded=True)
    crowd_jobs()
    assert study.column().isna().all()
    for person in study.get("people/"):
        study.do("put", f"people/{person['number']}/", excluded=False)
    crowd_jobs()
    assert study.column().notna().mean() > 0.95

    study.do("patch", "settings/", machine_votes=False)
    crowd_jobs()
    assert "model-labelled" not in set(study.export("answers")["source"])
    assert study.column().count() == ROWS - len(modelled)
    assert Question.objects.get().feature.marked_credit == "Fruit"
    assert study.get()["progress"]["covered"] == ROWS - len(modelled)


def test_votes_stay_while_new_rows_wait_for_embeddings_unless_someone_is_erased(
    start, crowd_jobs, make_project, tmp_path
):
    table = fruit(150)
    table["note"] = [f"Fruit {n} of today is {shape}" for n, shape in table["shape"].items()]
    project = make_project(table[:120], target="kind", baseline=())
    study = start(project=project, columns=["note"], max_votes=1)
    study.ask()
    vectors = pd.get_dummies(table["shape"][:120], dtype="float32").reset_index(names="row")
    Study.objects.update(vectors={"file": save_frame(project.folder, vectors)})
    person = study.join()
    while person.label(by_the_note, most=12):
        crowd_jobs()
    before = study.column().tolist()
    assert Question.objects.get().summary["model_labelled"] > 20

    assert append(project, table[120:], tmp_path) == ""
    study.do("post", "tally/")
    crowd_jobs()
    assert study.column()[:120].tolist() == before
    assert study.get()["progress"]["settled"] == 120

    study.do("delete", "people/1/")
    crowd_jobs()
    assert study.column().isna().all()


def test_an_unlikely_question_waits_for_the_others_and_its_stand_in_never_answers(
    start, crowd_jobs, client_of, owner
):
    study = start(fruit(ROWS), max_votes=1)
    path = study.ask(LUCKY)
    people = [study.join() for _ in range(2)]
    label_until(lambda: study.get(path)["question"]["unlikely"], people, crowd_jobs)
    told = study.get(path)["question"]
    assert told["unlikely"] and len(study.export("labels")) < 0.7 * ROWS
    assert not told["record"]["votes"] and not told["summary"]["model_labelled"]
    assert "It is unlikely to help" in client_of(owner).get(study.page).text

    study.ask()
    assert {task["prompt"] for task in study.join().label(honest, most=30)} == {ROUND}
    study.do("patch", "settings/", stop_early=False)
    crowd_jobs()
    assert not study.get(path)["question"]["unlikely"]


@pytest.mark.parametrize("text", [ROUND, LUCKY])
def test_compared_items_are_never_the_only_gaps(start, crowd_jobs, text):
    """One person compares all the apples. The stand-in fills them in, or answers are held."""
    study = start(fruit(60, apples=0.1), max_votes=1)
    person = study.join()
    person.compare()
    path = study.ask(text)
    person.label(honest)
    crowd_jobs()
    if text == ROUND:
        assert study.column().isna().sum() <= HARMLESS_GAPS
    else:
        assert study.get(path)["question"]["summary"]["held_back"] > 20


@pytest.mark.django_db
def test_stored_studies_keep_to_people_alone():
    migration = MigrationLoader(connection).get_migration("crowd", "0005_machine_votes")
    added = {op.name: op.field.default for op in reversed(migration.operations)}
    assert added["machine_votes"] is False and added["stop_early"] is False


def test_a_stored_mark_moves_from_the_credit_to_its_own_field(start):
    features = start().project.features
    for origin, credit in [
        ("crowd", "Fruit"),
        ("crowd", "Fruit (model-labelled)"),
        ("crowd", "Fruit (partly model-labelled)"),
        ("code", "Ann (model-labelled)"),
    ]:
        features.create(origin=origin, credit=credit)
    migration = import_module("flockstep_features.migrations.0008_model_labelled")
    migration.move_marks_out_of_credit(apps, SimpleNamespace(connection=connection))
    assert list(features.order_by("pk").values_list("credit", "model_labelled")) == [
        ("Fruit", ""),
        ("Fruit", "wholly"),
        ("Fruit", "partly"),
        ("Ann (model-labelled)", ""),
    ]
