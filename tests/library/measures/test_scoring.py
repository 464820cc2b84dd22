"""The measures rank features as their known parts in the target say they should."""

import numpy as np
import pandas as pd
import pytest

from flockstep.measures import importance
from flockstep.measures.bins import bin_categories, bin_numbers
from flockstep.measures.credit import share_credit
from flockstep.measures.remarks import remark
from flockstep.measures.results import MEASURES
from flockstep.measures.scoring import Scorer
from flockstep.measures.twins import find_twins
from flockstep.model.design import Column, build_design
from flockstep.model.quick import fit_design
from flockstep.stats.losses import Yardstick
from flockstep.tables.schema import Task
from tests.library.problems import columns_of, measure, problem_of, target_from

N = 2000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("task", list(Task))
def test_every_measure_orders_strong_weak_and_noise(task, rng):
    strong, weak, noise = rng.normal(size=(3, N))  # as many features as there are classes
    problem = problem_of(target_from(2 * strong + (weak > 0), task, rng), task)
    found, floors = measure(problem, noise=noise, weak=np.where(weak > 0, "a", None), strong=strong)
    for name in MEASURES:
        of = {feature: getattr(measures, name) for feature, measures in found.items()}
        assert of["strong"].low > of["weak"].high
        assert of["weak"].clears(getattr(floors, name))
        assert not of["noise"].clears(getattr(floors, name))
    assert remark(found["strong"], floors, []) == ""
    assert "noise" in remark(found["noise"], floors, [])


@pytest.mark.parametrize("task", list(Task))
def test_quick_gains_are_close_to_refits_without_each_feature(task, rng):
    a, b, c, shared, own = rng.normal(size=(5, N))
    features = {"a": a, "b": b, "c": c, "x": shared + 0.5 * own, "proxy": shared - 0.5 * own}
    problem = problem_of(target_from(a + b * (c > 0) + features["x"], task, rng), task)
    found, _ = measure(problem, **features)

    def fit(names):
        design = build_design(N, [columns_of(features[name]) for name in names])
        return fit_design(problem, design).scores

    with_all = fit(features)
    for name in features:
        without = fit([other for other in features if other != name])
        true = Yardstick(problem).compare(before=without, after=with_all)
        assert found[name].gain.value == pytest.approx(true.value, rel=0.2, abs=0.015)


@pytest.mark.parametrize(
    "copy",
    [lambda x: x, lambda x: -np.exp(x), lambda x: x + 0.03 * np.sin(1000 * x)],
    ids=["exact", "reversed", "noisy"],
)
def test_twins_gain_nothing_alone_and_are_measured_together(copy, rng):
    x, other = rng.normal(size=(2, N))
    problem = problem_of(target_from(x + x * other, Task.NUMERIC, rng))
    alone = measure(problem, x=x, other=other)[0]["x"]
    found, floors = measure(problem, x=x, twin=copy(x), other=other)
    assert [[twin.feature for twin in one.twins] for one in found.values()] == [[1], [0], []]
    for name in ("x", "twin"):
        assert abs(found[name].gain.value) < 0.01 * alone.gain.value
        assert found[name].joint.value == pytest.approx(alone.permutation.value, rel=0.1)
    assert "Can stand in for “twin”" in remark(found["x"], floors, ["twin"])


