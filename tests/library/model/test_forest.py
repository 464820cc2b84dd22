"""The kernels give what shap, scikit-learn and LightGBM give."""

import os
import subprocess
import sys

import lightgbm as lgb
import numpy as np
import pytest
import shap
from sklearn.inspection import permutation_importance

from flockstep.model.forest.explainer import KernelExplainer, LibraryExplainer, explainer_for
from tests.library.permutations import sklearn_permutations

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUIET = {"verbosity": -1, "num_threads": 1}


def random_table(rng, n_rows, n_categories):
    matrix = rng.normal(size=(n_rows, 6))
    matrix[:, 1] = matrix[:, 1].round()
    matrix[:, 4] = rng.integers(n_categories, size=n_rows)
    matrix[:, 5] = rng.integers(3, size=n_rows)
    effect = rng.normal(size=n_categories)[matrix[:, 4].astype(int)]
    signal = np.sin(3 * matrix[:, 0]) * matrix[:, 1] + effect + matrix[:, 2] + matrix[:, 5]
    for column in (0, 4):
        missing = rng.random(n_rows) < 0.15
        matrix[missing, column] = np.nan
        signal += missing * rng.normal()
    return matrix, signal


def train(matrix, signal, classes=0, **settings):
    objective = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    y = signal.argsort().argsort() * classes // len(signal) if classes else signal
    usual = {"objective": objective, "num_class": classes if classes > 2 else 1}
    usual |= {"min_data_in_leaf": 2, "min_data_per_group": 1, "cat_smooth": 1, "min_data_in_bin": 1}
    data = lgb.Dataset(matrix, y, categorical_feature=[4, 5])
    return lgb.train(usual | QUIET | settings, data, num_boost_round=6)


def awkward_rows(rng, booster, matrix):
    """Values on a threshold, and missing, infinite or unknown where training saw none such."""
    rows = matrix[: rng.integers(1, 300)].copy()
    splits = booster.trees_to_dataframe().query("decision_type == '<='")
    for row, (name, threshold) in zip(
        rows, splits[["split_feature", "threshold"]].values, strict=False
    ):
        row[booster.feature_name().index(name)] = threshold
    odd = rng.random(rows.shape) < 0.1
    rows[odd] = rng.choice([np.nan, 0, -1, -0.5, 1e-40, 2.5, 1e6, 31, 32], odd.sum())
    rows[rng.random(len(rows)) < 0.05, 2] = np.inf
    return rows


def library_shap(booster, rows):
    values = shap.TreeExplainer(booster).shap_values(rows)
    return values.reshape(*rows.shape, -1).transpose(2, 1, 0)


@pytest.mark.parametrize("seed", range(30))
def test_random_models_agree_with_the_libraries(seed):
    rng = np.random.default_rng(seed)
    n_categories = rng.choice([2, 40, 3000])
    matrix, signal = random_table(rng, 6000 if n_categories > 40 else 400, n_categories)
    leaves, depth = rng.choice([2, 7, 31, 64]), rng.choice([-1, 6])
    booster = train(matrix, signal, rng.choice([0, 2, 3, 6]), num_leaves=leaves, max_depth=depth)
    rows = awkward_rows(rng, booster, matrix)
    text = booster.model_to_string()
    ours, library = KernelExplainer(text), LibraryExplainer(text)

    np.testing.assert_allclose(ours.raw_scores(rows), library.raw_scores(rows), atol=1e-9, rtol=0)
    expected = library_shap(booster, rows)
    np.testing.assert_allclose(ours.shap_values(rows), expected, atol=1e-9, rtol=0)
    np.testing.assert_allclose(library.shap_values(rows), expected, atol=1e-9, rtol=0)
    swap = rows, [[4, 0], [1], [2, 5]], matrix, rng.integers(len(matrix), size=(len(rows), 3))
    np.testing.assert_allclose(
        ours.score_changes(*swap), library.score_changes(*swap), atol=1e-9, rtol=0
    )


