import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from flockstep.errors import InputError
from flockstep.model import quick
from flockstep.model.values import FeatureValues
from flockstep.stats.estimates import Estimate
from flockstep.tables.schema import Task
from flockstep.verdicts import refit
from flockstep.verdicts.refit import scores_of
from flockstep.verdicts.wording import gain_text
from tests.support.made_up import made_up
from tests.support.verdicts import USELESS, Trials, problem_of

ROWS = 900


def target(task, score, rng):
    noisy = score + rng.normal(size=len(score))
    if task is Task.NUMERIC:
        return noisy
    return np.digitize(noisy, [0] if task is Task.BINARY else [-1, 1])


def world(task):
    """`age` and `town` are accepted. `size`, `shop` and `side` (with age) matter too."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["age", "size", "side"])
    town, shop = rng.integers(0, 5, ROWS), rng.integers(0, 40, ROWS)
    table["town"], table["shop"] = np.array(list("abcde"))[town], shop
    score = table["age"] * (1 + table["side"]) + 0.7 * table["size"] + (town - 2) / 2
    y = target(task, score.to_numpy() + rng.normal(size=40)[shop], rng)
    return table, Trials(table, problem_of(y, task), ["age", "town"])


@pytest.fixture(scope="module", params=Task)
def any_task(request):
    return world(request.param)


@pytest.fixture(scope="module")
def numeric():
    return world(Task.NUMERIC)


@pytest.mark.parametrize("column", ["size", "side"])
def test_the_probe_finds_an_effect_and_an_interaction(any_task, column):
    table, trials = any_task
    noise = np.random.default_rng(1).normal(size=ROWS)
    found, _ = trials.batch([table[column], noise]).verdicts
    assert (found.status, found.finding.step) == ("accepted", "probe")


def test_a_slope_that_differs_by_category_is_found():
    rng = np.random.default_rng(0)
    town, dose = rng.integers(0, 8, ROWS), rng.normal(size=ROWS)
    y = town + dose * np.array([1, -1, -1, 1, 1, -1, -1, 1])[town] / 2 + rng.normal(size=ROWS)
    trials = Trials(pd.DataFrame({"town": town.astype(str)}), problem_of(y, Task.NUMERIC))
    assert trials.verdict(dose).status == "accepted"


def test_a_useful_category_is_accepted_as_text_one_hot_or_target_encoded(any_task):
    table, trials = any_task
    shop = table["shop"]
    for form in (shop.astype(str), pd.get_dummies(shop), trials.target_encoded(shop.to_numpy())):
        assert trials.verdict(form).status == "accepted"


def test_a_useful_column_is_found_among_useless_and_known_ones(any_task):
    table, trials = any_task
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, 8)))
    assert trials.verdict(noise.assign(a=table["age"], b=table["size"], c=1)).status == "accepted"


def test_a_question_answered_for_a_quarter_of_the_rows_is_found(numeric):
    table, trials = numeric
    answers = (table["size"] > 0).astype("boolean").where(np.arange(ROWS) % 4 == 0)
    assert trials.verdict(answers).status == "accepted"


def test_the_refit_finds_what_only_the_trees_can_use():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["north", "east"])
    diagonal = table["north"] - table["east"]
    y = (np.abs(diagonal) < 0.5) + rng.normal(0, 0.3, ROWS)
    assert (
        Trials(table, problem_of(y.to_numpy(), Task.NUMERIC)).verdict(diagonal).status == "accepted"
    )


def test_accepted_and_declined_features_show_the_gain_of_a_refit(numeric, monkeypatch):
    monkeypatch.setattr(refit, "ROWS_TO_STOP_EARLY", ROWS + 1)
    table, trials = numeric
    before = scores_of(trials.problem, trials.accepted)
    for values, status in (table["size"], "accepted"), (np.sin(table.index**2), "declined"):
        member = trials.member(values)
        (verdict,) = trials.batch([member]).verdicts
        after = scores_of(trials.problem, [*trials.accepted, member])
        gain = trials.judge.layout.yardstick.compare(before=before, after=after)
        assert verdict.status == status and gain_text(gain) in verdict.message
        assert verdict.gain.value == pytest.approx(gain.value)


def test_a_hopeless_refit_stops_after_two_folds(monkeypatch):
    x, useful, useless, noise = np.random.default_rng(0).normal(size=(4, ROWS))
    trials = Trials(pd.DataFrame({"x": x}), problem_of(x + useful / 2 + noise, Task.NUMERIC))
    assert not trials.verdict(useful).finding.stopped_early
    started, real = [], quick.FoldFit
    monkeypatch.setattr(quick, "FoldFit", lambda *a, **k: started.append(1) or real(*a, **k))
    assert "on two of the folds" in trials.verdict(useless).message
    assert len(started) == 2


def test_a_date_is_not_said_to_repeat_a_feature_that_is_fitted_on_each_past():
    rng, day = np.random.default_rng(0), np.repeat(np.arange(90), 10)
    shop = rng.integers(0, 4, ROWS)
    problem = problem_of(shop + rng.normal(size=ROWS), Task.NUMERIC, by=day, ordered=True)
    trials = Trials(pd.DataFrame({"shop": shop}), problem)
    means = [pd.Series(problem.y[f.train]).groupby(shop[f.train]).mean() for f in problem.folds]
    encoded = FeatureValues(tuple(pd.DataFrame(mean.to_numpy()[shop]) for mean in means))
    trials.accepted = [trials.member(encoded)]
    assert trials.verdict(day).twin is None


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda t: np.exp(t["age"]), "Same ordering as “age”, and"),
        (lambda t: 2020 - t["age"], "Same ordering as “age”, reversed"),
        (lambda t: t["town"].str.upper(), "Same groups of rows as “town”"),
        (
            lambda t: t["town"].map("caebd".index),
            "Same groups of rows as “town”",
        ),
        (lambda t: t["town"] != "c", "categories of “town”"),
        (lambda t: pd.get_dummies(t["town"]), "categories of “town”"),
        (lambda t: t[["age", "town"]], "Same ordering as “age”"),
        (lambda t: np.ones(ROWS), "can't learn from it"),
        (lambda t: np.full(ROWS, np.nan), "can't learn from it"),
        (lambda t: t.index.astype(str), "can't learn from it"),
        (lambda t: t["age"] + np.sin(t.index) / 10, "mostly repeats “age”"),
        (lambda t: np.where(t.index % 10, np.nan, t.index % 7), "Only 10% of rows have a value"),
    ],
)
def test_a_declined_feature_is_told_why(numeric, make, reason):
    table, trials = numeric
    verdict = trials.verdict(make(table))
    assert verdict.status == "declined"
    assert reason in verdict.message
    assert verdict.next_step


@pytest.mark.parametrize("task", Task)
def test_useless_features_are_seldom_accepted(task):
    table, rng = made_up(task, 300, seed=7, width=12), np.random.default_rng(0)
    trials = Trials(table.columns, problem_of(table.y, task))
    candidates = [make(trials, table, rng) for make in USELESS.values() for _ in range(5)]
    assert sum(trials.verdict(c).status != "declined" for c in candidates) <= 1


@pytest.mark.parametrize("ordered", [False, True])
def test_noise_that_whole_days_share_is_declined(ordered):
    rng, day = np.random.default_rng(0), np.repeat(np.arange(90), 10)
    table = pd.DataFrame({"x": rng.normal(size=ROWS), "day": day})
    level = rng.normal(size=90).cumsum() / 3 if ordered else rng.normal(size=90)
    y = table["x"].to_numpy() + level[day]
    trials = Trials(table, problem_of(y, Task.NUMERIC, by=day, ordered=ordered))
    draws = rng.normal(size=(12, 90))
    draws = draws.cumsum(axis=1) if ordered else draws
    assert sum(trials.verdict(draw[day]).status == "accepted" for draw in draws) <= 1
    assert Trials(table, trials.problem, []).verdict(table["x"]).status == "accepted"


@pytest.mark.parametrize(
    ("gain", "text"),
    [
        (Estimate(0.2412, 0.0251), "24% ± 5"),
        (Estimate(-0.00213, 0.0015), "−0.21% ± 0.29"),
        (Estimate(-0.000001, 0.002), "0.0% ± 0.4"),
    ],
)
def test_a_gain_is_rounded_to_its_interval(gain, text):
    assert gain_text(gain) == text


ODD_COLUMNS = [
    lambda rng, n: rng.normal(size=n) * 10.0 ** rng.choice([-300, 0, 300]),
    lambda rng, n: np.arange(n) == 0,
    lambda rng, n: np.where(np.arange(n) < 2, 1.0, np.nan),
    lambda rng, n: np.where(rng.random(n) < 0.5, "only", None),
    lambda rng, n: rng.integers(0, n, n).astype(str),
    lambda rng, n: np.zeros(n),
    lambda rng, n: pd.date_range("2020", periods=n),
]


# An earlier test's open socket may be collected during this one.
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@settings(max_examples=40)
@given(st.sampled_from(Task), st.integers(12, 80), st.integers(0, 3), st.integers(0, 2**16))
def test_any_small_odd_table_gets_a_finite_verdict(task, rows, n_accepted, seed):
    rng = np.random.default_rng(seed)

    def odd(n_columns):
        return pd.DataFrame({f"c{j}": rng.choice(ODD_COLUMNS)(rng, rows) for j in range(n_columns)})

    y = rng.permutation(rows) % {Task.BINARY: 2, Task.MULTICLASS: 3, Task.NUMERIC: 5}[task]
    by = [None, np.arange(rows) // 3][rng.integers(2)]
    try:
        problem = problem_of(y, task, by=by, ordered=by is not None and bool(rng.integers(2)))
    except InputError:
        reject()  # no project could be made of these rows
    batch = [odd(rng.integers(1, 4)) for _ in range(rng.integers(1, 4))]
    for verdict in Trials(odd(n_accepted), problem).batch(batch).verdicts:
        assert np.isfinite([verdict.gain.value, verdict.gain.error]).all()
        assert verdict.message and verdict.next_step
