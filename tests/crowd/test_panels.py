"""People whom a panel sends again, for another of its studies."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from flockstep_crowd.models import Participant, Visit
from tests.crowd.cast import fruit, refusal, rows_of


def entry(panel_study, session="first"):
    return {"PROLIFIC_PID": "ann", "STUDY_ID": panel_study, "SESSION_ID": session}


@pytest.fixture
def study(start):
    """Ann has compared two pairs and finished. Now there is a question, and another code."""
    codes = {"completion_code": "ONE", "no_work_code": "FULL"}
    study = start(fruit(12), id_parameter="PROLIFIC_PID", quota=2, **codes)
    study.compared = study.join(parameters=entry("s1")).compare()
    study.ask()
    study.do("patch", "settings/", completion_code="TWO", quota=8)
    return study


@pytest.mark.parametrize("link", [entry("s1"), entry("s1", "again"), {"PROLIFIC_PID": "ann"}])
def test_the_old_link_gives_only_the_code_that_was_earned(study, link):
    assert study.join(parameters=link).desk()["completion"]["code"] == "ONE"
    assert not Visit.objects.exists()


def test_a_finisher_earns_the_second_code_on_items_that_they_did_not_compare(study):
    ann = study.join(parameters=entry("s2", "second"))
    desk = ann.desk()
    assert (desk["state"], desk["answered"], desk["completion"]) == ("working", 0, None)
    labelled = ann.label(most=3)
    for panel_study in ("s2", "s1"):
        assert study.join(parameters=entry(panel_study)).desk()["answered"] == 3
    labelled += ann.label()
    assert ann.desk()["completion"]["code"] == "TWO"
    assert sorted(row for task in study.compared + labelled for row in rows_of(task)) == [
        *range(12)
    ]

    [person] = study.get("people/")
    assert (person["answers"], [v["answers"] for v in person["earlier_visits"]]) == (10, [2])
    study.do("delete", "people/1/")
    assert not Visit.objects.exists()


def test_the_export_has_a_line_for_each_visit(study):
    study.join(parameters=entry("s2", "second")).label(most=3)
    lines = study.export("people")[["panel_id", "STUDY_ID", "SESSION_ID", "outcome", "answers"]]
    assert lines.to_numpy().tolist() == [
        ["ann", "s1", "first", "completed", 2],
        ["ann", "s2", "second", "", 3],
    ]


def test_earlier_work_earns_nothing_on_a_visit_that_finds_none(study):
    study.do("put", "status/", status="finished")
    assert study.join(parameters=entry("s2")).desk()["completion"]["code"] == "FULL"


def test_a_label_of_an_earlier_visit_cannot_be_undone_and_given_again(study):
    [task] = study.join(parameters=entry("s2")).label(most=1)
    ann = study.join(parameters=entry("s3"))
    assert "taken back" in refusal(ann.api.delete(f"/api/work/{task['id']}/"))


def test_the_migration_gives_stored_finishers_their_code(study):
    Participant.objects.update(codes={})
    import_module("flockstep_crowd.migrations.0003_codes_of_finishers").keep_codes(
        apps, SimpleNamespace(connection=connection)
    )
    study.do("patch", "settings/", completion_code="THREE")
    assert study.join(parameters=entry("s1")).desk()["completion"]["code"] == "TWO"
