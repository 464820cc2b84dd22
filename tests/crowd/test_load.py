"""Many people at once, and many labels."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from flockstep_crowd.labelling.tasks import BATCH
from flockstep_crowd.models import Label, Slot, Task
from flockstep_platform.models import Project
from tests.crowd.cast import fruit, rows_of, truthful


def in_threads(work, arguments):
    def run(argument):
        try:
            return work(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))


@pytest.mark.django_db(transaction=True)
def test_people_at_once_share_the_slots_and_each_answer_is_saved_once(start):
    study = start(fruit(40), max_votes=1)
    study.ask()
    people = [study.join() for _ in range(8)]
    task = people[0].task()
    in_threads(lambda person: person.answer(task, answers=truthful(task)), [people[0]] * 4)
    done = in_threads(lambda person: len(person.label()), people)
    assert sum(done) + 1 == study.record.spent == Label.objects.given().count() == 40
    assert set(Slot.objects.values_list("votes", flat=True)) == {1}


@pytest.mark.django_db(transaction=True)
def test_people_who_start_together_get_different_pairs(start):
    study = start(fruit(100))
    desks = in_threads(lambda person: person.desk(), [study.join() for _ in range(8)])
    shown = [row for desk in desks for task in desk["tasks"] for row in rows_of(task)]
    assert len(set(shown)) == len(shown) == 48


@pytest.mark.django_db(transaction=True)
def test_a_label_given_during_an_import_is_saved(start, make_project):
    study = start()
    study.ask()
    person = study.join()
    importing, labelling = lambda: make_project(fruit(20_000), target="kind"), person.label
    in_threads(lambda work: work(), [importing, labelling])
    assert (Project.objects.count(), Label.objects.given().count()) == (2, 60)


def test_an_answer_and_the_next_task_cost_the_same_however_many_labels_there_are(start):
    if connection.vendor != "sqlite":
        pytest.skip("counts the steps of SQLite's virtual machine")

    def cost(items):
        study = start(fruit(items), max_items=items)
        study.ask()
        study.join()
        record = study.record
        earlier = record.participants.get()
        slots = list(record.slots.all())
        tasks = Task.objects.bulk_create(
            Task(study=record, participant=earlier, kind="label", status="answered") for _ in slots
        )
        Label.objects.bulk_create(
            Label(slot=slot, participant=earlier, task=task, answer="yes")
            for slot, task in zip(slots, tasks, strict=True)
        )
        record.slots.update(tier=Slot.DOUBTFUL, votes=1)
        study.do("patch", "settings/", budget=10**6)
        person = study.join()
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        with CaptureQueriesContext(connection) as queries:
            person.label(most=BATCH)
        connection.connection.set_progress_handler(None, 1)
        return len(queries), len(steps)

    (few_queries, few_steps), (many_queries, many_steps) = cost(50), cost(4000)
    assert many_queries == few_queries
    assert many_steps < 1.2 * few_steps
