"""Values and contributions as people know them, with no database."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep.stats.losses import predictions
from flockstep.tables.schema import Task
from flockstep.vocabulary.contributions import (
    contribution_text,
    of_predictions,
    prediction_text,
    readable_contributions,
)
from flockstep.vocabulary.notation import Notation
from flockstep.vocabulary.recognition import one_hot_blocks, shows_as_inputs, without_stem
from flockstep.vocabulary.terms import Concept, Term, Vocabulary

DOLLARS = Notation("income", "$", 10_000, quantity=True)
WORDS = Vocabulary(
    terms=(
        Term(7, "income", (DOLLARS,), ("income",)),
        Term(8, "colour", (Notation("red"), Notation("rose")), one_hot=True),
        Term(9, "latitude", (Notation("lat"),), ("lat",), display=("town", Notation("town"))),
    ),
    concepts=(Concept("place", (7, 9)),),
    target=Notation("price", "$", 1000),
    classes=(),
)


@pytest.mark.parametrize(
    ("notation", "stored", "text"),
    [
        (DOLLARS, 8.3, "$83,000"),
        (DOLLARS, -0.12, "−$1,200"),
        (DOLLARS, 0.00125, "$12.50"),
        (DOLLARS, np.nan, "missing"),
        (Notation("age", "years"), 7, "7 years"),
        (Notation("share", "%", 100), 0.125, "12.5%"),
        (Notation("built"), 1987.0, "1987"),
        (Notation("longitude"), -122.23, "−122.23"),
        (Notation("pool", yes_no=True), 1.0, "yes"),
        (Notation("pool"), np.False_, "no"),
        (Notation("quality", labels={"1": "poor"}), 1.0, "poor"),
        (Notation("veneer"), "None", "None"),
        (Notation("zip"), "00123", "00123"),
        (Notation("day"), pd.Timestamp("2020-03-01"), "2020-03-01"),
    ],
)
def test_a_value_is_written_as_people_know_it(notation, stored, text):
    assert notation.texts(pd.Series([stored])) == [text]


def test_a_frozen_vocabulary_shows_new_rows():
    words = Vocabulary.from_json(json.loads(json.dumps(WORDS.to_json())))
    table = pd.DataFrame({"income": [8.3, None], "lat": [1.0, 2.0], "town": ["Ely", None]})
    hot = pd.DataFrame({"a": [0.0, 0.0], "b": [1.0, 0.0]})
    assert words == WORDS
    assert [term.texts(table, hot) for term in words.terms] == [
        ["$83,000", "missing"],
        ["rose", "other"],
        ["Ely", "missing"],
    ]
    assert words.term(7).axis(table, hot)[0] == pytest.approx(83_000)
    assert words.term(9).axis(table, hot).tolist() == [1, 2]


def test_a_concept_adds_up_and_opens():
    place, colour = WORDS.reasons([2.0, -3.0, 5.0], ["$1", "red", "Ely"])
    assert (place.name, place.contribution, colour.contribution) == ("place", 7, -3)
    assert [(part.feature, part.value) for part in place.parts] == [(9, "Ely"), (7, "$1")]
    assert WORDS.fold(np.array([[2.0], [-3.0], [5.0]])).tolist() == [[7], [-3]]


@given(st.integers(0, 1000), st.sampled_from([1, 3, 4]), st.sampled_from([0.0, 0.1, 3.0]))
def test_contributions_add_up_to_the_probability(seed, outputs, size):
    rng = np.random.default_rng(seed)
    task = Task.BINARY if outputs == 1 else Task.MULTICLASS
    base, raw = rng.normal(size=outputs), size * rng.normal(size=(outputs, 3, 5))
    raw[:, 1] = 0
    start, parts = of_predictions(task, base, raw)
    expected = predictions(task, base + raw.sum(axis=1).T).T
    np.testing.assert_allclose(start + parts.sum(axis=1), expected, atol=1e-7)
    assert not parts[:, 1].any()
    assert max(side.clip(0).sum(axis=1).max() for side in (parts, -parts)) < 1 + 1e-7
    assert outputs > 1 or (np.sign(parts) == np.sign(raw)).all()


def test_pushes_that_cancel_stay_within_a_hundred_points():
    raw = np.array([[[9.0], [3.0], [-12.0]]])
    parts = of_predictions(Task.BINARY, np.zeros(1), raw)[1]
    assert parts.ravel().tolist() == pytest.approx([0.75, 0.25, -1])


@pytest.mark.parametrize(
    ("value", "chance", "change"),
    [
        (0.384, "38%", "+38.4 points"),
        (0.012, "1.2%", "+1.2 points"),
        (0.00021, "0.021%", "+0.02 points"),
        (0.9981, "99.81%", "+99.8 points"),
        (0.0, "0%", "+0.0 points"),
    ],
)
def test_a_rare_class_keeps_its_digits(value, chance, change):
    words = replace(WORDS, classes=("honest", "fraud"))
    assert (prediction_text(words, value), contribution_text(words, value)) == (chance, change)


def test_numeric_contributions_are_in_the_targets_units():
    start, parts = readable_contributions(
        WORDS, Task.NUMERIC, np.ones(1), np.full((1, 3, 1), 12.41)
    )
    assert start[0, 0] == 1000
    assert contribution_text(WORDS, parts[0, 0, 0]) == "+$12,400"


NUMBER = pd.Series([*np.linspace(1, 50, 40), np.nan])
CABIN = pd.Series(
    [f"{deck}{number}" for deck in "ABC" for number in range(9)] + [None], dtype="str"
)


@pytest.mark.parametrize(
    ("column", "output", "as_input"),
    [
        (NUMBER, (NUMBER - 20) / 3, True),
        (NUMBER, np.log(NUMBER).fillna(2), True),
        (NUMBER, NUMBER.clip(upper=46), True),
        (NUMBER, NUMBER.replace(1, 25), True),
        (NUMBER, 51 - NUMBER, False),
        (NUMBER, (NUMBER - 25).abs(), False),
        (NUMBER, (NUMBER > 30).astype(int), False),
        (NUMBER, NUMBER.isna(), False),
        (CABIN, pd.get_dummies(CABIN, prefix="cabin"), True),
        (CABIN, pd.get_dummies(CABIN, prefix="cabin").iloc[:, :4], True),
        (CABIN, CABIN.fillna("none"), True),
        (CABIN, pd.Series(pd.factorize(CABIN)[0]), True),
        (CABIN, pd.get_dummies(CABIN.str[0], prefix="deck"), False),
        (CABIN, CABIN.str[0], False),
        (CABIN, CABIN.str[1].astype(float), False),
    ],
)
def test_only_a_re_expression_is_shown_as_its_input(column, output, as_input):
    assert shows_as_inputs(column.to_frame(), pd.DataFrame(output)) is as_input


def test_one_hot_names_give_their_values():
    assert without_stem(["colour_red", "colour_rose"]) == ["red", "rose"]
    flags = pd.DataFrame({"has_pool": [1, 0, 0], "has_lift": [0, 1, 0]})
    table = pd.get_dummies(pd.DataFrame({"sea_side": ["in_land", "bay", "isle"]})).join(flags)
    assert one_hot_blocks(table) == {"sea_side": list(table.columns[:3])}
