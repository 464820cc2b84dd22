"""A release fitted on all the rows knows the holdout, so contributors get its earlier fit."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import flockstep
from flockstep.errors import InputError
from flockstep.release.saving import Packed
from flockstep.releasing import fitting
from flockstep_explain.releases.job_kinds import MAKE, PREDICT
from flockstep_explain.releases.scoring import holdout_problem
from flockstep_explain.releases.services import start_release
from flockstep_features.review.decisions import decide
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Role
from flockstep_platform.projects.store import load_problem
from flockstep_platform.storage.files import load_frame
from tests.crowd.cast import ROUND, SHOWN, fruit
from tests.explain.releases.tools import address, by_api, saved
from tests.features.data_versions.shop import join, orders
from tests.support.tables import feature_source, houses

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
AISLE = """
from flockstep import Feature, Lookup

class Usual:
    def fit(self, x, y):
        self.means = y.groupby(x).mean()
        return self

    def transform(self, x):
        return x.map(self.means)

feature = Feature(Lookup("products").value("aisle"), Usual(), name="Usual in its aisle")
"""


@pytest.fixture
def designs(monkeypatch):
    """What each model was fitted on. A release's shipped model comes last."""
    made, design_from = [], fitting.design_from
    monkeypatch.setattr(
        fitting, "design_from", lambda *given: made.append(design_from(*given)) or made[-1]
    )
    return made


def test_it_learns_from_the_holdout_and_tells_members_nothing_of_it(
    make_project,
    accept,
    release_of,
    api_of,
    client_of,
    contributor,
    reviewer,
    tmp_path,
    designs,
):
    table = houses(1000).assign(width=np.random.default_rng(0).permutation(1000) / 50 + 5)
    project = make_project(table, baseline=("age", "district"))
    accept(project, COUNTER)
    accept(project, FUSSY)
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
    assert statuses(contributor, whole) == {200, 202}

    def downloaded(user, release):
        content = api_of(user).get(address(release, "folder.zip")).getvalue()
        fetched = flockstep.load_release(Packed(content))
        return fetched.summary, fetched.transform(sealed).iloc[:, 2].max(), *fetched.predict(sealed)

    of_the_development_rows = downloaded(contributor, shared)
    assert downloaded(contributor, whole) == of_the_development_rows != downloaded(reviewer, whole)
    assert of_the_development_rows[1] == 800  # its counter has seen none of the holdout
    theirs, of_shared = (by_api(api_of(contributor), one, sealed[:5]) for one in (whole, shared))
    assert theirs == of_shared != by_api(api_of(reviewer), whole, sealed[:5])
    finish(project.jobs.filter(kind=PREDICT.name))
    theirs, of_shared, done = (
        one.batches.get(user=user)
        for one, user in ((whole, contributor), (shared, contributor), (whole, reviewer))
    )
    assert load_frame(theirs.predictions_file).equals(load_frame(of_shared.predictions_file))
    assert "as fitted without the holdout" in theirs.notes[-1]

    waiting = send(reviewer, whole).json()["id"]
    project.memberships.filter(user=reviewer).update(role=Role.CONTRIBUTOR)
    finish(project.jobs.filter(kind=PREDICT.name))
    assert downloaded(reviewer, whole) == of_the_development_rows
    assert done.predictions_file and not whole.batches.get(pk=waiting).predictions_file
    for url in (done.get_absolute_url(), f"{done.get_absolute_url()}predictions.csv"):
        assert client_of(reviewer).get(url).status_code == 403
    assert (
        api_of(reviewer).get(address(whole, f"batches/{done.pk}/predictions.csv")).status_code
        == 403
    )
    project.releases.update(development_file="")  # as some stored releases are
    assert statuses(contributor, whole) == {403}


def test_the_holdout_gets_a_stand_ins_answers_only_if_new_rows_will(
    make_project, ask, accept, release_of, designs, monkeypatch, reviewer, tmp_path
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    table = fruit(150)
    project = make_project(table, target="kind", baseline=("weight",))
    ask(project, ROUND, columns=SHOWN)
    rows = np.r_[load_problem(project).rows, holdout_problem(project).rows]
    is_round = (table["shape"] == "round").to_numpy(float)[rows]

    release = release_of(project, rows="all", crowd={ROUND: "stand-in"})
    np.testing.assert_array_equal(designs[-1].matrix(0)[:, 1], is_round)
    new = fruit(100, seed=1)
    predicted = flockstep.load_release(saved(release, tmp_path)).predict(new)
    assert ((predicted == "apple") == (new["shape"] == "round")).mean() > 0.9

    release_of(project, rows="all", crowd={ROUND: "people"})
    np.testing.assert_array_equal(designs[-1].matrix(0)[:, 1], [*is_round[:120], *[np.nan] * 30])

    accept(project, feature_source(ROUND, "lambda x: ~x, readable=False", "Long"))
    question = project.features.get(name=ROUND)
    decide(feature=question, decision="retire", reason="“Long” says it.", reviewer=reviewer)
    found = release_of(project, rows="all", readable=True).findings
    assert not found["crowd"] and [one["name"] for one in found["inputs"]] == ["weight"]


def test_related_tables_reach_the_holdouts_rows_and_no_row_sees_its_own_label(
    make_project, accept, release_of, designs, monkeypatch, tmp_path
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    table, products, items = orders(200)
    project = make_project(table, target="cost", id="order", baseline=())
    join(project, "products", products, tmp_path, "--key=product")
    join(project, "items", items, tmp_path, "--key=order", "--event-key=of", "--undated")
    accept(project, feature_source("items: count", name="Items"))
    accept(project, AISLE)
    release = release_of(project, rows="all")

    table = table.merge(products, "left").assign(items=np.bincount(items["of"], minlength=200))
    in_order = table.iloc[np.r_[load_problem(project).rows, holdout_problem(project).rows]]
    counts, usual = designs[-1].matrix(0).T
    np.testing.assert_array_equal(counts, in_order["items"])
    means = table.groupby("aisle")["cost"].transform("mean")
    assert np.nanmin(abs(usual - means[in_order.index])) > 1e-4
    assert list(np.isnan(usual)) == list(pd.isna(in_order["aisle"]))
    model = flockstep.load_release(saved(release, tmp_path), {"products": products, "items": items})
    np.testing.assert_allclose(model.transform(table[["order", "product"]]).iloc[:, 1], means, 1e-6)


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
