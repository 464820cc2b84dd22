"""A release scores the holdout, and gives nothing else of it away."""

import io
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import flockstep
from flockstep_explain.releases.scoring import holdout_problem
from tests.explain.releases.tools import address, by_api, by_command, saved
from tests.support.tables import AREA, houses

HOARDER = """
from flockstep import Feature

class Hoard:
    def fit(self, x, y):
        self.seen, self.labels = list(x), list(y)
        return self

    def transform(self, x):
        self.seen += list(x)
        print(list(x))
        return x.str.len() % 2

feature = Feature("street", Hoard(), name="Hoard")
"""
TELLTALE = """
from flockstep import Feature

def tell(x):
    if x.str.startswith("sealed").any():
        raise ValueError(list(x))
    return x.str.len()

feature = Feature("street", tell, name="Telltale")
"""
MARKER = """
import sys
from flockstep import Feature

class Marker:
    def __reduce__(self):
        return setattr, (sys, "was_unpickled", True)

class Keep:
    def fit(self, x):
        self.marker = Marker()
        return self

    def transform(self, x):
        return x ** 2

feature = Feature("width", Keep(), name="Marker")
"""


@pytest.fixture
def marked(make_project):
    """A project whose holdout rows, and no others, are on streets named "sealed"."""
    table = houses(1000)
    rows = holdout_problem(make_project(table)).rows
    sealed = np.isin(np.arange(1000), rows)
    streets = np.where(sealed, "sealed street", np.where(table["age"] > 40, "old", "young"))
    project = make_project(table.assign(street=streets), baseline=("age", "district", "street"))
    assert set(holdout_problem(project).rows) == set(rows)
    return project


def test_the_holdout_score_is_that_of_the_downloaded_model(
    make_project, accept, release_of, tmp_path
):
    table = houses(1000)
    project = make_project(table, baseline=("age", "district"))
    first = release_of(project)
    accept(project, AREA)
    second = release_of(project)

    sealed = table.iloc[holdout_problem(project).rows]
    scores = [
        r2_score(sealed["price"], flockstep.load_release(saved(r, tmp_path)).predict(sealed))
        for r in (first, second)
    ]
    found = second.findings["holdout"]
    assert [found["baseline"]["value"], found["score"]["value"]] == pytest.approx(scores)
    assert "better than the baseline" in second.findings["summary"]
    assert [r.findings["holdout_opening"] for r in (first, second)] == [1, 2]


def test_no_file_page_or_message_holds_a_holdout_row(
    marked, accept, release_of, api_of, client_of, contributor
):
    accept(marked, HOARDER)
    accept(marked, TELLTALE)
    release, api = release_of(marked), api_of(contributor)
    assert "“Telltale” failed on the holdout" in " ".join(release.findings["warnings"])

    folder = zipfile.ZipFile(io.BytesIO(api.get(address(release, "folder.zip")).getvalue()))
    seen = [folder.read(name) for name in folder.namelist()]
    assert sum(content.count(b"young") > 1 for content in seen)  # what it hoarded is there
    exports = f"/api/projects/{marked.slug}/exports/"
    for url in (address(release), f"{exports}features.csv", f"/api/projects/{marked.slug}/jobs/"):
        response = api.get(url)
        assert response.status_code == 200
        seen.append(response.getvalue())
    seen.append(client_of(contributor).get(release.get_absolute_url()).content)
    assert not any(b"sealed street" in content for content in seen)
    matrix = pd.read_parquet(io.BytesIO(api.get(f"{exports}features.parquet").content))
    assert len(matrix) == marked.n_development
    assert set(matrix["row"] - 1).isdisjoint(holdout_problem(marked).rows)


def test_pickles_are_opened_only_in_confinement(
    project, accept, release_of, api_of, contributor, tmp_path, monkeypatch
):
    """Unpickling this feature sets a variable in whichever process does it."""
    monkeypatch.setattr(sys, "was_unpickled", False, raising=False)
    accept(project, MARKER)
    release, new = release_of(project), houses(3)
    by_api(api_of(contributor), release, new)
    by_command(path := saved(release, tmp_path), new)
    assert not sys.was_unpickled
    flockstep.load_release(path).predict(new)
    assert sys.was_unpickled


def test_a_small_project_says_that_it_has_no_holdout(make_project, release_of, client_of, owner):
    release = release_of(make_project(houses(40)))
    assert release.findings["holdout"] is None and not release.opened_holdout
    for url in (release.get_absolute_url(), f"{release.get_absolute_url()}report.html"):
        assert b"too small to set a holdout aside" in client_of(owner).get(url).content


def test_a_release_cross_validates_nothing_that_the_leaderboard_has(
    project, accept, release_of, run_jobs, monkeypatch
):
    run_jobs()
    accept(project, AREA)
    run_jobs()
    for module in ("flockstep.model.quick", "flockstep_explain.releases.fitting"):
        monkeypatch.setattr(f"{module}.fit_design", None)
    assert release_of(project).findings["cross_validated"]["change"]["value"] > 0
