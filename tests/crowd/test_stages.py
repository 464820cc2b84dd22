"""Moving a study between its stages and rounds."""

import pytest

from flockstep_crowd.models import Question
from tests.crowd.cast import ROUND, fruit, refusal, rows_of


def test_a_question_of_your_own_waits_until_people_have_compared(
    start, client_of, owner, crowd_jobs
):
    study = start(fruit(30), pairs_each=2)
    person = study.join()
    person.desk()
    client_of(owner).post(study.page + "questions/", {"text": ROUND})
    assert study.record.stage == "compare"
    tasks = person.work(lambda task: {"choice": 0, "text": "round", "answers": ["yes"]})
    assert [task["kind"] for task in tasks] == ["compare"] * 2 + ["label"] * 26
    assert len({row for task in tasks for row in rows_of(task)}) == 30
    assert study.join().task()["kind"] == "compare"


def test_features_appear_when_the_labels_run_out_while_comparing_is_open(start, crowd_jobs):
    study = start(fruit(20), pairs_each=1)
    study.do("post", "questions/", questions=[{"text": ROUND}], start_labelling=False)
    for _ in range(2):
        study.join().work(lambda task: {"choice": 0, "text": "round", "answers": ["yes"]})
    assert study.record.untallied == 0
    crowd_jobs()
    assert study.column().notna().all()


def test_the_owner_can_go_back_to_comparing_and_nobody_loses_a_turn(start, client_of, owner):
    study, client = start(pairs_each=4), client_of(owner)
    assert "nothing to label" in refusal(study.send("put", "stage/", stage="label"))
    person = study.join()
    person.compare("round")
    study.ask()
    assert person.task()["kind"] == "label"
    assert "Go back to comparing" in client.get(study.page).text
    client.post(study.page + "stage/", {"stage": "compare"})
    person.work(lambda task: {"choice": 0, "text": "long", "answers": ["no"]}, most=12)
    assert (study.get()["progress"]["reasons"], len(study.get("rounds/"))) == (4, 1)
    assert study.do("put", "stage/", stage="label")["stage"] == "label"
    assert study.join().task()["kind"] == "label"


@pytest.mark.parametrize("wanted", [{}, {"rows": [4, 3, 2, 1], "focus": "Odd ones"}])
def test_asking_twice_starts_one_round(start, wanted):
    study = start()
    assert [study.do("post", "rounds/", **wanted)["number"] for _ in range(2)] == [2, 2]
    study.join().compare("round")
    assert study.do("post", "rounds/", **wanted)["number"] == 3
    assert study.do("post", "rounds/", rows=[5, 6, 7])["number"] == 4


def test_a_finished_study_takes_no_new_work_until_it_is_reopened(start, client_of, owner):
    study = start()
    study.do("post", "rounds/1/clusters/", text="has a leaf")
    asked, dropped = study.ask(), study.ask("Is it long?")
    study.do("patch", dropped, dropped=True)
    study.do("put", "status/", status="finished")
    actions = [
        ("post", asked + "versions/", {"text": "Is it a ball?"}),
        ("patch", dropped, {"dropped": False}),
        ("post", "questions/", {"questions": [{"text": "Is it red?"}]}),
        ("post", "rounds/1/naming/", {}),
        ("put", "stage/", {"stage": "compare"}),
    ]
    for method, path, body in actions:
        assert "Reopen it" in refusal(study.send(method, path, **body))
    assert [question.status for question in Question.objects.all()] == ["asked", "dropped"]
    assert "Ask the new version" not in client_of(owner).get(study.page + asked).text
    study.do("put", "status/", status="open")
    for method, path, body in actions:
        study.do(method, path, **body)
