"""A release fitted on all the rows knows the holdout, and is kept from contributors."""

import io
import json

import numpy as np
import pytest

import flockstep
from flockstep.errors import InputError
from flockstep.releasing import fitting
from flockstep_explain.releases.job_kinds import MAKE, PREDICT
from flockstep_explain.releases.scoring import holdout_problem
from flockstep_explain.releases.services import start_release
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Role
from tests.explain.releases.tools import address, saved
from tests.support.tables import houses

COUNTER = """
from flockstep import Feature

class Count:
    def fit(self, x, y):
        self.count, self.seen = len(list(y)), set(x)
        return self

    def transform(self, x):
        return x.isin(self.seen) * 10_000 + self.count

feature = Feature("width", Count(), name="Counter")
"""
FUSSY = """
from flockstep import Feature

class Fuss:
    def fit(self, x, y):
        if len(labels := list(y)) > 900:
            raise ValueError(f"sealed labels {labels}")
        return self

    def transform(self, x):
        return x % 7

feature = Feature("age", Fuss(), name="Fussy")
"""


def test_it_learns_from_the_holdout_and_tells_members_nothing_of_it(
    make_project,
    accept,
    release_of,
    api_of,
    client_of,
    contributor,
    reviewer,
    tmp_path,
    monkeypatch,
):
    table = houses(1000).assign(width=np.random.default_rng(0).permutation(1000) / 50 + 5)
    project = make_project(table, baseline=("age", "district"))
    accept(project, COUNTER)
    accept(project, FUSSY)
    designs, design_from = [], fitting.design_from
    monkeypatch.setattr(
        fitting, "design_from", lambda *given: designs.append(design_from(*given)) or designs[-1]
    )
    shared = release_of(project, quick=False, rows="development")
    whole = release_of(project, quick=False, rows="all")

    counts = designs[-1].matrix(0)[:, 2]  # no row's value came from a fit that saw the row
    assert len(counts) == 1000 and (abs(counts - 800) < 10).all()
    model = flockstep.load_release(saved(whole, tmp_path))
    sealed = table.iloc[holdout_problem(project).rows]
    assert set(model.transform(sealed).iloc[:, 2]) == {11_000}
    assert "“Fussy” could not be fitted on all the rows" in model.summary
    differing = {key for key, value in whole.findings.items() if value != shared.findings[key]}
    assert differing == {"training_rows", "rounds", "holdout_opening"}
    assert (whole.findings["training_rows"], shared.findings["training_rows"]) == (1000, 800)

    def send(user, release):
        file = io.BytesIO(houses(3).to_csv(index=False).encode())
        return api_of(user).post(address(release, "batches/"), {"file": file}, format="multipart")

    def statuses(user, release):
        api, client, page = api_of(user), client_of(user), release.get_absolute_url()
        rows = json.loads(houses(1).to_json(orient="records"))
        responses = [
            api.get(address(release, "folder.zip")),
            api.post(address(release, "predict/"), {"rows": rows}, format="json"),
            send(user, release),
            client.get(f"{page}folder.zip"),
            client.get(f"{page}predict/"),
        ]
        assert (b"folder.zip" in client.get(page).content) == (responses[0].status_code == 200)
        assert api.get(address(release, "report.html")).status_code == 200
        return {response.status_code for response in responses}

    assert statuses(contributor, shared) == statuses(reviewer, whole) == {200, 202}
    assert statuses(contributor, whole) == {403}

    finish(project.jobs.filter(kind=PREDICT.name))
    done, waiting = whole.batches.get(), send(reviewer, whole).json()["id"]
    project.memberships.filter(user=reviewer).update(role=Role.CONTRIBUTOR)
    finish(project.jobs.filter(kind=PREDICT.name))
    assert statuses(reviewer, whole) == {403}
    assert done.predictions_file and not whole.batches.get(pk=waiting).predictions_file
    for url in (done.get_absolute_url(), f"{done.get_absolute_url()}predictions.csv"):
        assert client_of(reviewer).get(url).status_code == 403
    assert (
        api_of(reviewer).get(address(whole, f"batches/{done.pk}/predictions.csv")).status_code
        == 403
    )


def test_the_page_takes_both_options_and_without_a_holdout_anyone_may_use_it(
    make_project, client_of, reviewer
):
    project = make_project(houses(40))
    for form in ({}, {"quick": "on"}):
        client_of(reviewer).post(f"/p/{project.slug}/releases/new/", form)
        finish(project.jobs.filter(kind=MAKE.name))
    made = [(one.findings["quick"], one.knows_holdout) for one in project.releases.all()]
    assert made == [(True, False), (False, False)]
    with pytest.raises(InputError, match="not “some”"):
        start_release(project=project, user=reviewer, rows="some")
