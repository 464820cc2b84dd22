"""What a researcher with a few phones relies on."""

from datetime import timedelta

import pytest
from django.utils import timezone

from flockstep_crowd.models import Participant, Question, Slot
from tests.crowd.cast import fruit

IDEAS = ["red", "round", "heavy", "spotted", "shiny", "soft", "wet", "ripe", "striped"]


def test_nobody_is_sent_away_before_the_stand_in_has_learned_their_labels(
    start, crowd_jobs, client_of, owner
):
    study = start(fruit(120))
    path = study.ask()
    people, waited = [study.join() for _ in range(3)], False
    for _ in range(50):
        for person in people:
            person.label(most=12)
        states = {person.desk()["state"] for person in people}
        if states == {"done"}:
            break
        waited |= states == {"wait"}
        crowd_jobs()
    assert states == {"done"} and waited and Question.objects.get().record["votes"]
    assert not study.project.jobs.filter(kind="tally", status="queued").exists()

    page = client_of(owner).get(f"{study.page}{path}?answer=model").context["page"]
    modelled = study.export("answers").query("source == 'model-labelled'")
    assert sorted(slot.row for slot in page.paginator.object_list) == sorted(modelled["row"])
    assert client_of(owner).get(study.page).context["model_labelled"] == len(modelled) > 0


def test_the_board_ticks_only_as_many_questions_as_the_crowd_can_answer(start, client_of, owner):
    study = start(fruit(200))
    for idea in IDEAS:
        study.do("post", "rounds/1/clusters/", text=f"is {idea}")

    def ticked():
        cards = client_of(owner).get(f"{study.page}board/").context["cards"]
        return sum(card.ticked for card in cards)

    assert ticked() == 8  # nobody has joined, so the crowd's size is unknown
    study.join()
    assert ticked() == 3
    study.join(), study.join()
    assert ticked() == 6  # 3 people, 400 answers each, 200 items
    study.do("patch", "settings/", id_parameter="PID")
    assert ticked() == 8
    study.do("patch", "settings/", budget=1000)
    assert ticked() == 5
    study.do("patch", "settings/", machine_votes=False, budget=2100)
    assert ticked() == 4


def test_the_dashboard_says_from_where_its_link_opens(start, client_of, owner, settings):
    study = start()
    for address, advice in [
        ("http://localhost:8000", ["only on this computer"]),
        ("http://[::1]:8000", ["only on this computer"]),
        ("http://192.168.1.23:8000", ["same network"]),
        ("https://flockstep.example.org", []),
    ]:
        settings.PUBLIC_URL = address
        page = client_of(owner).get(study.page).text
        assert [
            text for text in ("only on this computer", "same network") if text in page
        ] == advice
        assert f">{address.split('//')[1]}/s/{study.key}/</code>" in page


@pytest.mark.parametrize("who", ["owner", "contributor"])
def test_a_report_reaches_an_owners_open_dashboard(start, client_of, request, who):
    study = start()
    person = study.join()
    person.answer(person.task(), report=0, text="It is upsetting")
    polled = client_of(request.getfixturevalue(who)).get(f"{study.page}live/").text
    assert ("It is upsetting" in polled) == (who == "owner")


@pytest.mark.parametrize("worker", ["running", "stopped"])
def test_someone_who_has_finished_does_not_wait_for_the_others(start, crowd_jobs, worker):
    study = start(max_items=4, completion_code="THANKS")
    study.ask()
    Question.objects.update(record={"votes": True})
    quick = study.join()
    assert len(quick.label()) == 4
    if worker == "running":
        crowd_jobs()
    else:
        Participant.objects.update(answered_at=timezone.now() - timedelta(minutes=2))
    Question.objects.update(record={"votes": True})
    slow = study.join()
    slow.label(most=1)
    assert (quick.desk()["state"], slow.desk()["state"]) == ("done", "working")


def test_someone_who_finishes_among_others_has_their_labels_counted(start, crowd_jobs):
    study = start(max_items=4)
    study.ask()
    crowd_jobs()
    Question.objects.update(record=Question.objects.get().record | {"votes": True})
    quick, slow = study.join(), study.join()
    slow.desk()
    Slot.objects.update(leased_until=None)  # so that both can have the same items
    assert len(quick.label()) == 4 and quick.desk()["state"] == "wait"
    assert study.project.jobs.filter(kind="tally", status="queued").exists()