def test_a_tree_that_is_one_long_chain_is_exact():
    matrix = np.eye(60)[np.arange(240) % 60]
    data = lgb.Dataset(matrix, matrix @ 1.2 ** np.arange(60), params={"min_data_in_bin": 1})
    booster = lgb.train({"num_leaves": 64, "min_data_in_leaf": 1, **QUIET}, data, 1)
    assert booster.trees_to_dataframe()["node_depth"].max() > 40
    ours = KernelExplainer(booster.model_to_string())
    scores = ours.raw_scores(matrix)[:, 0]
    # TreeSHAP itself loses digits this deep, so the check is that the values add up.
    np.testing.assert_allclose(
        ours.shap_values(matrix)[0].sum(0), scores - scores.mean(), atol=1e-9
    )


@pytest.mark.parametrize("least_gain", [3, 1e9])
def test_single_leaf_trees_add_nothing(least_gain):
    rng = np.random.default_rng(0)
    matrix, signal = random_table(rng, 300, 5)
    y = np.where(signal > 1, 2, rng.random(300) < 0.01)  # class 1 can't be learned
    settings = {"objective": "multiclass", "num_class": 3, "min_gain_to_split": least_gain}
    booster = lgb.train(settings | QUIET, lgb.Dataset(matrix, y), 4)
    text = booster.model_to_string()
    assert "num_leaves=1\n" in text
    ours = KernelExplainer(text)
    np.testing.assert_allclose(ours.shap_values(matrix), library_shap(booster, matrix), atol=1e-9)
    np.testing.assert_allclose(ours.raw_scores(matrix), booster.predict(matrix, raw_score=True))


@pytest.mark.parametrize("settings", [{"num_leaves": 100}, {"zero_as_missing": True}])
def test_a_model_past_the_limits_takes_the_librarys_path(settings):
    matrix, signal = random_table(np.random.default_rng(0), 500, 5)
    booster = train(matrix, signal, **settings)
    explainer = explainer_for(booster.model_to_string())
    assert isinstance(explainer, LibraryExplainer)
    np.testing.assert_allclose(explainer.shap_values(matrix), library_shap(booster, matrix))


@pytest.mark.parametrize("seed", range(3))
def test_permutation_importance_equals_scikit_learns(seed):
    matrix, y = random_table(np.random.default_rng(seed), 500, 40)
    model = lgb.LGBMRegressor(n_estimators=10, n_jobs=1, verbose=-1)
    model.fit(matrix, y, categorical_feature=[4, 5])
    expected = permutation_importance(
        model, matrix, y, scoring="neg_mean_squared_error", n_repeats=3, random_state=seed
    )
    ours = KernelExplainer(model.booster_.model_to_string())
    donors = sklearn_permutations(len(y), 3, seed=seed)
    changes = ours.score_changes(matrix, [[j] for j in range(6)], matrix, donors)[:, 0]
    errors = ours.raw_scores(matrix) - y[:, None]
    added = ((errors + changes) ** 2 - errors**2).mean(axis=1)
    np.testing.assert_allclose(added, expected["importances"], atol=1e-9, rtol=0)


def test_kernels_run_where_no_cache_folder_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in each folder's place stops root too
    (tmp_path / "double.py").write_text(
        "from flockstep.compute.compiling import kernel, telling_of_compiling\n"
        "@kernel\ndef double(x):\n    return 2 * x\n"
        "with telling_of_compiling(print):\n    print(double(21), double(0.5))\n"
    )
    blocked = str(tmp_path / "__pycache__" / "below")
    places = {"HOME": blocked, "XDG_CACHE_HOME": blocked, "NUMBA_CACHE_DIR": blocked}
    environment = os.environ | places | {"TMPDIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, tmp_path / "double.py"], env=environment)
    assert printed.count(b"Compiling") == 1 and printed.strip().endswith(b"42 1.0")


def test_rows_that_share_a_pattern_get_their_own_values_in_every_batch(monkeypatch):
    monkeypatch.setattr("flockstep.model.forest.tree_shap.MAX_ROWS", 256)
    matrix, signal = random_table(np.random.default_rng(0), 700, 5)
    booster = train(matrix, signal, num_leaves=4)  # so that most rows repeat a pattern
    ours = KernelExplainer(booster.model_to_string())
    expected = library_shap(booster, matrix)
    for count in (0, 1, 256, 700):
        found = ours.shap_values(matrix[:count])
        np.testing.assert_allclose(found, expected[..., :count], atol=1e-9, rtol=0)
