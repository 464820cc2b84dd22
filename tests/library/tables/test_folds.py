"""Folds are frozen, balanced, and never let a group, a day or the future across."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from flockstep.tables.prepare import prepare
from flockstep.tables.problem import HOLDOUT, UNLABELLED, build_problem
from flockstep.tables.schema import Setup

few = settings(suppress_health_check=list(HealthCheck), max_examples=15)
sizes = st.sampled_from([80, 400, 1500])


def events(n, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "customer": (rng.random(n) ** 2 * n / 5).astype(int),
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 30 * 24, n), "h"),
            "amount": rng.lognormal(size=n),
            "y": rng.permutation(np.arange(n) % 4 == 0),
        }
    )


def split(path, setup):
    prepared = prepare(path, setup)
    return prepared, build_problem(
        prepared.splits,
        task=prepared.task,
        n_classes=len(prepared.classes),
        ordered=prepared.ordered,
    )


@pytest.mark.parametrize(("n", "sealed"), [(999, 0), (1000, 200)])
def test_a_fifth_is_sealed_from_a_thousand_labelled_rows(saved, n, sealed):
    frame = pd.concat([events(n), events(50).drop(columns="y")])
    prepared, problem = split(saved(frame), Setup("y"))
    assert (prepared.splits["part"] == HOLDOUT).sum() == sealed
    assert problem.tested.tolist() == list(range(n - sealed))
    assert len(problem.folds) == 5


def test_every_fold_and_the_holdout_have_the_same_share_of_each_class(saved):
    splits = prepare(saved(events(2000)), Setup("y")).splits
    assert splits.groupby("part")["y"].mean().tolist() == [0.25] * 6


def test_every_fold_has_its_share_of_high_values(saved):
    splits = prepare(saved(events(500)), Setup("amount")).splits
    assert splits.nlargest(50, "y")["part"].value_counts().tolist() == [10] * 5


def test_the_same_file_gives_the_same_folds(saved):
    path = saved(events(300))
    assert prepare(path, Setup("y")).splits.equals(prepare(path, Setup("y")).splits)


@few
@given(n=sizes, seed=st.integers(0, 99), role=st.sampled_from(["group", "id"]))
def test_no_customer_is_on_both_sides(saved, n, seed, role):
    prepared, problem = split(saved(events(n, seed)), Setup("y", **{role: "customer"}))
    assert prepared.splits.groupby(prepared.frame["customer"])["part"].nunique().max() == 1
    for fold in problem.folds:
        assert not np.isin(problem.units[fold.test], problem.units[fold.train]).any()


def test_groups_of_very_different_sizes_still_give_even_folds(saved):
    splits = prepare(saved(events(20_000)), Setup("y", group="customer")).splits
    parts = splits.groupby("part")["y"]
    np.testing.assert_allclose(parts.size(), [4000, *[3200] * 5], rtol=0.02)
    np.testing.assert_allclose(parts.mean(), 0.25, atol=0.01)


@few
@given(n=sizes, seed=st.integers(0, 99))
def test_each_fold_trains_on_earlier_days_and_the_holdout_is_last(saved, n, seed):
    prepared, problem = split(saved(events(n, seed)), Setup("y", time="at"))
    times = prepared.frame["at"]
    assert times.iloc[problem.rows].is_monotonic_increasing
    days = times.dt.floor("D").to_numpy()
    for fold in problem.folds:
        assert days[problem.rows[fold.train]].max() < days[problem.rows[fold.test]].min()
    sealed = days[prepared.splits["part"] == HOLDOUT]
    assert len(sealed) == pytest.approx(n / 5 if n >= 1000 else 0, rel=0.2)
    assert (sealed > days[problem.rows].max()).all()


def test_a_row_without_a_time_is_not_scored(saved):
    frame = events(100)
    frame.loc[3, "at"] = pd.NaT
    prepared = prepare(saved(frame), Setup("y", time="at"))
    assert np.flatnonzero(prepared.splits["part"] == UNLABELLED).tolist() == [3]
    assert "No “at” in 1 row: left out of scoring." in prepared.notes


@pytest.mark.parametrize(
    ("change", "setup"),
    [
        ({"customer": np.arange(90) % 3}, Setup("y", group="customer")),
        ({"y": np.arange(90) < 3}, Setup("y")),
        ({"at": 2020 + np.arange(90) % 4}, Setup("y", time="at")),
    ],
)
def test_too_few_groups_periods_or_rows_of_a_class_give_fewer_folds(saved, change, setup):
    prepared, problem = split(saved(events(90).assign(**change)), setup)
    assert len(problem.folds) == 3
    assert all(len(set(problem.y[fold.train])) == 2 for fold in problem.folds)
    assert any("so there are 3" in note for note in prepared.notes)
