import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from flockstep_crowd.methods.language.passages import embed_passages
from flockstep_crowd.methods.stand_ins import ridge
from flockstep_crowd.methods.stand_ins.stand_in import train_stand_in


def first(count, truth):
    return np.where(np.arange(len(truth)) < count, truth, np.nan)


def test_it_answers_for_texts_that_nobody_labelled():
    food = ["The soup was cold", "Great pasta", "The steak was fine", "We had dessert"]
    room = ["we sat outside", "it was a Friday", "parking was easy"]
    staff = ["the waiter was rude", "staff ignored us", "prices are fair", "the wine list is long"]
    parts = np.random.default_rng(0).permutation(list(itertools.product(food, room, staff)))
    truth = np.isin(parts[:, 2], staff[:2])
    stand_in = train_stand_in(embed_passages([", ".join(p) for p in parts]), first(30, truth))
    assert stand_in.quality.usable and stand_in.quality.labelled == 30
    assert ((stand_in.probabilities > 0.5) == truth).all()


def test_it_learns_from_columns_of_any_kind():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "size": np.where(random.random(300) < 0.1, np.nan, random.lognormal(size=300)),
            "kind": random.choice(["flat", "house", None], 300),
            "built": pd.date_range("2000-01-01", periods=300),
            "empty": np.nan,
        }
    )
    truth = ((table["size"] > 0.7) & (table["kind"] == "house")).to_numpy()
    stand_in = train_stand_in(table, first(120, truth))
    assert stand_in.quality.usable
    assert roc_auc_score(truth[120:], stand_in.probabilities[120:]) > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_never_usable_nor_confident(seed):
    random = np.random.default_rng(seed)
    stand_in = train_stand_in(random.normal(size=(60, 384)), random.integers(2, size=60) * 1.0)
    assert (
        not stand_in.quality.usable
        and stand_in.quality.low < stand_in.quality.auc < stand_in.quality.high
    )
    assert "not good enough" in stand_in.quality.reason


@pytest.mark.parametrize("yes", [0, 1, 7])
def test_too_few_of_one_answer_are_not_trusted(yes):
    truth = (np.arange(50) < yes) * 1.0
    stand_in = train_stand_in(truth[:, None], truth)
    assert not stand_in.quality.usable and stand_in.quality.auc is None
    assert f"there are {yes} and {50 - yes}" in stand_in.quality.reason


@pytest.mark.parametrize("dimensions", [3, 40])
def test_left_out_scores_are_those_of_refitting_without_the_row(monkeypatch, dimensions):
    monkeypatch.setattr(ridge, "_PENALTIES", np.array([0.5]))
    random = np.random.default_rng(0)
    inputs, y = random.normal(size=(15, dimensions)) + 2, random.normal(size=15)
    model = Ridge(alpha=0.5 * inputs.var(axis=0).sum())
    expected = [
        model.fit(np.delete(inputs, i, 0), np.delete(y, i)).predict(inputs[[i]])[0]
        - np.delete(y, i).mean()
        for i in range(15)
    ]
    assert ridge.fit_ridge(inputs, y[:, None]).left_out[:, 0] == pytest.approx(expected)
