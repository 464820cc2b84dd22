"""Many people at once, and many labels."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from flockstep_crowd.labelling.choosing import BATCH
from flockstep_crowd.models import Label, Slot, Task
from flockstep_crowd.participants import handout
from flockstep_crowd.people.moderation import erase
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Project
from flockstep_platform.projects.settings import delete_project
from tests.crowd.cast import fruit, picture_zip, rows_of, truthful
from tests.support.caller import eventually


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


@pytest.mark.django_db(transaction=True)
def test_answers_go_on_while_a_job_holds_the_project(start):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time")
    study = start()
    study.ask()
    person = study.join()
    with ThreadPoolExecutor(1) as pool, writing(study.project.pk):
        labelling = pool.submit(in_threads, lambda most: person.label(most=most), [2 * BATCH])
        assert len(labelling.result(timeout=20)[0]) == 2 * BATCH


@pytest.mark.django_db(transaction=True)
def test_people_at_once_never_pass_the_budget(start):
    study = start(budget=45)
    study.ask()
    people = [study.join() for _ in range(6)]
    in_threads(lambda person: person.label(), people)
    people[0].label()
    assert study.record.spent == Label.objects.given().count() == 45


@pytest.mark.django_db(transaction=True)
def test_grids_of_the_same_items_tallies_and_the_owner_never_deadlock(
    start, make_project, tmp_path, crowd_jobs, monkeypatch
):
    monkeypatch.setattr(handout, "LEASE", timedelta(0))  # so everyone is given the same items
    project = make_project(picture_zip(tmp_path, 30), target="label", baseline=())
    study = start(project=project, grid=True, max_votes=15)
    questions = [study.ask(f"Is it of kind {number}?") for number in range(3)]

    def label(seed):
        chance = random.Random(seed)
        study.join().label(lambda task: [chance.choice(["yes", "no"]) for _ in task["items"]])

    def interfere(_):
        for question in questions:
            for dropped in (True, False):
                study.do("patch", question, dropped=dropped)
                crowd_jobs()

    in_threads(lambda seed: label(seed) if seed else interfere(seed), range(6))
    given = Counter(Label.objects.given().values_list("slot", flat=True))
    assert study.record.spent == given.total() > 90
    assert Counter(dict(Slot.objects.values_list("pk", "votes"))) == given


@pytest.mark.django_db(transaction=True)
def test_a_project_is_deleted_whole_while_people_answer(start):
    study = start(fruit(300))
    study.ask()
    people = [study.join() for _ in range(4)]

    def work(person):
        if person is None:
            eventually(lambda: study.record.spent > 10)
            return delete_project(project=study.project)
        response = person.api.post("/api/work/")
        while response.status_code == 200 and (tasks := response.json()["tasks"]):
            response = person.put(tasks[0], answers=["yes"])
        return response.status_code

    assert set(in_threads(work, [None, *people])) <= {None, 200, 401, 404}
    assert not Task.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_someone_erased_in_mid_request_is_told_to_join_again(start, monkeypatch):
    study = start()
    study.ask()
    person, in_hand = study.join(), handout._in_hand

    def erased_first(participant):
        monkeypatch.setattr(handout, "_in_hand", in_hand)
        erase(participant=study.record.participants.get())
        return in_hand(participant)

    monkeypatch.setattr(handout, "_in_hand", erased_first)
    assert person.api.post("/api/work/").status_code == 401
