import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from benchmarks.verdicts import accuracy
from benchmarks.verdicts.tables import made_up
from benchmarks.verdicts.trials import Trials, problem_of
from flockstep.errors import InputError
from flockstep.model.values import FeatureValues
from flockstep.stats.estimates import Estimate
from flockstep.tables.schema import Task
from flockstep.verdicts import rule
from flockstep.verdicts.accepted import AcceptedSet, Member, profile
from flockstep.verdicts.attempts import bar
from flockstep.verdicts.leaks import Provenance
from flockstep.verdicts.probe import Probed
from flockstep.verdicts.wording import describe, gain_text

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
    finding = trials.judge(table[column])
    assert (finding.status, finding.step) == ("accepted", "probe")
    assert finding.gain.z > 1.96


def test_the_probe_finds_a_slope_that_differs_by_category():
    rng = np.random.default_rng(0)
    town, dose = rng.integers(0, 8, ROWS), rng.normal(size=ROWS)
    y = town + dose * np.array([1, -1, -1, 1, 1, -1, -1, 1])[town] / 2 + rng.normal(size=ROWS)
    trials = Trials(pd.DataFrame({"town": town.astype(str)}), problem_of(y, Task.NUMERIC))
    finding = trials.judge(dose)
    assert (finding.status, finding.step) == ("accepted", "probe")


def test_a_useful_category_is_accepted_as_text_one_hot_or_target_encoded(any_task):
    table, trials = any_task
    shop = table["shop"]
    for form in (shop.astype(str), pd.get_dummies(shop), trials.target_encoded(shop.to_numpy())):
        assert trials.judge(form).status == "accepted"


def test_a_useful_column_is_found_among_useless_and_known_ones(any_task):
    table, trials = any_task
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, 8)))
    assert trials.judge(noise.assign(a=table["age"], b=table["size"], c=1)).status == "accepted"


def test_a_question_answered_for_a_quarter_of_the_rows_is_found(numeric):
    table, trials = numeric
    answers = (table["size"] > 0).astype("boolean").where(np.arange(ROWS) % 4 == 0)
    assert trials.judge(answers).status == "accepted"


def test_the_refit_finds_what_only_the_trees_can_use():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["north", "east"])
    diagonal = table["north"] - table["east"]
    y = (np.abs(diagonal) < 0.5) + rng.normal(0, 0.3, ROWS)
    assert (
        Trials(table, problem_of(y.to_numpy(), Task.NUMERIC)).judge(diagonal).status == "accepted"
    )


def test_a_formula_that_resembles_one_of_its_terms_is_not_judged_as_a_blurred_copy(
    numeric, monkeypatch
):
    table, trials = numeric
    monkeypatch.setattr(rule, "refit_gain", lambda *_: Estimate(0.03, 0.01))
    candidate = table["age"] + table["town"].map("abcde".index) / 20
    assert trials.judge(candidate, Provenance.FORMULA).status == "accepted"
    assert trials.judge(candidate, Provenance.ACCEPTED_COLUMNS).status == "declined"


@pytest.mark.parametrize(("evidence", "status"), [(1.5, "declined"), (2.5, "accepted")])
def test_a_modest_refit_gain_counts_if_the_probe_saw_a_trace(
    numeric, monkeypatch, evidence, status
):
    table, trials = numeric
    monkeypatch.setattr(rule, "refit_gain", lambda *_: Estimate(0.022, 0.01))
    monkeypatch.setattr(rule, "probe", lambda *_: Probed([Estimate(0.01, 0.01)], evidence))
    assert trials.judge(table["size"]).status == status


def test_a_slight_correction_will_do_for_a_new_column_but_not_for_a_formula(numeric, monkeypatch):
    table, trials = numeric
    monkeypatch.setattr(rule, "refit_gain", lambda *_: Estimate(0.0, 0.01))
    monkeypatch.setattr(rule, "probe", lambda *_: Probed([Estimate(0.024, 0.01)], 3.0))
    assert trials.judge(table["size"]).status == "accepted"
    assert trials.judge(table["size"], Provenance.FORMULA).status == "declined"
    rounded = table["age"].round(1)
    assert trials.judge(rounded, Provenance.ACCEPTED_COLUMNS).status == "declined"


