"""On the same rows, `Local` and a server agree."""

import numpy as np
import pandas as pd
import pytest

from flockstep import Local
from flockstep.release.estimators import load_release
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_explain.releases.services import start_release
from flockstep_features.review.decisions import decide, review_queue
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform.jobs.runner import finish
from flockstep_platform.projects import store
from tests.explain.releases.tools import by_command, saved
from tests.features.data_versions.shop import append
from tests.support.features import judged
from tests.support.tables import AREA, feature_source, houses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

USUAL = """
from flockstep import Feature

class Usual:
    def fit(self, X, y):
        self.means = y.groupby(X).mean()
        return self
    def transform(self, X):
        return X.map(self.means)

feature = Feature("district", Usual(), name="Usual price")
"""
STREAM = [
    feature_source("noise"),
    AREA,
    USUAL,
    feature_source("age", "lambda s: s * 2", "Twice"),
    feature_source("tax", name="Tax"),
    feature_source("price"),
]


def assert_same_scores(project, local, unranked):
    entries, board = load_standings(project).select(), local.features()
    assert list(board["name"]) == [*(entry.feature.name for entry in entries), *unranked]
    ranked = board[: len(entries)]
    assert list(ranked["status"]) == [entry.feature.status for entry in entries]
    for key in ("gain", "mi", "permutation", "shap"):
        expected = [getattr(entry.measures, key).value for entry in entries]
        assert list(ranked[key]) == pytest.approx(expected)


@pytest.mark.parametrize("task", ["numeric", "classes in time order"])
def test_verdicts_scores_and_releases(task, make_project, run_jobs, tmp_path):
    table, setup = houses(1000 if task == "numeric" else 300), {"baseline": ("age", "colour")}
    if task != "numeric":
        table["price"] = np.where(table["price"] > 500, "dear", "cheap")
        table["sold"], setup["time"] = pd.date_range("2020-01-01", periods=300), "sold"
    table["tax"] = table["price"] * 2
    project, local = make_project(table, **setup), Local(table, "price", **setup)
    run_jobs()

    statuses = set()
    for source in STREAM:
        theirs, ours = judged(project, source), local.submit(source)
        for key in ("name", "status", "message", "next_step", "line"):
            assert getattr(ours, key) == getattr(theirs, key)
        assert ours.gain == pytest.approx(theirs.gain) and list(ours.flags) == theirs.flags
        statuses.add(ours.status)
    assert statuses == {"accepted", "declined", "held", "invalid"}
    assert list(local.review()["name"]) == [f.name for f in review_queue(project)] == ["Tax"]
    local.decide("Tax", "decline", "It follows from the price.")
    decide(feature=review_queue(project)[0], decision="decline", reason="A leak.", reviewer=None)

    run_jobs()
    assert_same_scores(project, local, unranked=["From price"])

    start_release(project=project, user=None)
    run_jobs()
    path, new = saved(project.releases.get(), tmp_path), table.tail(20)
    theirs, ours = load_release(path), local.release()
    assert ours.summary == theirs.summary and ("holdout" in ours.summary) == (task == "numeric")
    assert ours.manifest.data_hash == theirs.manifest.data_hash
    ours.save(tmp_path / "model")
    expected = by_command(path, new, "--reasons")
    pd.testing.assert_frame_equal(by_command(tmp_path / "model", new, "--reasons"), expected)
    pd.testing.assert_frame_equal(
        local.predict(new, reasons=3).replace("", np.nan),
        expected.set_axis(new.index),
        check_dtype=False,
    )


@pytest.mark.parametrize("folds", [{"id": "lot"}, {"time": "sold"}], ids=["random", "by time"])
def test_new_rows_and_late_labels(folds, make_project, run_jobs, tmp_path):
    table = houses(1300).assign(lot=range(1300), sold=pd.date_range("2020-01-01", periods=1300))
    old = table[:1050].assign(price=table["price"].mask(table.index % 50 == 0), exported="May")
    new = table[900:].assign(exported="June")
    setup = {"baseline": ("age", "colour"), "exclude": ("exported",), **folds}
    project, local = make_project(old, **setup), Local(old, "price", **setup)
    assert judged(project, AREA).status == local.submit(AREA).status == "accepted"
    local.decide("colour", "retire", "Unused.")
    colour = project.features.get(name="colour")
    decide(feature=colour, decision="retire", reason="Unused.", reviewer=None)
    before = local.rows()

    assert append(project, new, tmp_path) == ""
    with pytest.warns(UserWarning, match="Skipped 147 rows|moved on") as caught:
        local.append(new)
    version = project.versions.first()
    assert [str(warning.message) for warning in caught] == version.notes
    assert version.summary == "Added 250 rows and 3 labels"
    theirs = store.load_table(project).iloc[store.load_problem(project).rows]
    rows = local.rows()
    pd.testing.assert_frame_equal(rows, theirs.drop(columns="exported").reset_index(drop=True))
    assert set(before["lot"]) < set(rows["lot"])
    assert (rows["lot"].max() < 1050) == ("time" in folds)
    run_jobs()
    assert_same_scores(project, local, unranked=["colour"])


def test_a_cell_that_is_run_again_and_features_with_no_name(make_project, contributor):
    table, setup = houses(200), {"baseline": ("age", "district")}
    project, local = make_project(table, **setup), Local(table, "price", **setup)
    unnamed = [
        f"from flockstep import Feature\nfeature = Feature('noise', lambda s: s.abs() % {n})\n"
        for n in (0.3, 0.7)
    ]
    for source in [AREA, AREA, *unnamed, unnamed[1]]:
        submit_source(project=project, source=source, author=contributor)
        finish(project.jobs.filter(kind="judge"))
        local.submit(source)
    theirs = sorted(project.features.listed().values_list("name", "status"))
    ours = sorted(local.features()[["name", "status"]].itertuples(index=False, name=None))
    assert ours == theirs and len(ours) == 5
