"""A release claims no more than it has shown, and its numbers are in units that agree."""

from dataclasses import replace

import numpy as np
import pytest

from flockstep.releasing.scoring import best_guess
from flockstep.releasing.scoring import testing as on_rows
from flockstep.stats.metric_names import METRICS
from flockstep.tables.schema import Task
from flockstep_explain.vocabulary.services import define_column
from flockstep_features.review.decisions import Decision, decide
from flockstep_features.stored.changes import propose_prunings
from flockstep_platform.projects.store import load_problem
from tests.explain.releases.tools import by_api, by_command, saved
from tests.support.features import judged
from tests.support.tables import AREA, feature_source, houses


def doubts(release):
    return [warning for warning in release.findings["warnings"] if "same answer" in warning]


def test_a_release_that_is_no_better_than_a_guess_says_so(make_project, project, release_of):
    lucky = release_of(make_project(baseline=("noise",)))
    assert "is not clearly better than giving every row the same answer" in doubts(lucky)[0]
    useless = release_of(make_project(baseline=("colour",)))
    assert useless.findings["cross_validated"]["score"]["value"] < 0
    assert "is no better than giving every row the same answer: its R² is −" in doubts(useless)[0]
    assert not doubts(release_of(project))


def test_the_best_guess_suits_the_metric(project):
    problem = on_rows(load_problem(project), np.arange(10))

    def guessed(task, y):
        changed = replace(problem, task=task, y=np.array(y), n_classes=len(set(y)))
        return {metric.key: best_guess(changed, metric) for metric in METRICS[task]}

    assert guessed(Task.NUMERIC, [0.0] * 9 + [10.0]) == pytest.approx(
        {"r2": 0, "rmse": 3, "mae": 1}
    )
    binary = {"roc_auc": 0.5, "average_precision": 0.2, "accuracy": 0.8, "balanced_accuracy": 0.5}
    binary |= {"f1": 1 / 3, "log_loss": 0.5}
    assert guessed(Task.BINARY, [0] * 8 + [1] * 2) == pytest.approx(binary, abs=0.005)
    assert guessed(Task.MULTICLASS, [0, 0, 1] + [2] * 7)["accuracy"] == 0.7


def test_replacing_or_pruning_a_column_leaves_the_baseline_as_it_was(
    make_project, accept, release_of, monkeypatch
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    project = make_project()
    narrowness = judged(project, feature_source("width", "lambda width: -width", "Narrowness"))
    width, depth = (project.features.get(name=name) for name in ("width", "depth"))
    decide(
        feature=narrowness, decision=Decision.ACCEPT, reason="Clear", reviewer=None, replaces=width
    )
    replaced = release_of(project).findings
    accept(project, AREA)
    propose_prunings(project=project, reasons={depth.pk: "Other features now cover it."})
    depth.refresh_from_db()
    decide(feature=depth, decision=Decision.RETIRE, reason="Covered", reviewer=None)
    pruned = release_of(project).findings
    for scores in ("holdout", "cross_validated"):
        assert replaced[scores]["change"]["value"] == 0
        assert pruned[scores]["baseline"] == pytest.approx(replaced[scores]["baseline"])
    assert "depth" not in [feature["name"] for feature in pruned["features"]]


def test_a_scaled_target_has_numbers_in_its_own_units_and_texts_in_real_ones(
    project, release_of, api_of, owner, tmp_path
):
    define_column(column=project.columns.get(name="price"), unit="$", scale=1000)
    release, new = release_of(project), houses(20, seed=1)
    answers = by_api(api_of(owner), release, new)
    bases = [a["prediction"] - sum(r["contribution"] for r in a["reasons"]) for a in answers]
    assert bases == pytest.approx([bases[0]] * 20) and 400 < bases[0] < 600

    def dollars(text):
        return float(text.rpartition("$")[2].strip(")").replace(",", ""))

    printed, first = by_command(saved(release, tmp_path), new, "--reasons"), answers[0]
    assert printed["prediction_text"].tolist() == [a["prediction_text"] for a in answers]
    assert dollars(first["prediction_text"]) == pytest.approx(1000 * first["prediction"], rel=0.01)
    size = 1000 * abs(first["reasons"][0]["contribution"])
    assert dollars(printed["reason_1"][0]) == pytest.approx(size, rel=0.01)
    assert list(by_command(saved(release, tmp_path), new)) == ["prediction"]
