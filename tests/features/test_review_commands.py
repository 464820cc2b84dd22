"""The review queue and the jobs, from the command line."""

import csv
import io

import pytest
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep.naming import find_feature
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform.jobs.runner import run_job
from tests.support.tables import AREA, houses


def printed(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def listed(*arguments):
    return list(csv.DictReader(io.StringIO(printed(*arguments))))


def test_a_suspect_is_listed_and_decided(make_project):
    table = houses(200)
    project = make_project(table.assign(**{"=tax": table["price"] / 10}), name="Houses")
    [waiting] = listed("review", "houses")
    assert (waiting["name"], waiting["decisions"]) == ("'=tax", "keep retire")
    assert waiting["message"] == project.features.get(name="=tax").leak_concern
    for feature, decision, reason, said in [
        ("tax", "retire", "A leak", "Did you mean “=tax”"),
        ("=tax", "restore", "A leak", "it is accepted"),
        ("=tax", "retire", " ", "Give a reason"),
    ]:
        with pytest.raises(InputError, match=said):
            printed("decide", "houses", feature, decision, "--reason", reason)
    said = printed("decide", "houses", waiting["id"], "retire", "--reason", "A leak")
    assert (said, listed("review", "houses")) == ("“=tax” is retired.\n", [])
    printed("decide", "houses", "=tax", "restore", "--reason", "Known", "--replaces", "age")
    assert project.features.get(name="age").status == "retired"
    assert project.events.filter(action="restored", reason="Known").exists()


def test_a_name_that_could_mean_two_features_is_refused():
    names = {1: "2", 2: "Area", 3: "Area"}
    for typed, choices in [("2", "id=1 or id=2"), ("Area", "id=2 or id=3")]:
        with pytest.raises(InputError, match=choices):
            find_feature(typed, names)
    assert [find_feature(typed, names) for typed in ("id=2", "3")] == [2, 3]


def test_jobs_are_listed_and_cancelled(project, make_project, contributor):
    job = submit_source(project=project, source=AREA, author=contributor).job
    other = make_project(houses(60))
    assert {row["project"] for row in listed("jobs")} == {"houses", other.slug}
    assert {row["project"] for row in listed("jobs", "houses")} == {"houses"}
    assert printed("cancel", job.pk).startswith(f"Cancelled job {job.pk}")
    assert not run_job(job.pk)
    assert {row["id"]: row["status"] for row in listed("jobs")}[str(job.pk)] == "cancelled"

    done = project.jobs.get(kind="flag-baseline")
    run_job(done.pk)
    for number, said in [(done.pk, "already ended"), (10**30, "There is no job")]:
        with pytest.raises(InputError, match=said):
            printed("cancel", number)
