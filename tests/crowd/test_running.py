"""Pausing, previews, budgets, panels and erasure."""

import pytest

from flockstep_crowd.models import Label, Participant, Reason, Slot, Task
from tests.crowd.cast import Person, fruit, ok, refusal

PROLIFIC = {
    "id_parameter": "PROLIFIC_PID",
    "completion_code": "C0DE",
    "completion_url": "https://app.prolific.com/submissions/complete?cc={code}",
    "no_work_code": "FULL",
}


def entry(panel_id):
    return {"PROLIFIC_PID": panel_id, "STUDY_ID": "s1", "SESSION_ID": f"of-{panel_id}"}


def test_consent_is_needed_and_nothing_is_saved_without_it(start, client):
    study = start(consent="Your words will be kept.")
    assert "Your words will be kept." in client.get(f"/s/{study.key}/").text
    assert "must agree" in refusal(study.knock())
    assert client.post(f"/s/{study.key}/").status_code == 400
    assert not Participant.objects.exists()
    for _ in range(2):
        assert client.post(f"/s/{study.key}/", {"consent": "on"}).status_code == 302
    assert Participant.objects.count() == 1


def test_a_classroom_behind_one_address_all_get_in(start):
    study = start(fruit(200))
    assert all(study.join().desk()["state"] == "working" for _ in range(15))


def test_a_pause_keeps_the_answer_under_way_and_the_tasks(start):
    study = start()
    person = study.join()
    first, second, _ = person.desk()["tasks"]
    study.do("put", "status/", status="paused")
    desk = person.answer(first, choice=0, text="round")
    assert (desk["state"], desk["tasks"], desk["answered"]) == ("paused", [], 1)
    study.do("put", "status/", status="open")
    assert person.task() == second


def test_a_reason_under_way_when_the_stage_changes_is_saved(start):
    study = start()
    person = study.join()
    task = person.task()
    study.ask()
    assert person.task()["kind"] == "label"
    person.answer(task, choice=0, text="a late thought")
    assert Reason.objects.get().text == "a late thought"


def test_a_preview_counts_for_nothing_and_holds_nothing_up(start, crowd_jobs):
    study = start(budget=5, max_items=30)
    previewer = Person(study.do("post", "preview/")["token"])
    assert len(previewer.compare()) == 6
    study.ask()
    assert len(previewer.label(most=8)) == 8
    study.do("post", "tally/")
    crowd_jobs()
    assert study.get()["progress"]["covered"] == study.record.spent == 0
    assert study.get("people/") == study.board()["unsorted"] == []
    assert study.export("labels").empty
    assert not Slot.objects.exclude(leased_until=None).exists()


def test_the_budget_counts_tasks_in_hand_and_is_never_overspent(start):
    study = start(budget=8)
    study.ask()
    people = [study.join() for _ in range(3)]
    assert [len(person.desk()["tasks"]) for person in people] == [3, 2, 0]
    assert people[2].desk()["state"] == "wait"
    assert sum(len(person.label()) for person in people) == 8
    assert {person.desk()["state"] for person in people} == {"done"}
    assert "budget is spent" in study.get()["next_step"]
    study.do("patch", "settings/", budget=9)
    assert len(people[2].label()) == 1


def test_the_dashboard_estimates_the_work_and_the_time_left(start):
    study = start(fruit(40))
    study.ask()
    assert study.get()["progress"]["minutes_left"] is None
    study.join().label(most=12)
    progress = study.get()["progress"]
    assert (progress["items"], progress["covered"], progress["active"]) == (40, 12, 1)
    assert 68 <= progress["labels_left"] <= 120
    assert progress["minutes_left"] >= 1


