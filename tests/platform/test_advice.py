"""Each interface names its own option or field, and reads large uploads outside the request."""

import gzip
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from flockstep.tables import limits
from flockstep_features.data_versions.api import NewRelatedTableSerializer
from flockstep_features.data_versions.forms import HOLDS, LinkForm
from flockstep_platform.advice import CONTROLS, for_api, for_pages
from flockstep_platform.api.serializers import NewProjectSerializer
from flockstep_platform.models import Job, Project
from flockstep_platform.projects.creation_forms import USES, ReadingForm, SetupForm
from tests.support.tables import houses

AMBIGUOUS = houses(40).assign(day=["01/02/2024", "03/04/2024"] * 20).to_csv(index=False).encode()
OPTION = re.compile(r" --[a-z]")


def sent(content=AMBIGUOUS):
    return SimpleUploadedFile("t.csv", content)


@pytest.mark.parametrize(
    ("message", "page", "api"),
    [
        ("Use --task numeric.", "Use “The target holds: Numbers”.", "Use `task=numeric`."),
        (
            "With --decimal . or --decimal ,",
            "With “Decimal separator: Point” or “Decimal separator: Comma”",
            "With `decimal=.` or `decimal=,`",
        ),
        ("Use --event-time. Go", "Use “Time of an event”. Go", "Use `event_time`. Go"),
        ("“a --time”: use --time.", "“a --time”: use the role “Time”.", "“a --time”: use `time`."),
    ],
)
def test_options_are_reworded_and_users_text_is_not(message, page, api):
    assert (for_pages(message), for_api(message)) == (page, api)


def test_the_names_are_those_of_real_fields():
    fields = ReadingForm.base_fields | SetupForm.base_fields | LinkForm.base_fields
    in_api = {*NewProjectSerializer().fields, *NewRelatedTableSerializer().fields}
    for option, control in CONTROLS.items():
        name = option.replace("-", "_")
        assert name in in_api
        if name not in fields:
            assert dict(USES + HOLDS)[name].startswith(control.label)
            continue
        assert control.label == (fields[name].label or name.replace("_", " ").capitalize())
        for value, label in control.values.items():
            assert dict(fields[name].choices)[value].startswith(label)


def test_the_api_names_its_fields(owner, api_of, client_of, run_jobs):
    api, asked = api_of(owner), {"name": "P", "target": "price"}
    job = api.post("/api/projects/", asked | {"file": sent()}, format="multipart").json()
    run_jobs(may_fail=True)
    assert "`date_order=day-first`" in api.get(f"/api/jobs/{job['id']}/").json()["message"]

    grades = houses(60).assign(price=[1, 2, 3] * 20).to_csv(index=False).encode()
    api.post("/api/projects/", asked | {"file": sent(grades)}, format="multipart")
    run_jobs(may_fail=True)
    assert "`task=numeric`" in api.get("/api/projects/p/").json()["notes"][0]
    for page in ("/p/p/", "/p/p/data/versions/"):
        assert "“The target holds: Numbers”" in client_of(owner).get(page).text
    unlinked = {"name": "e", "file": sent()}
    refusal = api.post("/api/projects/p/related-tables/", unlinked, format="multipart").json()
    assert "joins the tables: `key`" in refusal["detail"]


def test_pages_name_their_fields(make_project, owner, client_of, run_jobs):
    project, client = make_project(houses(40, 1).assign(day="2024-01-01")), client_of(owner)
    address = client.post(f"/p/{project.slug}/data/versions/", {"file": sent()}).url
    client.post(address)
    run_jobs(may_fail=True)
    for page in (address, f"/p/{project.slug}/data/versions/", f"/p/{project.slug}/jobs/"):
        text = client.get(page).text
        assert "“Date order: Day first”" in text and not OPTION.search(text)


@pytest.fixture
def large(monkeypatch):
    """An upload that is small until it is unpacked."""
    monkeypatch.setattr(limits, "MAX_REQUEST_BYTES", 1_500)
    assert len(gzip.compress(AMBIGUOUS)) < 1_500 < len(AMBIGUOUS)
    return sent(gzip.compress(AMBIGUOUS))


def test_a_large_upload_is_read_by_a_job(owner, client_of, run_jobs, large):
    client = client_of(owner)
    address = client.post("/new/", {"file": large}).url
    for query, expected in (("", "“Date order: Day first”"), ("?date_order=day-first", "40 rows")):
        assert all("Reading t.csv" in client.get(address + query).text for _ in range(2))
        run_jobs()
        assert expected in client.get(address + query).text
    assert Job.objects.count() == 2
    client.post(
        address + query, {"name": "P", "target": 6, "baseline": "all", "kind_2": "category"}
    )
    run_jobs()
    assert Project.objects.get().columns.get(name="age").kind == "category"


def test_large_new_rows_are_read_by_their_job_alone(
    make_project, owner, client_of, run_jobs, large
):
    project, client = make_project(houses(40, 1).assign(day="2024-01-01")), client_of(owner)
    address = client.post(f"/p/{project.slug}/data/versions/", {"file": large}).url
    assert "The file is large" in client.get(address).text
    client.post(address + "?date_order=day-first")
    run_jobs()
    assert Project.objects.get().n_rows == 80
