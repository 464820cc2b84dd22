"""The strong model, and the quick model's further rounds."""

from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest

from flockstep.model import variants
from flockstep.model.design import Column, build_design
from flockstep.model.forest.released import shap_values
from flockstep.model.quick import fit_design, fit_unless
from flockstep.model.settings import checkpoints, further_rounds
from flockstep.model.strong import tune
from flockstep.release.trees import Trees
from flockstep.stats.losses import Yardstick, row_losses
from flockstep.tables.problem import build_problem
from flockstep.tables.schema import Task


def case(x, y, *, classes=0, ordered=False, categorical=()):
    order = np.arange(len(y))
    part = order * 6 // len(y) if ordered else order % 5
    splits = pd.DataFrame({"y": y, "part": part, "unit": order, "order": order})
    task = {0: Task.NUMERIC, 2: Task.BINARY}.get(classes, Task.MULTICLASS)
    columns = [[Column((values,), j in categorical)] for j, values in enumerate(x.T)]
    problem = build_problem(splits, task=task, n_classes=classes, ordered=ordered)
    return problem, build_design(len(y), columns)


def strong(problem, design):
    return tune(problem, design).refit(problem, design)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_blend_is_one_forest_that_beats_the_quick_model(classes):
    rng = np.random.default_rng(classes)
    x = np.c_[rng.normal(size=(3300, 3)), rng.integers(0, 40, 3300)]
    y = x[:, 0] * x[:, 1] + x[:, 2] + x[:, 3] % 3 + rng.normal(0, 0.5, 3300)
    y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)) if classes else y
    x[::9, 2] = np.nan
    problem, design = case(x[:300], y[:300], classes=classes, categorical=[3])
    model, quick = strong(problem, design), fit_design(problem, design).refit(problem, design)
    ours, theirs = (
        row_losses(problem.task, y[300:], one.raw_scores(x[300:])).mean() for one in (model, quick)
    )
    assert ours < theirs

    new, booster = x[300:320], lightgbm.Booster(model_str=model.text)
    expected = booster.predict(new, pred_contrib=True).reshape(20, -1, 5).transpose(1, 2, 0)
    assert model.raw_scores(new) == pytest.approx(model.base + expected.sum(axis=1).T)
    assert shap_values(Trees(model.text), new) == pytest.approx(expected[:, :-1])


def test_its_held_out_score_finds_nothing_in_noise():
    gains = []
    for rng in map(np.random.default_rng, range(6)):
        problem, design = case(rng.normal(size=(30, 4)), rng.normal(size=30))
        yardstick = Yardstick(problem)
        saved = yardstick.prior_losses - yardstick.losses(tune(problem, design).scores)
        gains.append(yardstick.gain(saved).value)
    assert np.mean(gains) < 0.01


def test_a_table_with_nothing_to_split_gets_the_mean():
    y = np.arange(30.0)
    assert strong(*case(np.ones((30, 1)), y)).raw_scores(np.ones((1, 1))) == pytest.approx(y.mean())


def test_real_extremes_are_learned_and_a_slip_is_not():
    rng = np.random.default_rng(0)
    x = rng.random((1000, 1))
    x[:8], y = 2, x[:, 0] + rng.normal(0, 0.1, 1000)
    y[:8], y[50] = 30, 1e9
    scores = strong(*case(x, y)).raw_scores(x)[:, 0]
    assert scores[:8].min() > 15 and scores[8:].max() < 30


def test_after_a_drift_recent_rows_count_for_more():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, (600, 1)) * 1.0
    y = np.where(np.arange(600) < 350, 3, -3) * x[:, 0] + rng.normal(0, 0.3, 600)
    assert strong(*case(x, y, ordered=True)).raw_scores(np.ones((1, 1))) < -2


def test_it_reports_progress_and_stops_when_that_raises():
    x = np.random.default_rng(0).normal(size=(60, 2))
    shares = []

    def cancel(share):
        shares.append(share)
        if len(shares) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        tune(*case(x, x[:, 0]), cancel)
    assert 0 < shares[0] < shares[1] < shares[2] < 1


@pytest.mark.parametrize(
    ("rows", "columns", "classes"), [(10**6, 20, 0), (9000, 50, 100), (9000, 3000, 2)]
)
def test_work_on_a_big_table_is_bounded(rows, columns, classes):
    problem, design = case(np.zeros((rows, 1)), np.arange(rows) % (classes or 7), classes=classes)
    plan = variants.plan(problem, replace(design, columns=design.columns * columns))
    assert len(plan.variants) == len(plan.folds) == 1
    assert plan.rounds < 400 and plan.rounds * classes <= 6000
    assert plan.variants[0].settings["num_leaves"] <= 64


def test_the_quick_model_goes_on_only_while_plainly_learning():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (1000, 4))
    y = x[:, 0] * x[:, 1] + x[:, 2] * x[:, 3]
    problem, design = case(x, y)
    whole = fit_design(problem, design)
    assert 120 < whole.models[0].rounds <= 300
    assert fit_design(*case(x, y + rng.normal(size=1000))).models[0].rounds <= 100
    falls = np.linspace(1, 2, 1001)
    further = [further_rounds(checkpoints(problem), [9, fall, 1, 1]) for fall in falls]
    assert further[0] == 0 and set(np.diff(further)) == {0, 1}

    resumed = fit_unless(problem, design, [1, 3], lambda scores: False)
    assert resumed.scores == pytest.approx(whole.scores)
    assert np.isfinite(fit_unless(problem, design, [1, 3], lambda scores: True)).sum() == 400
