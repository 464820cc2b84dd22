import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from flockstep.compute.threads import take_turns
from flockstep.model.design import encode
from flockstep.model.quick import fit_reference
from flockstep.model.values import FeatureValues
from flockstep.release.encoding import MAX_CATEGORIES
from flockstep.stats.losses import (
    Yardstick,
    mean_with_error,
    model_target,
    predictions,
    prior_scores,
    row_losses,
)
from flockstep.tables.schema import Task
from tests.support.made_up import made_up
from tests.support.verdicts import problem_of


def values(column):
    return FeatureValues((pd.DataFrame({"any name, [even] this": column}),))


def fit(problem, *columns):
    return fit_reference(problem, [values(np.asarray(c)[problem.rows]) for c in columns])


def gain_over_prior(reference):
    problem = reference.problem
    return Yardstick(problem).compare(before=prior_scores(problem), after=reference.scores)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.array([True, None, False], "boolean"), [1, np.nan, 0]),
        (pd.Series([True, None, False], dtype=object), [1, np.nan, 0]),
        (pd.array([3, None, 5], "Int64"), [3, np.nan, 5]),
        ([1.5, np.inf, -2], [1.5, np.nan, -2]),
        (pd.to_datetime(["1970-01-02", None, "1969-12-31"]), [86400, np.nan, -86400]),
        (pd.to_datetime(["1970-01-01 01:00+01:00"]), [0]),
        (["b", "None", "None", None, "b", "b", "once", "rare"], [0, 1, 1, np.nan, 0, 0, 2, 2]),
    ],
)
def test_every_kind_of_value_is_encoded(column, expected):
    np.testing.assert_array_equal(encode(values(column))[0].for_fold(0), expected)


def test_thousands_of_categories_are_learned_from():
    codes = np.arange(9000) % 300
    many = np.repeat(np.arange(6000), 2).astype(str)
    assert encode(values(many))[0].for_fold(0).max() == MAX_CATEGORIES
    problem = problem_of((codes % 2).astype(float), Task.NUMERIC)
    assert gain_over_prior(fit(problem, codes.astype(str), many[:9000])).value > 0.9


def test_a_category_of_pure_noise_costs_little():
    rng, table = np.random.default_rng(0), made_up(Task.BINARY, 2000, seed=0, width=6)
    problem, columns = problem_of(table.y, table.task), dict(table.columns).values()
    noise = rng.integers(0, 60, 2000).astype(str)
    clean, noisy = (gain_over_prior(fit(problem, *columns, *more)).value for more in ([], [noise]))
    assert clean - noisy < 0.012


@pytest.mark.parametrize("task", Task)
def test_scores_are_the_fold_models_own_and_repeat_exactly(task, capfd):
    table = made_up(task, 400, seed=0, width=12)
    problem = problem_of(table.y, task)
    reference, again = (fit(problem, *dict(table.columns).values()) for _ in range(2))
    np.testing.assert_array_equal(reference.scores, again.scores)
    for k, fold in enumerate(problem.folds):
        scores = reference.models[k].raw_scores(reference.test_matrix(k))
        np.testing.assert_allclose(scores, reference.scores[fold.test], atol=1e-12)
    assert gain_over_prior(reference).z > 3
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("task", Task)
def test_without_features_the_model_is_the_prior(task):
    problem = problem_of(made_up(task, 100, seed=0).y, task)
    np.testing.assert_allclose(fit(problem).scores, prior_scores(problem), atol=1e-6)


def test_thirty_rows_are_learned_from_and_noise_is_not():
    rng = np.random.default_rng(0)
    x = rng.normal(size=30)
    problem = problem_of(x + rng.normal(0, 0.3, 30), Task.NUMERIC)
    assert gain_over_prior(fit(problem, x)).value > 0.6
    assert gain_over_prior(fit(problem, *rng.normal(size=(10, 30)))).value > -0.05


def test_a_class_first_seen_in_the_last_period_has_a_finite_loss():
    y = np.r_[np.arange(110) % 2, np.full(10, 2)]
    problem = problem_of(y, Task.MULTICLASS, by=np.arange(120), ordered=True)
    scores = fit(problem, y).scores
    assert np.isnan(scores[problem.folds[0].train]).all()
    assert Yardstick(problem).losses(scores).max() < 15


def test_a_large_offset_or_a_wild_label_does_not_spoil_the_fit():
    x = np.random.default_rng(0).normal(size=500)
    y = 1e10 + x
    np.testing.assert_array_equal(model_target(problem_of(y, Task.NUMERIC)), y)
    y[7] = 1e15
    assert gain_over_prior(fit(problem_of(y, Task.NUMERIC), x)).value > 0.7


def test_a_target_that_is_nearly_always_zero_keeps_its_exceptions():
    y = np.where(np.arange(500) < 4, 100.0, 0.0)
    assert model_target(problem_of(y, Task.NUMERIC)).max() == 100


@pytest.mark.parametrize(("task", "outputs"), [(Task.BINARY, 1), (Task.MULTICLASS, 3)])
def test_log_loss_is_scikit_learns(task, outputs):
    scores = np.random.default_rng(0).normal(0, 3, (60, outputs))
    y = np.arange(60) % max(outputs, 2)
    expected = log_loss(y, predictions(task, scores))
    assert row_losses(task, y, scores).mean() == pytest.approx(expected)


def test_repeating_a_units_rows_does_not_narrow_the_error():
    losses = np.random.default_rng(0).normal(size=50)
    _, error = mean_with_error(np.repeat(losses, 10), np.repeat(np.arange(50), 10))
    assert error == pytest.approx(losses.std(ddof=1) / np.sqrt(50))


def test_tasks_that_take_turns_all_finish_and_a_failure_is_raised():
    steps = []

    def count(name, total):
        for step in range(total):
            steps.append((name, step))
            yield

    take_turns(count(name, name * 10) for name in range(5))
    assert all([s for n, s in steps if n == name] == list(range(name * 10)) for name in range(5))
    with pytest.raises(TypeError):
        take_turns([count(0, 5), count(1, None)])


def test_a_command_can_fit_without_importing_scikit_learn():
    script = (
        "import sys\n"
        "from flockstep.model.startup import import_lightgbm_alone\n"
        "import_lightgbm_alone()\n"
        "import flockstep.model.quick\n"
        "assert 'sklearn' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
