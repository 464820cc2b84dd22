"""In time order, the holdout rolls forward and everything that reads the folds follows."""

import io
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

import flockstep
from flockstep.tables.problem import HOLDOUT
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_explain.releases.comparing import compare
from flockstep_explain.releases.services import holdout_openings
from flockstep_features.stored.values import load_values
from flockstep_platform.projects import store
from tests.crowd.cast import Running
from tests.explain.releases.tools import saved
from tests.features.data_versions.shop import append
from tests.support.tables import feature_source


def days(first, last, effect):
    rng, n = np.random.default_rng(first), (last - first) * 5
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(first, last).repeat(5), "D")
    x = rng.uniform(-1, 1, n).round(4)
    return pd.DataFrame({"day": day, "x": x, "y": effect * np.sign(x) + rng.normal(0, 0.5, n)})


@pytest.fixture
def project(make_project, accept, monkeypatch):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    project = make_project(days(0, 30, 3), target="y", time="day", baseline=("x",))
    accept(project, feature_source("x", "lambda x: x.abs()", "Size"))
    return project


def test_after_a_drift_everything_learns_from_the_new_rows(
    project, release_of, run_jobs, api_of, client_of, owner, tmp_path
):
    api, base = api_of(owner), f"/api/projects/{project.slug}/"
    Running(api, project, columns=["day"])
    first = release_of(project)
    assert append(project, days(30, 32, 3), tmp_path) == ""
    assert holdout_openings(project) == 1  # most of its rows are still sealed
    assert append(project, days(32, 400, -3), tmp_path) == ""
    assert (project.n_holdout, holdout_openings(project)) == (400, 0)
    assert "The holdout has moved on" in project.versions.first().notes[-1]

    second, unseen = release_of(project), days(400, 440, -3)
    predicted = flockstep.load_release(saved(second, tmp_path)).predict(unseen)
    assert predicted[unseen["x"] > 0].mean() < -2
    assert (second.findings["holdout_opening"], holdout_openings(project)) == (1, 1)
    assert compare(second, first).holdout is None

    run_jobs()
    open_rows = pd.read_parquet(io.BytesIO(api.get(base + "rows/").content))
    assert open_rows["day"].max() < days(320, 321, 0)["day"].min()
    values = load_values(project, project.features.get(name="Size")).frames[0]
    assert values.iloc[:, 0].tolist() == open_rows["x"].abs().tolist()
    assert api.get(base + "leaderboard/").json()["development_rows"] == len(open_rows) == 1600
    assert sorted(shuffled_rows(project.studies.get())) == list(range(1600))
    assert client_of(owner).get(f"/p/{project.slug}/workbench/", follow=True).status_code == 200


def test_rows_that_an_earlier_version_sealed_are_opened_by_the_upgrade(
    project, release_of, tmp_path, monkeypatch, capsys
):
    def seal_them_all(y, old, unit, rows):
        return np.where(old >= 0, old, HOLDOUT)

    release_of(project)
    with monkeypatch.context() as earlier:
        earlier.setattr("flockstep.tables.folds._roll", seal_them_all)
        assert append(project, days(30, 100, -3), tmp_path) == ""
    project.versions.update(last_sealed=None)
    assert project.n_holdout == 380

    migration = import_module("flockstep_platform.migrations.0006_rolling_holdout")
    for _ in range(2):  # with nothing left to do, it makes no version
        migration.catch_up(apps, SimpleNamespace(connection=connection))
        call_command("versions", project.slug)
    assert "Rolled the holdout forward" in capsys.readouterr().out
    project.refresh_from_db()
    assert (project.version, project.n_holdout, holdout_openings(project)) == (3, 100, 0)
    values = load_values(project, project.features.get(name="Size")).frames[0]
    assert values.iloc[:, 0].tolist() == store.load_table(project)["x"][:400].abs().tolist()
