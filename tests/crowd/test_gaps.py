"""Answers are held back when the unlabelled items would tell about the target, and only then."""

import numpy as np
import pandas as pd
import pytest

from flockstep_crowd.labelling.gaps import usable_slots
from tests.crowd.cast import ROUND, fruit, rows_of


@pytest.mark.parametrize("target", ["kind", "weight"])
def test_excluding_two_of_seven_people_costs_only_the_items_that_nobody_else_labelled(
    start, target
):
    study = start(fruit(245, apples=0.2), target=target, columns=["tag", "shape"], pairs_each=4)
    compared = [{row for task in study.join().compare() for row in rows_of(task)} for _ in range(7)]
    record = study.record
    for seed in range(20):
        draw, slots = np.random.default_rng(seed), []
        for order, row in enumerate(draw.permutation(245).tolist()):
            free = [person for person in range(7) if row not in compared[person]]
            voters = draw.choice(free, 1 + seed % 2, replace=False)
            slots.append({"row": row, "order": order, "votes": (voters >= 2).sum()})
        assert usable_slots(
            record, pd.DataFrame(slots).assign(gold="", model_answer="", skips=0)
        ).all()


@pytest.fixture
def crowd_of_one(start):
    study = start(fruit(60, apples=0.1), max_votes=1, machine_votes=False)
    person = study.join()
    person.compare()  # which shows them all six apples
    question = study.ask()
    person.label()
    return study, question


def used_rows(study):
    published = study.project.columns.filter(name=ROUND).exists()
    return study.column().dropna().index.tolist() if published else []


@pytest.mark.parametrize("excluded", [1, 2])
def test_the_export_marks_the_answers_that_the_feature_goes_without(
    crowd_of_one, crowd_jobs, excluded
):
    """The second person fills the gaps, so either alone would mark out the compared items."""
    study, _ = crowd_of_one
    study.join().label()
    crowd_jobs()
    assert not study.export("answers")["held_back"].any()
    study.do("put", f"people/{excluded}/", excluded=True)
    crowd_jobs()
    answers = study.export("answers")
    assert answers["held_back"].mean() > 0.5
    assert answers["row"][~answers["held_back"]].tolist() == used_rows(study)


def test_dropping_a_question_releases_nothing(crowd_of_one, crowd_jobs):
    study, question = crowd_of_one
    crowd_jobs()
    before = used_rows(study)
    study.do("patch", question, dropped=True)
    crowd_jobs()
    assert used_rows(study) == before
    assert study.get(question)["question"]["summary"]["held_back"] > 20
