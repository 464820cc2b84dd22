"""Readers in a study and in `flockstep answer`. Only the test of pictures loads a real one."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from PIL import Image

from flockstep.errors import InputError
from flockstep.release.stand_ins import _answers_from_words
from flockstep.zero_shot import picture_bias, with_bias
from flockstep_crowd.models import Question
from flockstep_crowd.results.for_releases import describe_columns
from flockstep_platform.jobs.run import Run
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job
from tests.crowd.cast import picture_zip, refusal

SWEET = "Is it sweet?"


def notes(rows=80):
    sweet = np.arange(rows) % 2 == 0
    texts = [f"Fruit {n} was {'sweet' if yes else 'sour'}." for n, yes in enumerate(sweet)]
    return pd.DataFrame(
        {"note": texts, "kind": np.where(sweet ^ (np.arange(rows) % 7 == 0), "a", "b")}
    )


@pytest.fixture
def word_spotter(monkeypatch):
    """A reader that says yes where a text has the question's last word. Returns what it is sent."""
    sent = []

    def ask_texts(question, texts, name, progress):
        sent.append((question, list(texts)))
        yes = pd.Series([0.9 if question.split()[-1][:-1] in text else 0.1 for text in texts])
        return pd.DataFrame({"yes": yes, "no": 1 - yes})

    monkeypatch.setenv("FLOCKSTEP_ENTAILMENT_MODEL", "word-spotter")
    monkeypatch.setattr("flockstep.zero_shot.ask_texts", ask_texts)
    return sent


@pytest.fixture
def start_notes(start):
    return lambda **settings: start(notes(), columns=["note"], **settings)


def run_crowd_jobs():
    jobs = Job.objects.filter(kind__in=["read-items", "tally", "sort-phrases", "estimate-worth"])
    finish(jobs)
    assert not list(jobs.filter(status="failed").values_list("message"))


def answer(path, column, question):
    out = io.StringIO()
    options = {"column": column, "question": question, "stderr": io.StringIO()}
    call_command("answer", str(path), stdout=out, **options)
    return pd.read_csv(io.StringIO(out.getvalue()), dtype={"id": str})


def test_a_typed_question_becomes_a_marked_feature_and_can_go_to_people(
    start_notes, word_spotter, client_of, owner
):
    study, browser = start_notes(machine_votes=False), client_of(owner)
    browser.post(study.page + "questions/", {"text": SWEET, "model_only": ""})
    assert not word_spotter  # not in the request
    run_crowd_jobs()
    question = Question.objects.get()
    assert word_spotter == [(SWEET, notes()["note"].tolist())]
    assert study.column(SWEET).tolist() == notes()["note"].str.contains("sweet").tolist()
    assert set(study.export("answers")["source"]) == {"model-labelled"}
    assert question.feature.marked_credit == "Fruit (model-labelled)"
    assert "Nobody has checked" in browser.get(question.get_absolute_url()).text
    assert study.join().task()["kind"] == "compare"

    study.do("post", f"questions/{question.pk}/versions/", text=SWEET, model_only=False)
    study.do("put", "stage/", stage="label")
    run_crowd_jobs()
    assert study.join().task()["prompt"] == SWEET
    assert study.column(SWEET).count() == 80


def test_a_missing_reader_costs_labels_and_nothing_else(
    start_notes, monkeypatch, tmp_path, client_of, owner
):
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.setenv("FLOCKSTEP_ENTAILMENT_MODEL", str(empty))
    monkeypatch.setenv("FLOCKSTEP_EMBEDDING_MODEL", str(empty))
    study = start_notes(max_items=35, max_votes=2)
    path = study.ask(SWEET)
    run_crowd_jobs()
    assert "FLOCKSTEP_ENTAILMENT_MODEL" in study.get(path)["question"]["reader_problem"]
    page = client_of(owner).get(study.page).text
    assert "it will take more labels" in page and "learn from the items" in page

    for _ in range(2):
        study.join().label(lambda task: ["yes" if "sweet" in task["items"][0]["text"] else "no"])
        run_crowd_jobs()
    answers = study.export("answers")
    assert set(answers["source"]) == {"people"} and answers["labels"].tolist() == [2] * 35
    assert ((answers["answer"] == "yes") == (answers["row"] % 2 == 0)).all()


def test_the_default_model_is_asked_only_in_english(start_notes, monkeypatch):
    study, asked = start_notes(), [{"text": "¿Es muy dulce?"}]
    monkeypatch.delenv("FLOCKSTEP_ENTAILMENT_MODEL")
    assert "only English" in refusal(
        study.send("post", "questions/", questions=asked, model_only=True)
    )
    monkeypatch.setenv("FLOCKSTEP_ENTAILMENT_MODEL", "a-multilingual-model")
    study.do("post", "questions/", questions=asked, model_only=True)


