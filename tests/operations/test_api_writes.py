"""Small changes that are usually made on a page work through the API too."""

import pytest

from flockstep_crowd.models import Study
from flockstep_platform.models import User

API = "/api/projects/houses/"


@pytest.fixture
def api(world, api_of):
    return api_of(User.objects.get(username="owner"))


def test_describing_a_project_and_a_column(world, api):
    age = world.columns.get(name="age")
    assert api.patch(API, {"description": "Sales"}, "json").status_code == 200
    address = f"{API}columns/{age.pk}/description/"
    assert api.put(address, {"description": "In years"}, "json").status_code == 200
    assert api.get(API).json()["description"] == "Sales"
    assert world.columns.get(name="age").description == "In years"


def test_commenting_on_a_feature(world, api):
    address = f"{API}features/{world.features.get(name='Area').pk}/comments/"
    assert api.post(address, {"text": "Is it in metres?"}, "json").status_code == 201
    assert "Is it in metres?" in api.get(address).text


def test_proposing_a_retirement(world, api):
    body = {"features": [world.features.get(name="Area").pk], "reason": "Too costly to measure."}
    assert api.post(f"{API}relations/prunings/", body, "json").status_code == 200
    assert "Too costly to measure." in api.get(f"{API}review/").text


def test_removing_a_related_table(api, run_jobs):
    assert len(api.get(f"{API}related-tables/").json()) == 1
    response = api.delete(f"{API}related-tables/?name=visits")
    assert response.status_code == 202
    run_jobs()
    assert api.get(f"{API}related-tables/").json() == []


def test_deleting_a_study(api):
    study = Study.objects.get(project__slug="birds")
    assert api.delete(f"/api/projects/birds/studies/{study.pk}/").status_code == 204
    assert api.get("/api/projects/birds/studies/").json() == []
