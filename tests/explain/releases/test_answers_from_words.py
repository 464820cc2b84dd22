"""With the real entailment model."""

import pandas as pd

import flockstep
from tests.crowd.cast import Running
from tests.explain.releases.tools import saved

GOOD = "Was the food good?"


def test_a_release_answers_a_question_that_nobody_labelled(
    make_project, api_of, owner, run_jobs, release_of, monkeypatch, tmp_path
):
    monkeypatch.delenv("FLOCKSTEP_ENTAILMENT_MODEL")
    dishes = ["soup", "fish", "steak"]
    reviews = [
        f"The food was {how}, above all the {dish}."
        for dish in dishes
        for how in ("great", "awful")
    ]
    table = pd.DataFrame({"review": reviews * 10, "liked": ["yes", "no"] * 30})
    table.loc[::7, "liked"] = table["liked"][::7].map({"yes": "no", "no": "yes"})
    project = make_project(table, target="liked", baseline=(), types={"review": "text"})
    study = Running(api_of(owner), project, columns=["review"])
    study.do("post", "questions/", questions=[{"text": GOOD}], model_only=True)
    run_jobs()
    assert study.column(GOOD).tolist() == [True, False] * 30

    release = release_of(project)
    (choice,) = release.findings["crowd"]
    assert choice["route"] == "stand-in" and "model-labelled" in choice["remark"]
    folder = saved(release, tmp_path)
    new = pd.DataFrame({"review": ["The food was terrible.", "The food was delicious."]})
    assert list(flockstep.load_release(folder).predict(new)) == ["no", "yes"]
