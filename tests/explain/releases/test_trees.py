"""Scores and SHAP values with unknown values, against LightGBM and against the definitions."""

import itertools
import math

import lightgbm
import numpy as np
import pytest

from flockstep.model.forest.released import shap_values
from flockstep.release.trees import UNKNOWN, Trees


def fitted(seed, classes):
    """Columns: a number, a number with gaps, a yes or no, a category, and one that is unused."""
    rng = np.random.default_rng(seed)
    x = np.c_[rng.normal(size=(600, 2)), rng.integers(0, [2, 40, 1], (600, 3))]
    y = x[:, 0] * (1 + x[:, 2]) + np.abs(x[:, 1]) + x[:, 3] % 3 + rng.normal(size=600)
    x[rng.random(600) < 0.2, 1] = np.nan
    settings = {"num_leaves": 12, "min_data_per_group": 5, "verbosity": -1, "num_threads": 1}
    if classes:
        y, settings = np.digitize(y, [1, 3]), settings | {"objective": "multiclass", "num_class": 3}
    booster = lightgbm.train(settings, lightgbm.Dataset(x, y, categorical_feature=[3]), 4)
    x[:10, 0], x[5:15, 3], x[15:20, 3] = np.nan, np.nan, 99
    return booster, x[:60], rng


@pytest.mark.parametrize(("seed", "classes"), [(0, False), (1, False), (2, True)])
def test_scores_and_shap_values_follow_their_definitions(seed, classes):
    booster, x, rng = fitted(seed, classes)
    trees = Trees(booster.model_to_string())
    assert trees.raw_scores(x) == pytest.approx(booster.predict(x, raw_score=True).reshape(60, -1))
    theirs = booster.predict(x, pred_contrib=True).reshape(len(x), -1, 6).transpose(1, 2, 0)

    def hiding(matrix, columns):
        return np.where(np.isin(range(5), columns), UNKNOWN, matrix)

    assert trees.raw_scores(hiding(x, [4])) == pytest.approx(trees.raw_scores(x))
    assert shap_values(trees, hiding(x, [4])) == pytest.approx(theirs[:, :-1])
    assert trees.raw_scores(hiding(x, range(5))) == pytest.approx(theirs[:, -1].T)

    gappy = np.where(rng.random(x.shape) < 0.3, UNKNOWN, x)
    hidden = [some for size in range(6) for some in itertools.combinations(range(5), size)]
    worth = {frozenset(some): trees.raw_scores(hiding(gappy, some)).T for some in hidden}
    exact = np.zeros((trees.n_outputs, 5, len(x)))
    for some, without in worth.items():
        for j in some:
            exact[:, j] += (worth[some - {j}] - without) / (5 * math.comb(4, len(some) - 1))
    found = shap_values(trees, gappy)
    assert found == pytest.approx(exact) and not found[:, (gappy == UNKNOWN).T].any()
    low, high = trees.bounds(gappy)
    assert (low - 1e-9 <= trees.raw_scores(x)).all() and (trees.raw_scores(x) <= high + 1e-9).all()
    assert trees.raw_scores(gappy[7:8]).tolist() == trees.raw_scores(gappy)[7:8].tolist()


def test_a_model_with_no_split_has_one_score():
    rows = lightgbm.Dataset(np.zeros((30, 1)), np.full(30, 3.0))
    booster = lightgbm.train({"verbosity": -1, "num_threads": 1}, rows, 2)
    trees, unknown = Trees(booster.model_to_string()), np.array([[UNKNOWN]])
    assert trees.raw_scores(unknown) == 3 and shap_values(trees, unknown) == 0
