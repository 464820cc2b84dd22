"""However late, changed or repeated the answers are, a study takes no more than its budget."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from flockstep_crowd.models import Label, Reason, Slot, Task
from tests.crowd.cast import ok, picture_zip, refusal


def lapse():
    past = timezone.now() - timedelta(seconds=1)
    for model in (Task, Slot):
        model.objects.exclude(leased_until=None).update(leased_until=past)


def test_a_slow_answer_is_refused_once_its_room_has_gone_to_another(start):
    study = start(budget=3)
    slow, quick = study.join(), study.join()
    task = slow.task()
    lapse()
    quick.desk()
    assert "no room" in refusal(slow.put(task, choice=0, text="late"))
    assert slow.desk()["state"] == "wait"
    assert len(quick.compare()) == study.record.spent == Reason.objects.count() == 3
    assert (slow.desk()["state"], slow.desk()["answered"]) == ("done", 0)


def test_a_slow_person_carries_on_while_there_is_room_and_holds_it_again(start):
    study = start(budget=3)
    slow = study.join()
    first, *others = slow.desk()["tasks"]
    lapse()
    assert slow.answer(first, choice=0, text="late")["tasks"] == others
    assert study.join().desk()["state"] == "wait"


def test_an_undone_label_keeps_its_room(start):
    study = start(budget=1)
    study.ask()
    person = study.join()
    [task] = person.label()
    ok(person.api.delete(f"/api/work/{task['id']}/"))
    assert study.join().label() == []
    person.answer(task, answers=["no"])
    assert study.record.spent == 1


def test_a_grid_that_no_longer_fits_gives_way_to_a_smaller_one(start, make_project, tmp_path):
    project = make_project(picture_zip(tmp_path), target="label", baseline=())
    study = start(project=project, grid=True, budget=6)
    study.ask()
    person = study.join()
    task = person.task()
    study.do("patch", "settings/", budget=4)
    assert "no room" in refusal(person.put(task, answers=["no"] * 6))
    person.answer(person.task(), answers=["no"] * 4)
    assert study.record.spent == Label.objects.given().count() == 4


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_answers_lapses_and_undoing_passes_the_budget(start, seed):
    chance, study = random.Random(seed), start(budget=7)
    study.ask()
    people, seen = [study.join() for _ in range(4)], []
    for _ in range(40):
        person = chance.choice(people)
        seen += [(person, task) for task in person.desk()["tasks"]]
        person, task = chance.choice(seen)
        if chance.random() < 0.2:
            person.api.delete(f"/api/work/{task['id']}/")
        else:
            person.put(task, answers=["yes"])
        if chance.random() < 0.3:
            lapse()
        assert study.record.spent == Label.objects.given().count() <= 7
    lapse()
    study.join().label()
    assert study.record.spent == 7
