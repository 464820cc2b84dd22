from unittest.mock import MagicMock

import pandas as pd
import pytest

from flockstep_crowd.labelling.counting import count_study
from flockstep_crowd.labelling.model_votes import read_answers
from flockstep_crowd.labelling.tally import _update_question
from flockstep_crowd.methods.stand_ins.readers import LocalReader
from flockstep_crowd.models import Question, Slot
from flockstep_crowd.results.reading import _store
from flockstep_crowd.studies.lifecycle import set_status
from tests.crowd.cast import fruit, rows_of
from tests.features.data_versions.shop import append


def test_a_study_keeps_its_answers_and_goes_on_when_rows_are_added(
    start, run_jobs, tmp_path, client_of, owner
):
    table = fruit(90)
    study = start(table[:60], max_votes=1, machine_votes=False)
    study.ask()
    study.join().label()
    run_jobs()
    assert append(study.project, table[60:], tmp_path) == ""
    study.do("post", "tally/")
    run_jobs()
    assert study.column().tolist() == [*(table["shape"][:60] == "round"), *[pd.NA] * 30]
    for page in (study.page, f"{study.page}results/"):
        assert client_of(owner).get(page).status_code == 200

    study.join().label()
    run_jobs()
    assert study.column().tolist() == (table["shape"] == "round").tolist()


def queue_of(question):
    offered = question.slots.filter(order__lt=question.study.sample_size)
    return list(offered.order_by("order").values_list("row", flat=True))


@pytest.mark.parametrize("status", ["open", "paused"])
def test_a_full_study_takes_its_share_of_new_rows_once(start, crowd_jobs, tmp_path, status):
    table = fruit(120)
    study = start(table[:60], max_items=30, max_votes=1, machine_votes=False)
    study.ask()
    study.do("patch", "settings/", max_items=20)
    crowd_jobs()
    before = queue_of(Question.objects.get())
    set_status(study=study.record, status=status)
    assert append(study.project, table[60:], tmp_path) == ""
    for _ in range(2):
        set_status(study=study.record, status="open")
    study.ask("Is it ripe?")

    first, second = map(queue_of, Question.objects.all())
    assert first == second and first[:20] == before
    assert 3 <= len(first[20:]) <= 17 and min(first[20:]) >= 60  # about half of 20
    assert study.get()["progress"]["items"] == 2 * len(first)
    assert {row for task in study.join().label() for row in rows_of(task)} == set(first)

    study.do("patch", "settings/", max_items=10)
    assert queue_of(Question.objects.first()) == before[:10]


def test_a_full_study_takes_rows_that_leave_the_holdout(start, make_project, tmp_path):
    table = fruit(1300).assign(day=pd.date_range("2020-01-01", periods=1300))
    project = make_project(table[:1000], target="kind", time="day", baseline=())
    study = start(project=project, columns=["shape", "weight"], max_items=100)
    study.ask()
    assert max(queue_of(Question.objects.get())) < 800
    assert append(project, table[1000:], tmp_path) == ""
    added = queue_of(Question.objects.get())[100:]
    assert len(added) >= 10 and 800 <= min(added) < 1000 and max(added) < 1040


@pytest.fixture
def full(start, tmp_path):
    """A study that samples 20 of 60 rows, and a function that adds 60 more."""
    table = fruit(120)
    study = start(table[:60], max_items=20, max_votes=1, machine_votes=False)
    study.ask()

    def grow():
        assert append(study.project, table[60:], tmp_path) == ""

    return study, grow


def test_a_new_round_reopens_a_study_with_the_rows_added_meanwhile(full):
    study, grow = full
    set_status(study=study.record, status="finished")
    grow()
    study.do("post", "rounds/")
    assert max(queue_of(Question.objects.get())) >= 60


def test_a_higher_limit_never_shrinks_the_sample(full):
    study, grow = full
    grow()
    before = queue_of(Question.objects.get())
    study.do("patch", "settings/", max_items=21)
    assert queue_of(Question.objects.get()) == before
    study.do("patch", "settings/", max_items=50)
    assert len(queue_of(Question.objects.get())) == 50


def test_a_lower_limit_is_the_whole_sample_even_with_rows_waiting(full):
    study, grow = full
    set_status(study=study.record, status="paused")
    grow()
    study.do("patch", "settings/", max_items=19)
    set_status(study=study.record, status="open")
    assert len(queue_of(Question.objects.get())) == 19


def test_stored_questions_with_different_samples_each_take_the_new_rows(full):
    study, grow = full
    study.ask("Is it ripe?")
    first, second = Question.objects.all()
    others = sorted(set(range(60)).difference(queue_of(first)))
    for order in range(20):
        second.slots.filter(order=order).update(row=others[order])
    grow()
    first, second = (queue_of(question)[20:] for question in Question.objects.all())
    assert first == second and min(first) >= 60


def test_a_tally_that_overlaps_new_rows_does_not_leave_them_settled(full, crowd_jobs):
    study, grow = full
    crowd_jobs()
    stale = study.record
    grow()
    [count], _, _ = count_study(stale, list(stale.questions.all()))
    _update_question(MagicMock(), count, {}, interim=True)
    crowd_jobs()
    assert not Slot.objects.filter(tier=Slot.SETTLED).exists()


def test_added_pictures_leave_a_bias_of_zero_as_it_is(start):
    study = start()
    study.ask()
    question, reader = Question.objects.get(), MagicMock(LocalReader, pictures=True)
    reader.name = "A reader"
    chances = pd.DataFrame({"yes": [0.1, 0.4] * 30})
    known = _store(MagicMock(), question, reader, pd.DataFrame(), chances[:10])
    _store(MagicMock(), question, reader, known, chances[10:])
    assert read_answers(question).tolist() == ["no"] * 60