def test_table_rows_have_no_reader(start, word_spotter):
    sent = start().send("post", "questions/", questions=[{"text": SWEET}], model_only=True)
    assert "No model can answer" in refusal(sent)


def test_the_board_ranks_questions_by_likely_worth(start_notes, word_spotter, client_of, owner):
    study = start_notes()
    for text in ("Is it number 1?", SWEET):
        cluster = study.do("post", "rounds/1/clusters/", text=text)["id"]
        study.do("put", f"rounds/1/clusters/{cluster}/", question=text)
    run_crowd_jobs()
    first, second = study.board()["clusters"]
    assert first["proposal"] == SWEET and first["worth"]["explained"] > 0.3
    assert not second["worth"]["clear"]
    assert "A model answered" in client_of(owner).get(study.page + "board/").text


def test_the_command_keeps_the_table_and_refuses_bad_input(tmp_path, word_spotter):
    (path := tmp_path / "notes.csv").write_text("id,Note\n007,so sweet\n8, \n9,sour\n")
    table = answer(path, "note", SWEET)
    assert table["id"].tolist() == ["007", "8", "9"]
    assert table["chance"].fillna(-1).tolist() == [0.9, -1, 0.1]
    for column, question, message in [("text", SWEET, "text"), ("note", " ? ", "Write a question")]:
        with pytest.raises(InputError, match=message):
            answer(path, column, question)
    path.write_text("note,chance\nsweet,1\n")
    with pytest.raises(InputError, match="already has"):
        answer(path, "note", SWEET)


def test_the_command_answers_for_pictures(tmp_path, monkeypatch):
    monkeypatch.delenv("FLOCKSTEP_CAPTION_MODEL")
    for colour in ("red", "blue"):
        Image.new("RGB", (64, 64), colour).save(tmp_path / f"{colour}.png")
    (path := tmp_path / "table.csv").write_text("id,photo\n1,red.png\n2,\n3,blue.png\n")
    red, none, blue = answer(path, "photo", "Is it red?")["chance"]
    assert red > blue and np.isnan(none)
    path.unlink()
    found = answer(tmp_path, "photo", "Is it blue?").set_index("photo")["chance"]
    assert found["blue.png"] > found["red.png"]


@pytest.mark.parametrize("level", [-3, 0, 3])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_the_bias_finds_the_threshold_whatever_the_wordings_level(level, share):
    rng = np.random.default_rng(0)
    truth = rng.random(300) < share
    yes = pd.Series(1 / (1 + np.exp(-rng.normal(level + 3 * truth - 1.5, 0.5))))
    assert ((with_bias(yes, picture_bias(yes)) > 0.5) == truth).mean() > 0.98


@pytest.mark.parametrize(
    "chances", [[], [0.1, 0.2], [0.3] * 30, np.linspace(0, 0.001, 30), np.linspace(0.999, 1, 30)]
)
def test_few_pictures_or_those_that_all_have_one_answer_get_no_bias(chances):
    assert picture_bias(pd.Series(chances, dtype=float)) == 0


def test_a_study_its_release_and_the_command_use_the_bias(
    start, make_project, tmp_path, monkeypatch
):
    """The model gives light pictures 0.2 and dark ones 0.01: both under a half."""

    def ask_pictures(question, pictures, name, progress=None):
        red = [Image.open(io.BytesIO(one)).getpixel((0, 0))[0] for one in pictures]
        yes = pd.Series(np.where(np.array(red) > 110, 0.2, 0.01))
        return pd.DataFrame({"yes": yes, "no": 1 - yes})

    monkeypatch.setenv("FLOCKSTEP_CAPTION_MODEL", "light-meter")
    for module in ("zero_shot", "release.stand_ins"):
        monkeypatch.setattr(f"flockstep.{module}.ask_pictures", ask_pictures)
    path = picture_zip(tmp_path, 30)
    study = start(project=make_project(path, target="label", baseline=()))
    study.do("post", "questions/", questions=[{"text": "Is it light?"}], model_only=True)
    run_crowd_jobs()
    assert study.column("Is it light?").sum() == 15
    assert (answer(path, "photo", "Is it light?")["chance"] > 0.5).sum() == 15

    [column] = describe_columns(Run(Job(project=study.project)), ["Is it light?"])
    Image.new("RGB", (8, 8), "white").save(new := io.BytesIO(), "JPEG")
    assert _answers_from_words(column.stand_in, pd.Series([new.getvalue()]), pictures=True).all()
