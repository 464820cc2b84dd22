"""The world's holdout rows carry marks, which must reach no contributor or participant."""

import io
import json
import zipfile

import pandas as pd
import pytest
from django.test import Client

from flockstep_platform.jobs.runner import run_job
from flockstep_platform.models import Project, User
from flockstep_platform.projects.store import load_column, load_problem
from tests.crowd.cast import Running
from tests.operations.routes import ask_for_every_page, fill, parameters
from tests.operations.world import SEALED_TRACE
from tests.support.tables import feature_source

PRYING = """
from flockstep import Feature

class Pry:
    def fit(self, X, y=None):
        seen = f"widest {X['width'].max()} in {sorted(set(X['district']))} at {y.max()}"
        %s
        return self

    def transform(self, X):
        print(X["width"].max(), sorted(set(X["district"])))
        return X["width"] * 0 + X["width"].max()

feature = Feature(["width", "district"], Pry())
"""


def unpacked(content):
    if content.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(content)).to_csv()
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return "\n".join(unpacked(archive.read(name)) for name in archive.namelist())
    return content.decode(errors="replace")


def traces(responses):
    texts = {address: unpacked(response.getvalue()) for address, response in responses.items()}
    found = {address: SEALED_TRACE.search(text) for address, text in texts.items()}
    return {a: hit.string[max(hit.start() - 80, 0) : hit.end()] for a, hit in found.items() if hit}


def holdout_rows(project):
    return sorted(set(range(project.n_rows)) - set(load_problem(project).rows))


@pytest.fixture
def member(world):
    return User.objects.get(username="contributor")


def test_the_marks_are_there_to_be_found(world):
    for name in ("price", "width", "district"):
        values = load_column(world, world.columns.get(name=name))
        assert [r for r, v in values.items() if SEALED_TRACE.search(str(v))] == holdout_rows(world)


def test_no_page_or_endpoint_shows_the_holdout(member):
    assert traces(ask_for_every_page(member)) == {}


def test_asking_for_a_holdout_row_by_its_number_finds_nothing(world, member, client_of):
    client, asked = client_of(member), {}
    for route, values in parameters().items():
        row = holdout_rows(Project.objects.get(slug=values["slug"]))[0]
        if "examples/<int:number>" in route or "<int:row>" in route:
            address = fill(route, values | {"row": row, "number": row + 1})
            asked |= {(m, address): client.generic(m, address) for m in ("GET", "POST")}
    assert len(asked) > 8
    assert [key for key, response in asked.items() if response.status_code < 400] == []
    assert traces(asked) == {}


@pytest.mark.parametrize("path", ["dry-runs", "features"])
def test_prying_code_learns_nothing_by_printing_or_failing(member, api_of, path):
    api, told = api_of(member), {}
    for source in (
        PRYING % "print(seen)",
        PRYING % "raise ValueError(seen)",
        feature_source("price"),
    ):
        sent = api.post(f"/api/projects/houses/{path}/", {"source": source}).json()
        run_job(sent.get("job", sent)["id"])
        address = "/api/projects/houses/features" if "job" in sent else "/api/jobs"
        told[source] = api.get(f"{address}/{sent['id']}/")
    assert ["widest" in response.text for response in told.values()] == [True, True, False]
    assert traces(told) == {}


def test_a_participant_is_handed_no_holdout_row(world, api_of):
    owner = User.objects.get(username="owner")
    study = Running(api_of(owner), world, columns=["width", "district"], pairs_each=30)
    tasks = study.join().compare()
    study.ask()
    labelled = study.join().label(lambda task: ["yes"], most=30)
    queued = study.record.slots.values_list("row", flat=True)
    assert sorted(queued) == sorted(load_problem(world).rows)
    assert not SEALED_TRACE.search(json.dumps([tasks, labelled]))


def test_stored_files_have_no_address(world):
    for prefix in ("/", "/files/", "/media/", "/static/", "/static/../files/"):
        assert Client().get(prefix + world.splits_file).status_code == 404
