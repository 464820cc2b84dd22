from collections import Counter
from datetime import timedelta

import pandas as pd
from django.utils import timezone

from flockstep_crowd.methods.votes.pilot import PILOT_ITEMS
from flockstep_crowd.models import Label, Participant, Slot, Task
from flockstep_features.models import Feature
from tests.crowd.cast import ROUND, fruit, ok, picture_zip, refusal, rows_of, truthful


def always(answer):
    return lambda task: [answer] * len(task["items"])


def flipped(task):
    return ["no" if answer == "yes" else "yes" for answer in truthful(task)]


def expire_leases():
    past = timezone.now() - timedelta(seconds=1)
    for model in (Slot, Task):
        model.objects.exclude(leased_until=None).update(leased_until=past)


def test_answers_become_a_column_and_an_accepted_feature(start, run_jobs):
    table = fruit(100)
    study = start(table, max_votes=1)
    study.ask()
    study.join().label()
    run_jobs()
    assert study.column().tolist() == (table["shape"] == "round").tolist()
    feature = Feature.objects.get(name=ROUND)
    assert (feature.status, feature.origin, feature.credit) == ("accepted", "crowd", "Fruit")
    assert feature.story_url.startswith(study.page)


def test_an_item_that_nobody_labelled_is_unknown_and_so_is_cant_tell(start, crowd_jobs):
    study = start()
    study.ask()
    person = study.join()
    labelled = [rows_of(task)[0] for task in person.label(most=5)]
    person.label(always("unsure"), most=2)
    study.do("post", "tally/")
    crowd_jobs()
    assert sorted(study.column().dropna().index) == sorted(labelled)


def test_the_pilot_comes_first_then_every_item_once_then_the_doubtful(start):
    study = start(fruit(30))
    study.ask()
    first = [rows_of(task)[0] for task in study.join().label(most=PILOT_ITEMS)]
    expire_leases()
    for _ in range(2):
        assert [rows_of(task)[0] for task in study.join().label(most=PILOT_ITEMS)] == first
        expire_leases()
    rest = [rows_of(task)[0] for task in study.join().label()]
    assert sorted(first + rest) == list(range(30))
    assert sorted(rows_of(task)[0] for task in study.join().label()) == sorted(rest)
    assert study.join().desk()["state"] == "done"


def test_one_answer_never_settles_an_item_however_reliable_its_giver(start):
    study = start(fruit(24))
    study.ask()
    person = study.join()
    Participant.objects.update(reliability=0.99)
    person.label()
    assert study.get()["progress"]["settled"] == 0


def test_a_tie_is_unresolved_and_is_asked_again_before_other_items(start, crowd_jobs):
    study = start(fruit(26), max_votes=2)
    study.ask()
    study.join().label()
    [tied] = rows_of((second := study.join()).label(flipped, most=1)[0])
    second.label()
    crowd_jobs()
    assert study.column().isna().tolist() == [row == tied for row in range(26)]
    assert study.export("answers").set_index("row")["answer"][tied] == "unresolved"
    study.do("patch", "settings/", max_votes=3)
    crowd_jobs()
    assert rows_of(study.join().task()) == [tied]


def test_when_everyone_agrees_there_is_no_variation_and_dropping_is_proposed(
    start, crowd_jobs, client_of, owner
):
    study = start(fruit(20))
    question = study.ask()
    for _ in range(2):
        study.join().label(always("no"))
    crowd_jobs()
    page = client_of(owner).get(study.page).text
    assert "100% agreement, no variation" in page
    assert "first answers suggest dropping" in page

    person = study.join()
    task = person.task()
    study.do("patch", question, dropped=True)
    assert person.answer(task, answers=["no"])["state"] == "done"
    study.do("patch", question, dropped=False)
    crowd_jobs()
    assert person.desk()["state"] == "working"


def test_one_person_gets_the_last_slot_and_the_other_waits_until_the_lease_ends(start):
    study = start(max_items=1, max_votes=1)
    study.ask()
    first, second = study.join(), study.join()
    task = first.task()
    assert second.desk()["state"] == "wait"
    expire_leases()
    assert rows_of(second.task()) == rows_of(task)
    assert first.answer(task, answers=["yes"])["state"] == "done"  # late, and still saved
    assert Label.objects.counted().count() == 1


def test_undo_takes_a_label_back_and_shows_the_task_again(start):
    study = start()
    study.ask()
    person = study.join()
    [task] = person.label(always("yes"), most=1)
    for _ in range(2):
        desk = ok(person.api.delete(f"/api/work/{task['id']}/"))
    assert (desk["tasks"][0], desk["answered"], study.record.spent) == (task, 0, 0)
    person.answer(task, answers=["no"])
    assert study.export("labels")["answer"].tolist() == ["no"]


