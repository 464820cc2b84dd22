"""Rows that come again: in a later export, under a new id, or after a column's role changed."""

import numpy as np
import pandas as pd
import pytest

from flockstep_features.review.decisions import set_availability
from flockstep_platform.projects import store
from tests.features.data_versions.shop import append
from tests.support.tables import houses


def sizes(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"size": rng.integers(1, 4, rows), "price": rng.integers(0, 2, rows)})


@pytest.mark.parametrize(
    ("table", "stamp", "setup"),
    [
        (houses(130), "2024-02-01", {}),
        (houses(130), np.arange(130) + 0.5, {}),
        (houses(130).assign(ref=range(130)), "2024-02-01", {"id": "ref"}),
        (pd.concat([houses(50), houses(50), houses(30, 1)]), "2024-02-01", {}),
        (sizes(130), "2024-02-01", {}),
    ],
)
def test_a_cumulative_export_adds_only_its_new_rows(make_project, tmp_path, table, stamp, setup):
    first = "2024-01-01" if isinstance(stamp, str) else 0.25
    project = make_project(table[:100].assign(stamp=first), exclude=("stamp",), **setup)
    assert append(project, table.assign(stamp=stamp), tmp_path) == ""
    assert store.load_table(project)["price"].tolist() == table["price"].tolist()


@pytest.mark.parametrize(
    ("old", "new", "added"),
    [("2024-01-01", "2024-02-01", 20), (np.arange(100), np.arange(95, 115), 15)],
)
def test_an_excluded_column_may_be_all_that_shows_a_row_is_new(
    make_project, tmp_path, old, new, added
):
    table = sizes(115)
    project = make_project(table[:100].assign(other=old), exclude=("other",))
    assert append(project, table[95:].assign(other=new), tmp_path) == ""
    assert project.n_rows == 100 + added


def test_a_late_label_finds_its_row_in_a_later_export(make_project, tmp_path):
    table = houses(60)
    old = table.assign(price=table["price"].mask(table.index >= 50), closed="2024-01-01")
    project = make_project(old, exclude=("closed",))
    assert append(project, table.assign(closed="2024-02-01"), tmp_path) == ""
    assert (project.n_rows, project.n_labelled) == (60, 60)


def test_copies_under_new_ids_join_their_originals(make_project, tmp_path):
    project = make_project(houses(1000).assign(ref=range(1000)), id="ref", baseline=())
    before = store.load_splits(project)["part"].to_numpy()
    new = pd.concat([houses(1000)[:200], houses(50, 1), houses(50, 1)])
    assert append(project, new.assign(ref=range(1000, 1300)), tmp_path) == ""
    part = store.load_splits(project)["part"].to_numpy()
    assert (part[:1200] == np.r_[before, before[:200]]).all()
    assert (part[1200:1250] == part[1250:]).all()


@pytest.mark.parametrize("role", ["id", "group", "time"])
def test_a_role_outlasts_being_unavailable(make_project, tmp_path, owner, role):
    project = make_project(houses(60).assign(ref=range(60)), **{role: "ref"})
    column = project.columns.get(name="ref")
    for available in (False, True):
        set_availability(column=column, available=available, reason="To see", reviewer=owner)
        if role == "id":
            reused = houses(9, 1).assign(ref=range(9))
            assert "Give new rows new ids" in append(project, reused, tmp_path)
    assert project.columns.get(name="ref").use == role
