import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information

from flockstep.measures.bins import bin_categories, bin_column, bin_numbers, bin_target
from flockstep.measures.information import (
    chance_level,
    joint_information,
    mutual_information,
)
from flockstep.tables.schema import Task
from tests.library.problems import columns_of, measure, problem_of, target_from

N = 2000


def mi(x, y):
    return mutual_information(x, y, np.arange(len(x.codes)))


@pytest.mark.parametrize("seed", range(12))
def test_it_is_scikit_learns_mi_less_its_expected_mi(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([30, 500, 5000])
    y = rng.integers(rng.choice([2, 9]), size=n)
    x = np.where(rng.random(n) < 0.5, y, rng.zipf(1.5, n) % rng.choice([3, 3000]))
    chance = expected_mutual_information(contingency_matrix(x, y, sparse=True), n)
    expected = max(mutual_info_score(x, y) - chance, 0)
    assert mi(bin_categories(x), bin_categories(y)).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("task", list(Task))
def test_constants_score_exactly_nothing_and_ids_about_nothing(task):
    rng = np.random.default_rng(0)
    problem = problem_of(target_from(rng.normal(size=N), task, rng), task)
    found, floors = measure(
        problem,
        constant=np.ones(N),
        missing=np.full(N, np.nan),
        number=np.arange(N),
        text=[f"id{i}" for i in range(N)],
    )
    assert found["constant"].mi.value == found["missing"].mi.value == found["text"].mi.value == 0
    assert found["number"].mi.value < floors.mi


@pytest.mark.parametrize(("r", "tolerance"), [(0.3, 0.2), (0.6, 0.08), (0.9, 0.08)])
def test_it_is_near_the_true_mi_of_two_normals(r, tolerance):
    x, noise = np.random.default_rng(0).normal(size=(2, 30_000))
    estimate = mi(bin_numbers(x), bin_numbers(r * x + (1 - r**2) ** 0.5 * noise))
    assert estimate.value == pytest.approx(-np.log(1 - r**2) / 2, rel=tolerance)


def test_the_interval_matches_the_spread_over_samples_and_noise_stays_under_the_floor():
    rng = np.random.default_rng(0)
    estimates, above = [], 0
    for x, noise, other in rng.normal(size=(300, 3, N)):
        target = bin_target(problem_of(x + noise > 0, Task.BINARY))
        estimates.append(mi(bin_numbers(x), target))
        above += mi(bin_numbers(other), target).value > chance_level(N, target)
    spread = np.std([estimate.value for estimate in estimates])
    assert np.mean([estimate.error for estimate in estimates]) == pytest.approx(spread, rel=0.2)
    assert above <= 9


def test_a_value_per_group_scores_only_what_it_says_about_other_groups():
    rng = np.random.default_rng(0)
    group = rng.integers(80, size=N)
    real, noise, own = rng.normal(size=(3, 80))[:, group]
    problem = problem_of(2 * real + own + 0.3 * rng.normal(size=N), units=group)
    found, floors = measure(problem, real=real, noise=noise, id=group.astype(str))
    assert found["real"].mi.clears(floors.mi)
    assert found["id"].mi.value < 1e-9
    assert not found["noise"].mi.clears(floors.mi)


def test_a_heavy_value_and_missing_values_get_bins_of_their_own():
    rng = np.random.default_rng(0)
    values = np.where(rng.random(30_000) < 0.97, 0, rng.normal(size=30_000))
    values[:50] = np.nan
    codes = bin_numbers(values).codes
    for special in (values == 0, np.isnan(values)):
        assert len(set(codes[special])) == 1
        assert codes[special][0] not in codes[~special]
    assert len(set(codes)) >= 8


@pytest.mark.parametrize("n_rows", [100, N])
def test_a_one_hot_block_scores_as_its_category(n_rows):
    rng = np.random.default_rng(0)
    level = rng.permutation(n_rows) % 20
    problem = problem_of(target_from(level % 3.0, Task.BINARY, rng), Task.BINARY)
    found, _ = measure(problem, category=level.astype(str), block=pd.get_dummies(level))
    assert found["block"].mi.value == pytest.approx(found["category"].mi.value)
    assert found["block"].twins[0].identical


@pytest.mark.parametrize("task", list(Task))
def test_several_columns_are_scored_jointly(task):
    rng = np.random.default_rng(0)
    pair, wide = rng.normal(size=(N, 2)), rng.normal(size=(N, 30))
    y = target_from(np.sign(pair.prod(axis=1)) + wide[:, :2].sum(axis=1), task, rng)
    problem = problem_of(y, task)
    target = bin_target(problem)

    def joint(values):
        columns = columns_of(values)
        return joint_information(problem, columns, [bin_column(problem, c) for c in columns])

    assert measure(problem, pair=pair)[0]["pair"].mi.value > 0.05
    assert joint(wide).value > 1.3 * mi(bin_numbers(wide[:, 0]), target).value
    assert not joint(rng.normal(size=(N, 30))).clears(chance_level(N, target))


def test_a_negative_category_is_missing_and_stays_inside_the_table():
    binned = bin_categories(np.array([0.0, 1.0, -1.0, np.nan]))
    assert (binned.codes.tolist(), binned.size) == ([0, 1, 2, 2], 3)
