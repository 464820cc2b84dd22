"""An erasure, an exclusion or an edit reaches the exports, the dashboard and the results."""

import re

import numpy as np
import pandas as pd
import pytest

from flockstep_crowd.labelling.counting import count_votes
from flockstep_crowd.models import Question, Study
from flockstep_crowd.studies.basis import CHANGES, UNKNOWN
from tests.crowd.cast import fruit, ok
from tests.crowd.test_labelling import always
from tests.features.data_versions.shop import append


def test_the_export_and_the_questions_page_count_labels_that_no_tally_has(start, client_of, owner):
    study = start()
    question = study.ask()
    study.join().label(always("yes"), most=7)
    answers = study.export("answers")
    assert answers[["answer", "labels"]].to_numpy().tolist() == [["yes", 1]] * 7
    page = client_of(owner).get(study.page + question + "?answer=yes").text
    assert "<dt>Yes</dt><dd>7</dd>" in page and page.count("1 label<") == 7


def test_an_erasure_reaches_the_export_and_the_counts_at_once(start, crowd_jobs, client_of, owner):
    study = start(fruit(20), budget=100)
    study.ask()
    for answer in ("no", "no", "yes"):
        study.join().label(always(answer))
    crowd_jobs()
    assert set(study.export("answers")["answer"]) == {"no"}
    for number in (1, 2):
        study.do("delete", f"people/{number}/")
    answers = study.export("answers")
    assert answers[["answer", "labels"]].to_numpy().tolist() == [["yes", 1]] * 20

    dashboard = study.get()
    assert (dashboard["progress"]["answers"], dashboard["study"]["spent"]) == (20, 60)
    for page in (study.page, f"/p/{study.project.slug}/crowd/"):
        text = client_of(owner).get(page).text
        assert re.findall(r"<dt>(?:People|Answers)</dt><dd>(\d+)", text) == ["1", "20"]
    crowd_jobs()
    assert study.column().tolist() == [True] * 20


@pytest.mark.parametrize("seed", range(3))
def test_an_item_never_gets_an_answer_that_nobody_gave(seed):
    """The third person is mostly wrong, and the only one to label the last items."""
    draw, words = np.random.default_rng(seed), ["no", "yes"]
    truth = draw.integers(2, size=100)
    votes = [(i, person, words[truth[i]]) for i in range(60) for person in (1, 2)]
    votes += [(i, 3, words[truth[i] ^ (draw.random() < 0.8)]) for i in range(100)]
    slots = pd.DataFrame({"id": range(100), "gold": "", "chances": "{}"})
    labels = pd.DataFrame(votes, columns=["slot", "person", "answer"])
    answers = count_votes(Question(), slots, labels).by_people["answer"].tolist()
    assert answers[:60] == [words[t] for t in truth[:60]]
    assert all(answers[i] in ("", said) for i, _, said in votes[-40:])


def test_every_change_marks_the_results_as_out_of_date(
    start, crowd_jobs, tmp_path, client_of, contributor
):
    table = fruit(130)
    study = start(table[:120], max_items=50, max_votes=1)
    question = study.ask()
    first, second = study.join(), study.join()
    second.label(most=2)
    [task, *_] = first.label()

    def answer_otherwise():
        ok(first.api.delete(f"/api/work/{task['id']}/"))
        first.answer(task, answers=["unsure"])

    row = study.export("answers")["row"][0]
    for part, change in [
        ("answers", answer_otherwise),
        ("stand-ins", lambda: study.do("patch", question, use_stand_in=True)),
        ("gold", lambda: study.do("put", f"{question}gold/{row}/", answer="no")),
        ("answers", lambda: study.do("put", "people/2/", excluded=True)),
        ("data", lambda: append(study.project, table[120:], tmp_path)),
        ("answers", lambda: study.do("delete", "people/1/")),
        ("questions", lambda: study.do("post", question + "versions/", text="Is it a ball?")),
    ]:
        study.do("post", "results/")
        crowd_jobs()
        assert study.get("results/")["outdated"] == []
        change()
        assert CHANGES[part] in study.get("results/")["outdated"]
    assert "out of date" in client_of(contributor).get(study.page + "results/").text


def test_a_finished_studys_results_renew_themselves(start, crowd_jobs):
    study = start(fruit(40), max_votes=1)
    study.ask()
    study.join().label()
    study.do("put", "status/", status="finished")
    crowd_jobs()
    assert study.get("results/")["report"]["coverage"] == 1
    study.do("put", "people/1/", excluded=True)
    crowd_jobs()
    results = study.get("results/")
    assert (results["report"]["coverage"], results["outdated"]) == (0, [])

    report = study.record.report
    del report["basis"], report["features"]
    Study.objects.update(report=report)
    assert study.get("results/")["outdated"] == [UNKNOWN]
