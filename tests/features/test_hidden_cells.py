"""Cells of the holdout and of excluded columns reach no contributor by way of messages."""

import pytest

from flockstep_features.review.decisions import set_availability
from tests.features.data_versions.shop import append
from tests.support.tables import houses


def seen_by(user, project, client_of, api_of):
    pages = ["", "data/", "data/versions/", "jobs/", "features/log/", "features/", "features/new/"]
    addresses = [f"/p/{project.slug}/{page}" for page in pages]
    addresses += [f"/p/{project.slug}/data/{column.pk}/" for column in project.columns.all()]
    addresses += [feature.get_absolute_url() for feature in project.features.all()]
    responses = list(map(client_of(user).get, addresses))
    addresses = [
        f"/api/projects/{project.slug}/{p}" for p in ("", "columns/", "versions/", "jobs/")
    ]
    addresses += ["/api/projects/", *(f"/api/jobs/{job.pk}/" for job in project.jobs.all())]
    api = api_of(user)
    responses += [api.get(address) for address in addresses]
    assert {response.status_code for response in responses} == {200}
    return {response.request["PATH_INFO"]: response.text for response in responses}


@pytest.fixture
def showing(client_of, api_of):
    """The addresses at which this user is shown this text."""
    return lambda text, user, project: {
        address
        for address, page in seen_by(user, project, client_of, api_of).items()
        if text in page
    }


def test_only_owners_read_the_imports_notes(make_project, showing, owner, contributor, reviewer):
    project = make_project(houses(60).assign(pay=[*range(59), "SECRET"]), exclude=("pay",))
    assert showing("SECRET", contributor, project) == showing("SECRET", reviewer, project) == set()
    for address in (project.get_absolute_url(), f"/api/projects/{project.slug}/"):
        assert address in showing("SECRET", owner, project)


def test_only_owners_read_why_rows_were_refused(
    make_project, showing, owner, contributor, tmp_path
):
    project = make_project(houses(60))
    assert "SECRET" in append(project, houses(5, 1).assign(age="SECRET"), tmp_path)
    assert showing("SECRET", contributor, project) == set()
    for address in (f"/p/{project.slug}/jobs/", f"/api/projects/{project.slug}/jobs/"):
        assert address in showing("SECRET", owner, project)


@pytest.mark.parametrize("from_the_start", [True, False])
def test_an_unavailable_columns_values_are_hidden(
    make_project, showing, owner, contributor, from_the_start
):
    table = houses(60).assign(mail=["ann@example.org", "bo@example.org"] * 30)
    project = make_project(table, exclude=("mail",) if from_the_start else ())
    change = {"column": project.columns.get(name="mail"), "reason": "Private", "reviewer": owner}
    set_availability(available=False, **change)
    assert showing("ann@", contributor, project) == set()
    set_availability(available=True, **change)
    assert f"/api/projects/{project.slug}/columns/" in showing("ann@", contributor, project)
