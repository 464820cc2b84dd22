"""Every candidate makes sense, and its file gives the values that it was screened on."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from flockstep.loading import load_feature
from flockstep.scout import by_kind, families, formulas
from flockstep.scout.names import Names
from flockstep.scout.suggestions import written
from flockstep.scout.survey import Survey
from flockstep.tables.kinds import kind_of
from flockstep.tables.schema import Task

ROWS = 120
AWKWARD = 'np. "quoted" {0} \\ it\'s\nEvents(\u2028'


def survey_of(table, **names):
    return Survey(table, {n: kind_of(values) for n, values in table.items()}, Names(**names), ())


def pairs_in(survey):
    pairs = combinations([*formulas.amounts(survey), *families.family_sums(survey)], 2)
    return [*(t for pair in pairs for t in formulas.joined(*pair)), *formulas.years_between(survey)]


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)

    def gappy(values):
        return pd.Series(values).mask(rng.random(ROWS) < 0.1)

    def dates():
        return gappy(pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.uniform(0, 900, ROWS), "D"))

    table = {
        AWKWARD: gappy(rng.integers(9, size=ROWS)).astype("Int64"),
        "shares": rng.integers(10**10, 10**11, ROWS),
        "volume": rng.integers(10**10, 10**11, ROWS),
        **{f"PAY_{i}": gappy(rng.normal(1, 1, ROWS)) for i in (1, 2, 10)},
        **{side: gappy(rng.uniform(1, 2, ROWS)) for side in ("length", "width", "height")},
        **{f"has {x}": gappy(rng.random(ROWS) < 0.5).astype("boolean") for x in "abc"},
        **{f"q{i}": gappy(rng.choice(["{no}", "yes", "maybe"], ROWS)) for i in range(3)},
        **{
            f"{e}_{c}": gappy(rng.uniform(9, 50, ROWS))
            for e in ("to", "at")
            for c in ("lat", "lon")
        },
        "built": rng.integers(1950, 2000, ROWS),
        "first": dates(),
        "second": dates(),
        "shop": gappy(rng.choice(list("abcdefghijklmnop"), ROWS)),
        "note": gappy([f"a long note {'x' * i}" for i in range(ROWS)]),
    }
    return survey_of(pd.DataFrame(table))


def test_every_file_gives_the_values_that_were_screened(survey):
    terms = [*by_kind.spans(survey), *families.volumes(survey), *families.family_sums(survey)]
    awkward, pairs = survey.numbers[AWKWARD], pairs_in(survey)
    terms += [term for term in pairs if {AWKWARD, "shares", "built"} & set(term.inputs)]
    terms += [deep for term in [*terms[:3], *pairs[-9:]] for deep in formulas.joined(term, awkward)]
    ideas = [
        *(term.idea for term in terms),
        *by_kind.obvious_ideas(survey, Task.NUMERIC, ordered=False),
        *by_kind.sizes(survey),
        *families.family_ideas(survey),
        *formulas.group_ideas(survey, [awkward], Task.NUMERIC),
    ]
    suggestions = written(ideas, survey.spell)
    assert len({one.name for one in suggestions}) == len(ideas) > 80
    for idea, one in zip(ideas, suggestions, strict=True):
        feature = load_feature(one.source)
        assert (feature.name, feature.description) == (one.name, one.why)
        assert feature.readable == one.readable
        values = feature.fit_transform(survey.table[list(one.inputs)], pd.Series(np.arange(120.0)))
        for j, column in enumerate(idea.columns):
            found = values.iloc[:, j].to_numpy(float, na_value=np.nan)
            np.testing.assert_allclose(found, column.for_fold(0), rtol=1e-9, err_msg=one.source)
    assert {one.name for one in suggestions} >= {
        "Trend of PAY 1 to PAY 10",
        "Volume from length, width and height",
        "How many of has a, b and c are True",
        "Km from to lat and to lon to at lat and at lon",
        "Year of first minus built",
    }


def test_no_formula_mixes_units_or_does_sums_on_labels():
    rng = np.random.default_rng(0)
    small = ["day", "age", "tenure_years", "price", "shipping_cost", "gap", "zip_code", "month"]
    table = pd.DataFrame({name: rng.integers(1, 13, ROWS) for name in small})
    table = table.assign(latitude=rng.uniform(1, 12, ROWS), sold=rng.integers(2000, 2020, ROWS))

    def sums(**names):
        terms = pairs_in(survey_of(table, **names))
        assert not {"day", "zip_code", "month", "latitude", "sold"} & {
            name for term in terms for name in term.inputs
        }
        return {frozenset(t.inputs) for t in terms if " plus " in t.name or " minus " in t.name}

    years = frozenset(["age", "tenure_years"])
    assert sums() == {years, frozenset(["price", "shipping_cost"])}
    units = {"price": "$", "gap": "$", "shipping_cost": "€"}
    assert sums(units=units) == {years, frozenset(["price", "gap"])}


def test_a_forecast_gets_only_the_parts_of_a_date_that_have_often_come_round():
    survey = survey_of(pd.DataFrame({"day": pd.date_range("2024-01-01", periods=400)}))
    names = [next(by_kind.obvious_ideas(survey, Task.NUMERIC, ordered=o)).name for o in (0, 1)]
    assert names == ["month and weekday of day", "weekday of day"]
