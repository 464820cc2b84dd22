import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from flockstep.errors import InputError
from flockstep.vocabulary.notation import Notation
from flockstep_explain.workbench.analysis.conditions import Condition
from flockstep_explain.workbench.analysis.curves import class_curves
from flockstep_explain.workbench.analysis.direction import direction_of
from flockstep_explain.workbench.analysis.grids import build_grid
from flockstep_explain.workbench.analysis.lasso import Plane
from flockstep_explain.workbench.analysis.slices import weak_slices
from flockstep_explain.workbench.analysis.typed import typed_as_stored


@given(st.lists(st.none() | st.floats(-1e9, 1e9), min_size=1, max_size=150))
def test_every_grid_point_is_a_real_rows_value_and_every_row_is_counted(numbers):
    values = pd.Series(numbers, dtype=float)
    grid = build_grid(values, str)
    expected = [*grid.places, *[np.nan] * grid.has_missing]
    np.testing.assert_array_equal(values[grid.donors], expected)
    assert grid.counts.sum() == len(values)
    assert grid.has_missing == values.hasnans


def test_the_grid_covers_the_other_values_when_97_percent_hold_one():
    values = pd.Series([0.0] * 1940 + list(np.arange(1.0, 61)))
    places = build_grid(values, str).places
    assert (places[0], places[-1]) == (0, 60)
    assert np.diff(places).max() <= 5


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda x: x**3, "up"),
        (lambda x: -np.tanh(5 * x), "down"),
        (lambda x: 1.0 * (x > 0.3), "up"),
        (lambda x: 1.0 * (x < -0.9), "down"),
        (lambda x: x**2, "mixed"),
        (lambda x: 1e-4 * x, "flat"),
    ],
)
def test_direction(shape, expected):
    grid = build_grid(pd.Series(np.linspace(-1, 1, 500)), str)
    assert direction_of(grid, shape(grid.places), spread=1.0) == expected


def test_a_lasso_takes_what_lies_in_a_concave_outline():
    x, y = np.random.default_rng(0).uniform(-1, 3, (2, 5000))
    ell = np.array([[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]], float)
    expected = (x > 0) & (y > 0) & (np.maximum(x, y) < 2) & (np.minimum(x, y) < 1)
    np.testing.assert_array_equal(Plane(x, y).inside(ell), expected)
    triangle = np.array([[0, 0], [0, 2], [2, 0]], float)
    np.testing.assert_array_equal(Plane(x, y).inside(triangle), (x > 0) & (y > 0) & (x + y < 2))


@pytest.mark.parametrize("digits", [0, 1, 9])
def test_curves_agree_with_scikit_learn_whatever_the_ties(digits):
    rng = np.random.default_rng(digits)
    chances = rng.random(3000)
    truth, chances = rng.random(3000) < chances, chances.round(digits)
    curves = class_curves(truth, chances)
    assert curves.auc == pytest.approx(roc_auc_score(truth, chances))
    assert curves.average_precision == pytest.approx(average_precision_score(truth, chances))
    assert sum(part.rows for part in curves.calibration) == 3000
    assert len(curves.recall) <= 200


def noise_table(rng, rows=1500):
    table = pd.DataFrame(rng.normal(size=(rows, 6)), columns=list("abcdef"))
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, rows), "D")
    return table.assign(shop=rng.choice(list("wxyz"), rows), open=rng.random(rows) < 0.5, day=days)


def test_a_planted_weak_slice_comes_first():
    rng = np.random.default_rng(0)
    table = noise_table(rng)
    weak = (table["shop"] == "x") & table["open"]
    found = weak_slices(
        table, rng.normal(size=1500) ** 2 * (1 + 4 * weak.to_numpy()), np.arange(1500)
    )
    assert set(found[0].conditions) == {
        Condition("shop", "eq", "x"),
        Condition("open", "eq", "true"),
    }


def test_noise_seldom_has_a_weak_slice():
    rngs = [np.random.default_rng(seed) for seed in range(20)]
    found = [weak_slices(noise_table(r), r.normal(size=1500) ** 2, np.arange(1500)) for r in rngs]
    assert sum(map(bool, found)) <= 2


@pytest.mark.parametrize(
    ("values", "test", "value", "expected"),
    [
        ([1.0, None, 3.0], "ne", "1", [0, 0, 1]),
        (["a", None, "A.*"], "has", "a.*", [0, 0, 1]),
        (["00123", None, "123"], "eq", "00123", [1, 0, 0]),
        (pd.array([True, None, False]), "eq", "no", [0, 0, 1]),
        (pd.to_datetime(["2024-01-01", None, "2024-03-01"]), "ge", "2024-02-01", [0, 0, 1]),
        ([1.0, None, 3.0], "missing", "", [0, 1, 0]),
    ],
)
def test_conditions(values, test, value, expected):
    assert Condition("c", test, value).holds(pd.Series(values)).tolist() == expected


def test_an_amount_is_typed_as_it_is_shown_and_a_decimal_comma_is_refused():
    income = Notation("income", "$", 10_000)
    assert typed_as_stored("$83,000", income, is_number=True) == "8.3"
    with pytest.raises(InputError, match="not a number"):
        typed_as_stored("8,3", income, is_number=True)
