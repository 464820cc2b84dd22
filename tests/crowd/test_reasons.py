"""What the board makes of reasons: imports, directions, stored vectors and the vocabulary."""

import importlib
from types import SimpleNamespace

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from flockstep.embedding_models import ENGLISH_MODEL, TEXT_MODEL, TEXT_VARIABLE
from flockstep_crowd.board import phrase_vectors
from flockstep_crowd.models import PhraseVector
from tests.crowd.cast import cells, fruit, ok, refusal, rows_of

BOARD = "rounds/1/"
FILE = """Person;Reason;Class;Correct
ann;red skin;Apple;yes
bo;has red skin;apple;yes
bo;no red skin;pear;no
cy;the other one has red skin;pear;
;red skin lol;;
cy;;apple;yes
"""


def upload(study, content, **fields):
    file = SimpleUploadedFile("reasons.csv", content.encode())
    return study.api.post(f"{study.url}{BOARD}imports/", {"file": file, **fields})


def grouped(study, crowd_jobs):
    study.do("post", BOARD + "sorting/")
    crowd_jobs()
    return study.board()


def define(study, column, **entry):
    pk = study.project.columns.get(name=column).pk
    url = f"/api/projects/{study.project.slug}/dictionary/{pk}/"
    ok(study.api.patch(url, entry, format="json"))


def test_imported_reasons_reach_the_board_and_the_question_and_can_be_removed(
    start, crowd_jobs, client_of, owner
):
    study, pages = start(), client_of(owner)
    file = SimpleUploadedFile("reasons.csv", FILE.encode())
    assert pages.post(f"{study.page}{BOARD}imports/", {"file": file}).status_code == 302
    assert "already" in refusal(upload(study, FILE.replace(";", ",")))

    [cluster] = grouped(study, crowd_jobs)["clusters"]
    assert (cluster["people"], len(cluster["phrases"])) == (3, 5)
    assert [cluster["direction"][k] for k in ("points_to", "agreeing", "mentions")] == [
        "apple",
        4,
        4,
    ]
    assert [cluster["direction"][k] for k in ("right", "guesses")] == [2, 3]
    question = study.ask("Is it red?", cluster["id"])
    assert "red skin lol" in study.get(question)["reasons"]
    assert "red skin lol" in pages.get(study.page + question).text

    [imported] = study.get(BOARD + "imports/")
    assert imported["reasons"] == 5
    study.do("post", BOARD + "imports/removals/", file_id=imported["id"])
    assert study.board()["clusters"] == study.get(question)["reasons"] == []
    assert not PhraseVector.objects.exists()


def test_a_bad_file_is_refused_whole_and_other_columns_can_be_named(start):
    study = start()
    for content, message in [
        ("a,b\nred,green\n", "Say which of"),
        ("reason,class\nred,apple\nlong,plum\n", "Row 2: “plum” is not a class"),
        ("reason,correct\nred,maybe\n", "yes or no"),
        ("reason,person\n,ann\n", "no reasons"),
        (f"reason\nred\n{'long ' * 500}\n", "2,000 characters"),
        ("reason\n" + "red\n" * 20_001, "20,000 reasons"),
    ]:
        assert message in refusal(upload(study, content))
    assert study.board()["unsorted"] == []
    assert ok(upload(study, "one,two\nred,green\n", text="One, two"))["reasons"] == 2


def test_a_cluster_points_to_the_class_of_the_items_that_had_its_trait(start, crowd_jobs):
    table = fruit()
    study = start(table)

    def always_picks_a(task):
        apple = [table["kind"][row] for row in rows_of(task)].index("apple")
        return {"choice": 0, "text": ["B isnt shiny", "b is shinier"][apple]}

    study.join().work(always_picks_a)
    study.join().compare("not shiny", "shiny")  # someone who doesn't look, and is excluded
    study.do("put", "people/2/", excluded=True)
    define(study, "kind", value_labels={"apple": "Apples"})
    [cluster] = grouped(study, crowd_jobs)["clusters"]
    right = int(
        study.record.current_round().reasons.filter(participant__number=1, correct=True).count()
    )
    assert cluster["draft"] == "Is it shiny?"
    counts = {"mentions": 6, "agreeing": 6, "guesses": 6, "right": right}
    assert cluster["direction"] == {"trait": "shiny", "points_to": "Apples"} | counts


def test_grouping_again_embeds_only_new_phrases_with_the_studys_own_model(
    start, crowd_jobs, monkeypatch
):
    study, calls, embed = start(), [], phrase_vectors.embed_phrases
    monkeypatch.delenv(TEXT_VARIABLE)
    assert start(project=study.project).record.embedding_model == TEXT_MODEL

    def spy(phrases, progress, model):
        calls.append((phrases, model))
        return embed(phrases, model=model)

    monkeypatch.setattr(phrase_vectors, "embed_phrases", spy)
    study.join().compare("red skin", "a long stalk")
    grouped(study, crowd_jobs)
    study.join().compare("red skin", "bruised")
    grouped(study, crowd_jobs)
    grouped(study, crowd_jobs)
    assert calls == [(["red skin", "a long stalk"], ENGLISH_MODEL), (["bruised"], ENGLISH_MODEL)]


def test_a_study_from_before_the_multilingual_default_keeps_the_english_model(start, monkeypatch):
    monkeypatch.delenv(TEXT_VARIABLE)
    study = start()
    migration = importlib.import_module("flockstep_crowd.migrations.0007_what_reasons_are_about")
    migration.keep_the_model_of_stored_studies(apps, SimpleNamespace(connection=connection))
    assert study.record.embedding_model == ENGLISH_MODEL


def test_participants_read_rows_in_the_projects_vocabulary(start, make_project):
    table = fruit().assign(zipcode=[98155, 98156] * 30, grade=[1, 2, 3] * 20)
    table["kind"] = table["kind"].map({"apple": 1, "pear": 2})
    project = make_project(table, target="kind", baseline=())
    study = start(project=project, columns=["weight", "zipcode", "grade"])
    person = study.join()
    assert person.task()["prompt"] == "Which row has kind “2”?"

    define(study, "kind", label="Fruit", value_labels={"1": "an apple", "2": "a pear"})
    define(study, "weight", label="Weight", unit="g")
    define(study, "grade", value_labels={"1": "top", "2": "fair", "3": "poor"})
    task = person.task()
    shown = cells(task["items"][0])
    assert task["prompt"] == "Which row is “a pear”?"
    assert shown["Weight"].endswith(" g") and shown["grade"] in ("top", "fair", "poor")
    assert shown["zipcode"] in ("98155", "98156")
