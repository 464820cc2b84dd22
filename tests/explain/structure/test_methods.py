"""The arithmetic of each view, against libraries and planted truths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats.contingency import association
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from flockstep.errors import InputError
from flockstep.model.design import Column
from flockstep.tables.problem import build_problem
from flockstep.tables.schema import Task
from flockstep_explain.structure.methods.clusters import k_means
from flockstep_explain.structure.methods.components import principal_components, standard_of
from flockstep_explain.structure.methods.correlation import associations
from flockstep_explain.structure.methods.elimination import eliminate, on_rows, sizes_from
from flockstep_explain.structure.methods.mind_the_gap import UNKNOWN, mind_the_gap
from flockstep_explain.structure.reports.elimination import (
    EliminationStep,
    keeps,
    smallest_that_will_do,
)


def quiet(*_):
    pass


def numeric_problem(y):
    rows = np.arange(len(y))
    splits = pd.DataFrame({"y": y, "part": rows % 3, "unit": rows, "order": rows})
    return build_problem(splits, task=Task.NUMERIC, n_classes=0, ordered=False)


def as_features(matrix):
    return [[Column((values,), categorical=False)] for values in matrix.T]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_numbers_correlate_as_in_pandas(method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)).cumsum(axis=1) ** 3)
    frame[3] = 7.0
    found = associations([values for _, values in frame.items()], ranks=method == "spearman")
    np.testing.assert_allclose(found, frame.corr(method))


def test_categories_score_their_association_and_not_their_size():
    rng = np.random.default_rng(0)
    kind = pd.Series(rng.choice(list("abc"), 2000))
    echo = kind.mask(rng.random(2000) < 0.3, "d")
    ids = pd.Series(np.arange(2000)).astype("str")
    number = kind.map({"a": 0, "b": 5, "c": 1})
    found = associations([kind, echo, ids, number], ranks=False)[0]
    assert found[1] == pytest.approx(association(pd.crosstab(kind, echo)), abs=0.01)
    assert found[2] < 0.05
    assert found[[0, 3]] == pytest.approx(1)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(2, 6))
def test_components_are_scikit_learns(seed, width):
    rng = np.random.default_rng(seed)
    values = 1e3 + rng.normal(size=(60, width)) @ rng.normal(size=(width, width))
    points = standard_of(values).apply(values)
    found, theirs = principal_components(points), PCA().fit(scale(values))
    np.testing.assert_allclose(found.shares, theirs.explained_variance_ratio_, atol=1e-9)
    np.testing.assert_allclose(np.abs(found.weights), np.abs(theirs.components_), atol=1e-6)
    correlation = np.corrcoef(points @ found.weights[0], values.T)[0, 1:]
    np.testing.assert_allclose(found.loadings[0], correlation, atol=1e-9)


def test_constant_and_empty_columns_load_on_nothing():
    values = np.column_stack([np.arange(9.0), np.full(9, 0.1), np.full(9, np.nan)])
    found = principal_components(standard_of(values).apply(values))
    np.testing.assert_allclose(found.loadings[0], [1, 0, 0], atol=1e-9)


@pytest.mark.parametrize("unit", [1e-300, 1e307])
def test_a_columns_unit_changes_no_correlation_and_no_component(unit):
    values = np.random.default_rng(0).normal(size=(50, 3)).cumsum(axis=1)
    scaled, kinds = values * [unit, 1, 1], pd.Series(values[:, 0] > 0).astype("str")
    np.testing.assert_allclose(standard_of(scaled).apply(scaled), scale(values))
    usual, found = (
        associations([kinds, *map(pd.Series, table.T)], ranks=False) for table in (values, scaled)
    )
    np.testing.assert_allclose(found, usual)


def test_k_means_finds_how_many_clusters_there_are():
    truth = np.repeat([0, 1, 2], [90, 60, 30])
    points = 8 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(180, 3))
    assert k_means(points, 0, quiet).labels.tolist() == truth.tolist()
    with pytest.raises(InputError, match="only 3 different values"):
        k_means(np.eye(3)[truth] + 1e-13 * points, 4, quiet)


@given(st.integers(1, 500))
def test_elimination_steps_down_to_one(n):
    sizes = sizes_from(n)
    assert sizes == sorted(set(sizes), reverse=True)
    assert set(range(1, min(n, 12) + 1)) | {n} <= set(sizes)
    assert len(sizes) < 32


@pytest.mark.parametrize(
    ("kept", "size", "sentence"),
    [
        ([0.5, 0.992, 1.01, 1], 2, "2 of the 4 features keep 99% of the model's gain."),
        ([0.5, 0.99, 1.2, 1], 3, "3 of the 4 features do better than all of them together."),
        ([0.5, 0.7, 0.9, 1], 4, "The model needs every feature that it has."),
    ],
)
def test_the_suggested_size_is_measured_against_the_best_one(kept, size, sentence):
    steps = [EliminationStep(i, k, 0.01 * (k != 1), 0, 0, "") for i, k in enumerate(kept, 1)]
    step = smallest_that_will_do(steps)
    assert (step.size, keeps(step, 4)) == (size, sentence)


def test_elimination_keeps_the_signal_and_one_of_two_twins():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 5))
    x[:, 4] = x[:, 3]
    problem = numeric_problem(2 * x[:, 3] + x[:, 1] + 0.3 * rng.normal(size=900))
    found = eliminate(*on_rows(problem, as_features(x), np.arange(0, 900, 2)), quiet)
    gains = {step.size: step.gain.value for step in found.steps}
    assert found.order[:2] == [3, 1]
    assert gains[2] > 0.99 * gains[5] > gains[1]


def test_elimination_finds_no_gain_by_picking_among_noise():
    """Picking on all rows would make the best few of 100 random columns look useful."""
    rng = np.random.default_rng(0)
    features = as_features(rng.normal(size=(60, 100)))
    found = eliminate(numeric_problem(rng.normal(size=60)), features, quiet)
    assert max(step.gain.value for step in found.steps) < 0.08


@pytest.mark.parametrize("unknown", [0, 0.1])
def test_mind_the_gap_finds_planted_clusters_and_their_or_group(unknown):
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [150, 100, 80])
    any_of = np.eye(3)[rng.integers(3, size=330)] * (truth == 2)[:, None]
    noisy = np.repeat(np.eye(3)[truth][:, :2], 4, axis=1) != (rng.random((330, 8)) < 0.06)
    answers = np.column_stack([any_of, noisy, rng.random((330, 4)) < 0.5]).astype(float)
    answers[:, 3:][rng.random((330, 12)) < unknown] = UNKNOWN
    found = mind_the_gap(answers, 0, quiet)
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert ((0, 1, 2), "or") in [(group.members, group.join) for group in found.groups]
    assert max(member for group in found.groups for member in group.members) < 11


@pytest.mark.parametrize(("rows", "width", "rate"), [(30, 3, 0.5), (200, 12, 0.1), (500, 6, 0.5)])
def test_independent_answers_show_no_gap(rows, width, rate):
    answers = np.random.default_rng(1).random((rows, width)) < rate
    assert mind_the_gap(answers.astype(float), 0, quiet).groups == []