def test_whoever_compared_an_item_never_labels_it(start):
    study = start(fruit(30))
    person = study.join()
    compared = {row for task in person.compare() for row in rows_of(task)}
    study.ask()
    assert {rows_of(task)[0] for task in person.label()} == set(range(30)) - compared


def test_gaps_that_would_reveal_the_target_hold_the_answers_back(start, crowd_jobs):
    table = fruit(60, apples=0.1)
    study = start(table, max_votes=1, machine_votes=False)
    person = study.join()
    person.compare()  # which shows them all six apples
    question = study.ask()
    person.label()
    crowd_jobs()
    assert study.get(question)["question"]["summary"]["held_back"] > 20
    if study.project.columns.filter(name=ROUND).exists():
        assert study.column().isna().sum() > 30

    study.join().label()
    crowd_jobs()
    assert study.column().notna().all()


def test_which_items_are_labelled_owes_nothing_to_a_rounds_focus_or_the_files_order(start):
    study = start(fruit(200).sort_values("kind").reset_index(drop=True), max_items=60)
    study.ask()
    study.do("post", "rounds/", rows=list(range(20)))
    study.ask("Is it heavy?")
    before, after = (
        list(question.slots.order_by("order").values_list("row", flat=True))
        for question in study.record.questions.all()
    )
    assert before == after
    assert 12 < sum(row < 100 for row in before) < 48


def test_an_item_that_three_people_skip_is_given_up(start):
    study = start(max_items=1)
    study.ask()
    skipped = [len(study.join().work(lambda _: {"skip": True})) for _ in range(4)]
    assert skipped == [1, 1, 1, 0]


def test_people_stay_with_one_question_for_a_run(start):
    study = start(fruit(40))
    study.ask()
    study.ask("Is it heavy?")
    prompts = pd.Series([task["prompt"] for task in study.join().label(most=40)])
    assert (prompts != prompts.shift()).sum() == 2


def test_gold_items_reach_everyone_unmarked_and_measure_them(start, crowd_jobs):
    table = fruit(30)
    study = start(table)
    question = study.ask()
    right = "yes" if table["shape"][7] == "round" else "no"
    study.do("put", question + "gold/7/", answer=right)
    for answers in (truthful, flipped):
        gold, plain = study.join().label(answers, most=2)
        assert rows_of(gold) == [7]
        assert {**gold, "id": 0, "items": 0} == {**plain, "id": 0, "items": 0}
    study.do("post", "tally/")
    crowd_jobs()
    assert [(p["gold_right"], p["gold_seen"]) for p in study.get("people/")] == [(1, 1), (0, 1)]
    assert study.export("answers").set_index("row").loc[7, "source"] == "gold"


def test_careless_people_are_flagged_and_excluding_them_can_be_undone(start, crowd_jobs):
    study = start(fruit(40))
    study.ask()
    study.join().label(always("yes"), seconds=0.2)
    crowd_jobs()
    assert study.column().all()
    study.do("put", "people/1/", excluded=True)
    crowd_jobs()
    assert study.column().isna().all()
    study.do("put", "people/1/", excluded=False)
    crowd_jobs()
    assert study.column().notna().all()

    for _ in range(2):
        study.join().label()
    crowd_jobs()
    careless, *careful = study.get("people/")
    assert {flag["kind"] for flag in careless["flags"]} == {"speeder", "one-button"}
    assert all(not p["flags"] and p["reliability"] > careless["reliability"] for p in careful)
    assert study.column().tolist() == (fruit(40)["shape"] == "round").tolist()


def test_rewording_makes_a_new_version_and_keeps_the_old_answers_apart(start):
    study = start()
    question = study.ask()
    person = study.join()
    person.label(most=2)
    new = study.do("post", question + "versions/", text="Is it shaped like a ball?")
    assert new["version"] == 2
    person.label(most=3)
    labels = study.export("labels")
    assert Counter(labels["version"]) == {1: 2, 2: 3}
    assert "newest version" in refusal(study.send("patch", question, dropped=False))


def test_a_question_that_restates_the_target_or_repeats_another_is_warned_of(start):
    study = start()
    assert study.get(study.ask())["warnings"] == []
    assert "restate" in study.get(study.ask("Is it an apple?"))["warnings"][0]
    assert "repeat" in study.get(study.ask("Is this round?"))["warnings"][0]
    twice = [{"text": "Is it heavy?"}, {"text": "is it round"}]
    assert "already" in refusal(study.send("post", "questions/", questions=twice))
    assert len(study.get("questions/")) == 3


def test_pictures_come_six_at_a_time_in_a_grid(start, make_project, tmp_path):
    study = start(project=make_project(picture_zip(tmp_path, 14), target="animal"), grid=True)
    study.ask()
    person = study.join()
    assert "6 answer" in refusal(person.put(person.task(), answers=["yes"]))
    assert [len(task["items"]) for task in person.label(always("no"))] == [6, 6, 2]
    assert study.record.spent == 14
