"""Copies of a row share a fold. Rows that are equal by nature are dealt like any others."""

import numpy as np
import pandas as pd
import pytest

from flockstep.tables.copies import find_copies
from flockstep.tables.prepare import prepare
from flockstep.tables.problem import HOLDOUT
from flockstep.tables.schema import Setup
from tests.support.tables import houses


def codes(rng, rows, columns, levels):
    return pd.DataFrame(rng.integers(0, levels, (rows, columns)))


def products(rng, rows):
    catalogue = pd.DataFrame({"name": range(200), "price": rng.random(200), "kg": rng.random(200)})
    return catalogue.iloc[rng.integers(0, 200, rows)].reset_index(drop=True)


def reviews(rng, rows):
    return pd.DataFrame({"text": [f"the soup was number {n}" for n in rng.permutation(rows)]})


def label(rng, inputs, kind):
    first = inputs.iloc[:, 0].rank(pct=True).to_numpy()
    return {
        "noisy": rng.random(len(first)) < 0.15 + 0.7 * first,
        "rare": rng.random(len(first)) < 0.03,
        "certain": first > 0.5,
        "amount": first + rng.normal(size=len(first)),
    }[kind].astype(float)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["noisy", "rare", "certain", "amount"])
@pytest.mark.parametrize(
    "make",
    [
        lambda rng: pd.DataFrame(rng.normal(size=(600, 4))),
        lambda rng: pd.DataFrame(rng.normal(size=(600, 1))),
        lambda rng: codes(rng, 600, 7, 4),
        lambda rng: codes(rng, 600, 20, 2),
        lambda rng: reviews(rng, 600),
    ],
)
def test_copies_are_found(make, kind, seed):
    rng = np.random.default_rng(seed)
    inputs = make(rng)
    y = label(rng, inputs, kind)
    for rows in (np.tile(np.arange(600), 3), np.r_[:600, :60], np.r_[:600, [*range(15)] * 40]):
        first = find_copies(inputs.iloc[rows], y[rows])
        assert (first == first[rows]).all() and len(set(first)) > 570


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["noisy", "rare", "certain", "amount"])
@pytest.mark.parametrize(
    "make",
    [
        lambda rng: codes(rng, 2000, 3, 3),
        lambda rng: codes(rng, 2000, 4, 5),
        lambda rng: codes(rng, 300, 8, 2),
        lambda rng: codes(rng, 2000, 1, 500),
        lambda rng: pd.get_dummies(codes(rng, 2000, 3, 4).astype(str)),
    ],
)
def test_rows_of_a_few_coarse_columns_are_no_copies(make, kind, seed):
    rng = np.random.default_rng(seed)
    inputs = make(rng)
    first = find_copies(inputs, label(rng, inputs, kind))
    assert (first != np.arange(len(first))).mean() < 0.01


@pytest.mark.parametrize("kind", ["noisy", "rare", "amount"])
def test_sales_of_one_product_are_no_copies(kind):
    rng = np.random.default_rng(0)
    inputs = products(rng, 3000)
    assert (find_copies(inputs, label(rng, inputs, kind)) == np.arange(3000)).all()


def test_an_equal_amount_gives_away_a_copy_among_sales():
    rng = np.random.default_rng(0)
    inputs, rows = products(rng, 3000), np.tile(np.arange(3000), 2)
    assert (find_copies(inputs.iloc[rows], label(rng, inputs, "amount")[rows]) == rows).all()


def test_a_coarse_table_that_was_tripled_is_dealt_in_threes():
    rng = np.random.default_rng(0)
    inputs, rows = codes(rng, 500, 3, 5), np.tile(np.arange(500), 3)
    first = find_copies(inputs.iloc[rows], label(rng, inputs, "noisy")[rows])
    assert set(np.unique(first, return_counts=True)[1]) == {3}
    assert (inputs.to_numpy()[rows] == inputs.to_numpy()[rows][first]).all()


def test_a_missing_measurement_is_no_sign_of_a_copy():
    x = np.r_[np.random.default_rng(0).normal(size=55), [np.nan] * 5]
    assert (find_copies(pd.DataFrame({"x": x}), np.nan_to_num(x, nan=50)) == np.arange(60)).all()


def test_empty_rows_repeat_by_nature_beside_copies():
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame(np.r_[np.tile(rng.normal(size=(300, 3)), (2, 1)), np.zeros((601, 3))])
    y = np.r_[np.tile(rng.integers(0, 2, 300), 2), rng.integers(0, 2, 601)].astype(float)
    assert (find_copies(inputs, y) == np.r_[:300, :300, 600:1201]).all()


@pytest.mark.parametrize(
    ("beside", "setup"),
    [
        ({}, {}),
        ({"row_id": np.arange(1500)}, {}),
        ({"ref": np.arange(1500) // 2}, {"id": "ref"}),
        ({"exported": np.arange(1500) // 500}, {"exclude": ("exported",)}),
        (
            {"street": np.tile(np.where(np.arange(500) % 2, np.arange(500), np.nan), 3)},
            {"group": "street"},
        ),
    ],
)
def test_copies_straddle_neither_folds_nor_the_holdout(saved, beside, setup):
    table = houses(500).assign(age=lambda t: t["age"].mask(t["age"] < 9))
    thrice = pd.concat([table] * 3, ignore_index=True).assign(**beside)
    prepared = prepare(saved(thrice), Setup("price", **setup))
    splits = prepared.splits
    assert (splits.groupby(np.arange(1500) % 500)[["part", "unit"]].nunique() == 1).all(axis=None)
    assert "id" not in setup or splits.groupby(thrice["ref"])["part"].nunique().max() == 1
    assert (splits["part"] == HOLDOUT).mean() == pytest.approx(0.2, abs=0.02)
    assert any(note.startswith("Copies of a row are kept in its fold") for note in prepared.notes)