def test_a_panel_gets_its_codes_and_the_export_says_who_finished(start):
    study = start(**PROLIFIC, quota=2, budget=3)
    finisher, leaver = (study.join(parameters=entry(name)) for name in ("ann", "bob"))
    assert finisher.desk()["completion"] is None
    assert len(finisher.compare()) == 2
    assert finisher.desk()["completion"] == {
        "code": "C0DE",
        "url": "https://app.prolific.com/submissions/complete?cc=C0DE",
    }
    leaver.compare("round")
    study.do("put", "people/1/", excluded=True)
    assert study.join(parameters=entry("ann")).desk()["completion"]["code"] == "C0DE"
    assert study.join(parameters=entry("cy")).desk()["completion"]["url"].endswith("cc=FULL")
    study.join(parameters=entry("dee"))

    people = study.export("people").set_index("panel_id")
    assert people["outcome"].tolist() == ["completed", "completed", "no work", ""]
    assert people["SESSION_ID"]["ann"] == "of-ann"


def test_a_paid_person_may_finish_instead_of_waiting_but_not_instead_of_working(start):
    study = start(**PROLIFIC, pairs_each=1)
    person = study.join(parameters=entry("ann"))
    assert "more work" in refusal(person.api.post("/api/work/leave/"))
    person.compare()
    assert person.desk()["may_leave"]
    assert ok(person.api.post("/api/work/leave/"))["completion"]["code"] == "C0DE"


def test_someone_who_found_no_work_is_never_given_the_completion_code(start):
    url = "https://app.prolific.com/submissions/complete?cc=C0DE"
    study = start(completion_code="C0DE", completion_url=url)
    study.do("put", "status/", status="finished")
    assert "C0DE" not in str(study.join().desk())


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("PROLIFIC_PID={{%PROLIFIC_PID%}}", "placeholder"),
        ("PROLIFIC_PID=%7B%7B%25PROLIFIC_PID%25%7D%7D", "placeholder"),
        ("PROLIFIC_PID=", "has no PROLIFIC_PID"),
        ("", "has no PROLIFIC_PID"),
    ],
)
def test_an_entry_link_without_a_real_id_is_refused_with_the_cause(start, client, query, cause):
    study = start(**PROLIFIC)
    for send in (client.get, client.post):
        response = send(f"/s/{study.key}/?{query}")
        assert response.status_code == 400
        assert cause in response.text
    assert not Participant.objects.exists()


def test_another_id_on_the_same_computer_is_another_person(start, client):
    study = start(**PROLIFIC)
    for name in ("ann", "bob", "ann"):
        client.post(f"/s/{study.key}/?PROLIFIC_PID={name}")
    assert [person["panel_id"] for person in study.get("people/")] == ["ann", "bob"]


@pytest.mark.parametrize("url", ["javascript:alert(1)", "prolific.com", "https://a.org/?c={code}"])
def test_a_return_address_must_be_a_complete_web_address(start, url):
    assert url in refusal(start().send("patch", "settings/", completion_url=url))


def test_pasting_is_noted_and_the_reason_still_counts(start):
    study = start()
    person = study.join()
    person.answer(person.task(), choice=0, text="a long stalk", pasted=True)
    assert study.get("people/")[0]["reasons_pasted"] == len(study.board()["unsorted"]) == 1


def test_erasing_a_person_leaves_nothing_of_theirs(start, crowd_jobs):
    study = start(fruit(30), **PROLIFIC)
    person = study.join(parameters=entry("ann"))
    person.compare("round")
    study.ask()
    person.label()
    crowd_jobs()
    assert study.column().notna().any()
    study.do("delete", "people/1/")
    crowd_jobs()
    assert not any(model.objects.exists() for model in (Participant, Task, Reason, Label))
    assert study.column().isna().all()
    assert person.api.post("/api/work/").status_code == 401
    assert "stays as their record" in refusal(study.send("delete", ""))


def test_the_dashboard_says_when_the_rest_needs_new_people(start):
    study = start()
    study.ask()
    person = study.join()
    person.label(most=10)
    assert study.get()["next_step"].startswith("People are answering")
    person.label()
    assert "may need new people" in study.get()["next_step"]