def test_a_date_is_not_said_to_repeat_a_feature_that_is_fitted_on_each_past():
    rng, day = np.random.default_rng(0), np.repeat(np.arange(90), 10)
    shop = rng.integers(0, 4, ROWS)
    problem = problem_of(shop + rng.normal(size=ROWS), Task.NUMERIC, by=day, ordered=True)
    trials = Trials(pd.DataFrame({"shop": shop}), problem)
    means = [pd.Series(problem.y[f.train]).groupby(shop[f.train]).mean() for f in problem.folds]
    encoded = FeatureValues(tuple(pd.DataFrame(mean.to_numpy()[shop]) for mean in means))
    members = [Member(0, "shop mean", profile(trials.layout, encoded))]
    trials.accepted = AcceptedSet(trials.layout, members, trials.accepted.all_scores)
    assert trials.judge(day).twin is None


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
        (lambda t: np.ones(ROWS), "tells no rows apart"),
        (lambda t: np.full(ROWS, np.nan), "tells no rows apart"),
        (lambda t: t.index.astype(str), "tells no rows apart"),
        (lambda t: t["age"] + np.sin(t.index) / 10, "mostly repeats “age”"),
        (lambda t: np.where(t.index % 10, np.nan, t.index % 7), "Only 10% of rows have a value"),
    ],
)
def test_a_declined_feature_is_told_why(numeric, make, reason):
    table, trials = numeric
    finding = trials.judge(make(table))
    message, next_step = describe(finding)
    assert finding.status == "declined"
    assert reason in message
    assert next_step


@pytest.mark.parametrize("task", Task)
def test_useless_features_are_seldom_accepted(task):
    table, rng = made_up(task, 300, seed=7, width=12), np.random.default_rng(0)
    trials = Trials(table.columns, problem_of(table.y, task))
    candidates = [make(trials, table, rng) for make in accuracy.USELESS.values() for _ in range(5)]
    assert sum(trials.judge(c).status != "declined" for c in candidates) <= 1


@pytest.mark.parametrize("ordered", [False, True])
def test_noise_that_whole_days_share_is_declined(ordered):
    rng, day = np.random.default_rng(0), np.repeat(np.arange(90), 10)
    table = pd.DataFrame({"x": rng.normal(size=ROWS), "day": day})
    level = rng.normal(size=90).cumsum() / 3 if ordered else rng.normal(size=90)
    y = table["x"].to_numpy() + level[day]
    trials = Trials(table, problem_of(y, Task.NUMERIC, by=day, ordered=ordered))
    draws = rng.normal(size=(12, 90))
    draws = draws.cumsum(axis=1) if ordered else draws
    assert sum(trials.judge(draw[day]).status == "accepted" for draw in draws) <= 1
    assert Trials(table, trials.problem, []).judge(table["x"]).status == "accepted"


def test_attempts_raise_the_bar_for_a_marginal_feature_but_not_past_a_good_one(numeric):
    table, trials = numeric
    blur = np.random.default_rng(5).normal(size=ROWS)
    findings = (
        (c, trials.judge(c)) for c in (table["size"] + k * blur for k in (4, 3, 2.5, 2, 1.5))
    )
    marginal = next(c for c, finding in findings if finding.status == "accepted")
    again = trials.judge(marginal, earlier_attempts=200)
    assert again.status == "declined"
    assert "would do for a first attempt" in describe(again)[0]
    assert "attempt 201" in describe(again)[0]
    assert trials.judge(table["size"], earlier_attempts=200).status == "accepted"


def test_the_bar_allows_for_few_groups_as_students_t_does():
    assert bar(1.96, earlier_attempts=0, n_units=11) == pytest.approx(2.228, abs=0.01)
    assert bar(1.96, earlier_attempts=0, n_units=3) == pytest.approx(4.303, abs=0.01)


@pytest.mark.parametrize(
    ("gain", "text"),
    [
        (Estimate(0.2412, 0.0251), "24% ± 5%"),
        (Estimate(-0.00213, 0.0015), "−0.2% ± 0.3%"),
        (Estimate(-0.000001, 0.002), "0.0% ± 0.4%"),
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


@pytest.mark.filterwarnings("error")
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
    finding = Trials(odd(n_accepted), problem).judge(odd(rng.integers(1, 4)))
    assert np.isfinite([finding.gain.value, finding.gain.error]).all()
    assert all(describe(finding))
