"""A column that gives the target away is never shown, whether or not it is a feature."""

import numpy as np
import pytest

from flockstep_crowd.models import ColumnCheck, Study
from flockstep_crowd.studies import columns
from flockstep_features.review.decisions import Decision, decide
from flockstep_platform.models import Column
from tests.crowd.cast import SHOWN, cells, fruit, refusal
from tests.features.data_versions.shop import append


def with_copy(target="kind"):
    table = fruit(100)
    if target == "kind":
        return table.assign(copy=table["kind"].str.upper() + " tree")
    price = np.random.default_rng(1).normal(3000, 500, 100).round()
    return table.drop(columns="kind").assign(price=price, copy=price / 1000)


def seen(study):
    return list(cells(study.join().task()["items"][0]))


@pytest.mark.parametrize("target", ["kind", "price"])
def test_a_copy_of_the_target_is_neither_ticked_nor_offered_nor_shown(
    start, make_project, client_of, owner, target
):
    project = make_project(with_copy(target), target=target, baseline=())
    form = client_of(owner).get(f"/p/{project.slug}/crowd/new/").text
    assert 'value="weight"' in form and 'value="copy"' not in form
    study = start(project=project)
    assert seen(study) == SHOWN
    assert "can't be shown" in refusal(study.send("patch", "settings/", columns=["copy"]))


def test_a_stored_study_stops_showing_one_and_its_owner_is_told(start, client_of, owner):
    study = start(with_copy())
    Study.objects.update(columns=["tag", "copy"])
    ColumnCheck.objects.all().delete()
    assert seen(study) == ["tag"]
    assert study.get()["progress"]["withheld"] == ["copy"]
    assert "no longer see “copy”" in client_of(owner).get(study.page).text


def test_a_study_with_nothing_left_to_show_waits_for_other_columns(start):
    study = start(with_copy())
    study.ask()
    Study.objects.update(columns=["copy"])
    person = study.join()
    assert person.desk()["state"] == "wait"
    assert "nothing to look at" in study.get()["next_step"]
    study.do("patch", "settings/", columns=SHOWN)
    assert list(cells(person.task()["items"][0])) == SHOWN


def test_a_column_that_becomes_available_is_checked_before_it_is_offered(start, make_project):
    study = start(project=make_project(with_copy(), target="kind", baseline=(), exclude=("copy",)))
    Column.objects.filter(name="copy").update(use="input")
    assert "can't be shown" in refusal(study.send("patch", "settings/", columns=["copy"]))


def test_new_rows_are_checked_by_their_job_and_never_while_people_answer(
    start, tmp_path, monkeypatch
):
    table = fruit(600)
    table["copy"] = np.where(table.index < 20, np.resize(["a", "b"], 600), table["kind"] + "s")
    study = start(table[:20], columns=[*SHOWN, "copy"])
    assert "copy" in seen(study)
    assert append(study.project, table[20:], tmp_path) == ""
    monkeypatch.delattr(columns, "leaky_columns")
    assert seen(study) == SHOWN


def test_a_reviewer_can_vouch_for_a_suspected_column(start, make_project, run_jobs, reviewer):
    project = make_project(with_copy(), target="kind")
    run_jobs()
    study = start(project=project)
    assert seen(study) == SHOWN
    feature = project.features.get(name="copy")
    decide(feature=feature, decision=Decision.KEEP, reason="Known in time", reviewer=reviewer)
    study.do("patch", "settings/", columns=["copy"])
    assert seen(study) == ["copy"]
