import numpy as np
import pandas as pd

from flockstep.embedding_models import IMAGE_VARIABLE
from flockstep_features.models import Feature
from flockstep_platform.projects.store import load_problem
from tests.crowd.cast import ROUND, cells, fruit, picture_zip, refusal, rows_of


def analysed(study, crowd_jobs):
    study.do("post", "results/")
    crowd_jobs()
    return study.get("results/")["report"]


def test_the_comparison_sets_people_against_models_only_on_pairs(start, make_project, crowd_jobs):
    """The crowd sees the shape, which is in a text that the table's model can't use."""
    table = fruit(120)
    table["shape"] = [
        f"Fruit {n} of this crate is {s} and it was picked today"
        for n, s in enumerate(table["shape"])
    ]
    study = start(table, max_votes=1, pairs_each=20)
    person = study.join()
    person.work(lambda t: {"choice": int("round" in cells(t["items"][0])["shape"]), "text": "long"})
    study.ask()
    study.join().label(lambda t: ["yes" if "round" in cells(t["items"][0])["shape"] else "no"])
    report = analysed(study, crowd_jobs)

    results = {result["kind"]: result for result in report["results"]}
    assert list(results) == ["majority", "guesses", "machine", "crowd", "hybrid"]
    assert results["guesses"]["single"] is None
    assert report["pairs"] == 20
    assert results["guesses"]["pairwise"]["value"] == study.export("reasons")["correct"].mean()
    assert results["crowd"]["single"]["low"] > results["machine"]["single"]["high"]
    assert report["lift"]["low"] > 0

    worst = report["weak_spots"][0]
    study.do("post", "rounds/", rows=worst["rows"], focus=worst["focus"])
    shown = {row for task in person.compare() for row in rows_of(task)}
    assert shown and shown <= set(worst["rows"])
    assert analysed(study, crowd_jobs)["pairs"] == 20  # pairs picked for being hard don't count


def test_a_stand_in_answers_only_when_asked_and_is_marked_as_model_labelled(
    start, crowd_jobs, api_of, contributor
):
    table = fruit(1000)
    study = start(table, max_items=60, max_votes=1)
    question = study.ask()
    study.join().label()
    assert "no stand-in yet" in refusal(study.send("patch", question, use_stand_in=True))
    analysed(study, crowd_jobs)
    assert study.column().count() == 60

    study.do("patch", question, use_stand_in=True)
    assert analysed(study, crowd_jobs)["model_labelled"]
    assert (study.column() == (table["shape"] == "round")).mean() > 0.98
    assert study.get(question)["question"]["stand_in"]["labelled"] == 60
    feature = Feature.objects.get(name=ROUND)
    assert feature.model_labelled == "partly" and "940 are model-labelled" in feature.description

    study.api = api_of(contributor)
    answers = study.export("answers")
    assert answers["source"].value_counts().to_dict() == {"model-labelled": 740, "people": 60}
    assert set(answers["row"]) == set(load_problem(study.project).rows)


def test_a_stand_in_cannot_learn_from_the_target(start, crowd_jobs):
    """These answers follow the target and nothing that is shown, so there is nothing to learn."""
    table = fruit(200)
    study = start(table, columns=["tag", "weight"], max_items=80, max_votes=1)
    question = study.ask()
    study.join().label(lambda t: ["yes" if table["kind"][rows_of(t)[0]] == "apple" else "no"])
    analysed(study, crowd_jobs)
    assert "not good enough" in refusal(study.send("patch", question, use_stand_in=True))


def test_texts_are_embedded_for_a_numeric_target(start, make_project, crowd_jobs):
    rng = np.random.default_rng(0)
    sweet = rng.random(60) < 0.5
    notes = [
        f"The fruit in crate {n} tasted {'sweet and lovely' if s else 'sour and nasty'} to us all."
        for n, s in enumerate(sweet)
    ]
    table = pd.DataFrame({"note": notes, "price": 5 * sweet + rng.normal(size=60)})
    study = start(project=make_project(table), max_votes=1)
    assert study.join().task()["prompt"] == "Which text has the higher price?"
    study.ask("Was it sweet?")
    study.join().label(lambda task: ["yes" if "sweet" in task["items"][0]["text"] else "no"])
    report = analysed(study, crowd_jobs)
    machine = next(result for result in report["results"] if result["kind"] == "machine")
    assert report["metric"] == "R²" and machine["single"]["value"] > 0.5
    assert analysed(study, crowd_jobs)["results"] == report["results"]  # from stored embeddings


def test_without_the_image_model_the_crowds_results_still_appear(
    start, make_project, crowd_jobs, tmp_path, monkeypatch
):
    monkeypatch.setenv(IMAGE_VARIABLE, str(tmp_path))
    study = start(project=make_project(picture_zip(tmp_path), target="animal"))
    study.ask()
    study.join().label(lambda _: ["yes"])
    report = analysed(study, crowd_jobs)
    assert [result["kind"] for result in report["results"]] == ["majority", "crowd"]
    assert IMAGE_VARIABLE in report["note"]
    assert "machine" not in report["summary"]  # only the note knows if they are still to come
