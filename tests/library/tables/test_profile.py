"""Profiles count every row once, speak in the column's units, and are not fooled by chance."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep.tables.bins import MAX_BARS
from flockstep.tables.kinds import kind_of
from flockstep.tables.problem import Problem
from flockstep.tables.profile import Bar, profile_column
from flockstep.tables.schema import Task

N = 2000


def profile(values, y, classes=("no", "yes")):
    values, rows = pd.Series(values), np.arange(len(y))
    task = {0: Task.NUMERIC, 2: Task.BINARY}.get(len(classes), Task.MULTICLASS)
    problem = Problem(task, np.asarray(y), len(classes), (), rows, rows)
    return profile_column(values, kind_of(values), problem, classes)


@pytest.mark.parametrize("classes", [(), ("no", "yes"), ("a", "b", "c")])
def test_ids_noise_and_constants_have_no_strength(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(0, len(classes), N) if classes else rng.normal(size=N)
    assert profile([f"K{i}" for i in range(N)], y, classes).strength == 0
    assert profile(np.ones(N), y, classes).strength == 0
    for noise in (lambda: rng.normal(size=N), lambda: rng.integers(0, 400, N).astype(str)):
        assert np.mean([profile(noise(), y, classes).strength for _ in range(20)]) < 0.02
    assert profile(y, y, classes).strength > 0.95


def test_strength_is_about_the_correlation_and_sees_curves():
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    assert profile(x, 0.6 * x + 0.8 * noise, ()).strength == pytest.approx(0.6, abs=0.02)
    assert profile(x, np.abs(x), ()).strength > 0.9


def test_a_rare_value_beside_a_common_one_is_seen():
    amounts = np.r_[np.zeros(1940), np.linspace(100, 900, 60)]
    seen = profile(amounts, (amounts > 0).astype(int))
    assert seen.strength == 1
    assert len(seen.bars) > 4


def test_missing_values_are_a_bar_and_can_carry_the_signal():
    seen = profile([*range(55), *[np.nan] * 5], [0] * 55 + [1] * 5)
    assert seen.bars[-1] == Bar("missing", 5, 1.0)
    assert seen.bars[:2] == (Bar("under 10", 10, 0.0), Bar("10 to 19", 10, 0.0))
    assert (seen.missing, seen.distinct) == (pytest.approx(5 / 60), 55)
    assert (seen.summary, seen.strength) == ("0 to 54, median 27", 1)


def test_booleans_are_no_yes_and_missing():
    seen = profile(pd.array([True, False, None, True], "boolean"), [1, 0, 0, 0])
    assert seen.bars == (Bar("no", 1, 0.0), Bar("yes", 2, 0.5), Bar("missing", 1, 0.0))


def test_dates_fall_into_calendar_periods():
    seen = profile(pd.date_range("2024-01-01", "2024-06-30"), np.arange(182.0), ())
    assert seen.bars[:2] == (Bar("2024-01", 31, 15.0), Bar("2024-02", 29, 45.0))


def test_bars_show_the_class_that_the_column_tells_most_about():
    seen = profile(["fur", "fur", "bare", "bare", "bare", "bare"], [2, 2, 0, 1, 0, 1], "abc")
    assert (seen.target_label, seen.bars) == ("c", (Bar("bare", 4, 0.0), Bar("fur", 2, 1.0)))


@given(
    st.one_of(
        st.lists(cells, min_size=size, max_size=60)
        for size in (2, 20)
        for cells in (
            st.floats(width=32),
            st.integers(-(2**63), 2**63 - 1),
            st.none() | st.text(),
            st.none() | st.datetimes(),
        )
    )
)
def test_any_column_gives_a_few_bars_that_hold_every_row(values):
    seen = profile(values, np.arange(len(values)) % 2)
    assert sum(bar.count for bar in seen.bars) == len(values)
    assert len(seen.bars) <= MAX_BARS + 1
    assert 0 <= seen.strength <= 1
    json.dumps(asdict(seen), allow_nan=False)