def test_a_category_and_its_numbering_are_twins_but_a_coarser_one_is_not(rng):
    level = rng.integers(12, size=N)
    problem = problem_of(target_from(np.sin(level), Task.NUMERIC, rng))
    found, _ = measure(problem, name=level.astype(str), code=level, coarse=(level // 4).astype(str))
    assert [len(one.twins) for one in found.values()] == [1, 1, 0]
    assert abs(found["name"].gain.value) < 0.002


def test_one_features_twins_are_those_that_the_whole_set_gives_it(rng):
    x, level = rng.normal(size=N), rng.integers(9, size=(3, N))
    near = np.where(rng.random(N) < 0.01, level[1], level[0])
    numbers = [[bin_numbers(x)], [bin_numbers(-x), bin_numbers(x**3)], [bin_numbers(level[0])]]
    features = [*numbers, *([bin_categories(codes)] for codes in (*level, near))]
    found = find_twins(features)
    assert [{twin.feature for twin in twins} for twins in found] == [
        *({1}, {0}, {3, 6}, {2, 6}, set(), set(), {2, 3})
    ]
    for place in range(len(features)):
        [alone] = find_twins([*features[:place], *features[place + 1 :], features[place]], 6)
        assert [t.similarity for t in alone] == pytest.approx([t.similarity for t in found[place]])


def test_an_interaction_is_named(rng):
    a, b = rng.integers(2, size=(2, N))
    found, floors = measure(problem_of(a ^ b ^ (rng.random(N) < 0.1), Task.BINARY), a=a, b=b)
    assert "interaction" in remark(found["a"], floors, [])


def test_a_candidate_is_measured_beside_the_accepted_set(rng):
    a, b = rng.normal(size=(2, N))
    scorer = Scorer(problem_of(target_from(a + b, Task.NUMERIC, rng)), [columns_of(a)])
    scores = scorer.measure_accepted().scores
    new, copy = (scorer.measure_candidate(columns_of(values), scores) for values in (b, 2 * a))
    assert new.gain.value == pytest.approx(1 / 2.25, abs=0.05)
    assert abs(copy.gain.value) < 0.005
    assert copy.twins[0].identical
    assert copy.mi.value == pytest.approx(new.mi.value, abs=0.05)


def test_a_feature_that_reads_labels_is_scored_as_each_fold_sees_it(rng):
    problem = problem_of(rng.normal(size=N))
    versions = [problem.y.copy() for _ in problem.folds]  # perfect on training rows alone
    for version, fold in zip(versions, problem.folds, strict=True):
        version[fold.test] = rng.normal(size=len(fold.test))
    measured = Scorer(problem, [[Column(tuple(versions), categorical=False)]]).measure_accepted()
    assert not measured.features[0].mi.clears(measured.floors.mi)
    assert not measured.features[0].permutation.clears(0)


def test_intervals_widen_when_rows_come_in_groups(rng):
    group = np.arange(N) // 40
    x = rng.normal(size=50)[group]
    y = x + 0.5 * rng.normal(size=50)[group]
    by_row, by_group = (measure(problem_of(y, units=u), x=x)[0]["x"] for u in (None, group))
    for name in MEASURES:
        assert getattr(by_group, name).error > 2 * getattr(by_row, name).error


def test_a_feature_that_is_constant_in_each_time_fold_still_counts(rng):
    season = np.arange(N) * 5 // N % 2
    problem = problem_of(3 * season + rng.normal(size=N), ordered=True)
    found, floors = measure(problem, season=season, noise=rng.normal(size=N))
    assert found["season"].permutation.clears(floors.permutation)
    assert found["season"].gain.clears(floors.gain)


@pytest.mark.parametrize("task", list(Task))
@pytest.mark.parametrize("n_rows", [10, 30])
def test_a_tiny_table_gets_finite_scores(task, n_rows, rng):
    x = rng.normal(size=n_rows)
    problem = problem_of(target_from(3 * x, task, rng), task)
    found, floors = measure(
        problem, x=x, pair=rng.normal(size=(n_rows, 2)), day=pd.date_range("2020", periods=n_rows)
    )
    estimates = [getattr(one, name) for one in found.values() for name in MEASURES]
    assert np.isfinite([[e.value, e.error] for e in estimates]).all()
    assert np.isfinite(list(vars(floors).values())).all()
    assert n_rows < 30 or found["x"].permutation.value > 0.2


@pytest.mark.parametrize("unit", [1e-25, 1e20])
def test_the_targets_unit_changes_no_share(unit, rng):
    x = rng.normal(size=500)
    y = target_from(x, Task.NUMERIC, rng)
    usual, scaled = (measure(problem_of(scale * y), x=x)[0]["x"] for scale in (1, unit))
    assert scaled.gain.value == pytest.approx(usual.gain.value, abs=0.05)
    assert scaled.permutation.value == pytest.approx(usual.permutation.value, abs=0.1)


def test_a_sample_of_a_huge_table_gives_the_same_answer(rng, monkeypatch):
    a, b = rng.normal(size=(2, 6000))
    problem = problem_of(target_from(a + b, Task.NUMERIC, rng))
    whole = measure(problem, a=a, b=a + b)[0]["b"]
    monkeypatch.setattr(importance, "MAX_CELLS", 4000)
    sample = measure(problem, a=a, b=a + b)[0]["b"]
    for name in ("permutation", "gain", "shap"):
        exact, sampled = getattr(whole, name), getattr(sample, name)
        assert sampled.error > exact.error
        assert sampled.value == pytest.approx(exact.value, abs=3 * sampled.error)


@pytest.mark.parametrize(
    ("worth", "expected"),
    [
        (lambda team: 6 * bool(team & {0, 1, 2}) + 3 * (3 in team), [2, 2, 2, 3]),
        (lambda team: 6 * (team >= {0, 1, 2}), [2, 2, 2, 0]),
        (lambda team: 4 * bool(team & {0, 1}) + (0 in team) + 2 * (team >= {2, 3}), [3, 2, 1, 1]),
    ],
    ids=["three found the same", "it takes all three", "overlap and synergy in pairs"],
)
def test_credit_is_the_shapley_value_in_simple_games(worth, expected):
    credit = share_credit(4, lambda team: np.array([10.0 - worth(team)]))
    np.testing.assert_allclose(np.ravel(credit), expected)


def test_on_a_wide_table_the_leading_gains_are_kept_and_noise_stays_under_the_floor(
    rng, monkeypatch
):
    a, own, *noise = rng.normal(size=(10, N))
    features = {"a": a, "proxy": a + 0.5 * own} | {f"noise {i}": x for i, x in enumerate(noise)}
    problem = problem_of(target_from(2 * a + own, Task.NUMERIC, rng), Task.NUMERIC)
    in_full, _ = measure(problem, **features)
    monkeypatch.setattr("flockstep.measures.gain.LEADING", 2)
    found, floors = measure(problem, **features)
    for name in ("a", "proxy"):
        assert found.pop(name).gain == in_full[name].gain
    assert not any(measures.gain.clears(floors.gain) for measures in found.values())
