import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from flockstep.model.values import FeatureValues
from flockstep.tables.schema import Task
from tests.support.made_up import made_up
from tests.support.verdicts import Trials, problem_of

ROWS = 800


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def with_correlation(r, y, rng):
    return y + rng.normal(0, y.std() * np.sqrt(1 / r**2 - 1), len(y))


def trials_of(y, task=Task.NUMERIC, accepted=None, **columns):
    return Trials(pd.DataFrame(columns), problem_of(y, task), accepted)


def flagged(trials):
    return set(trials.judge.leaks())


@pytest.mark.parametrize("task", Task)
@pytest.mark.parametrize("accepted", [None, []], ids=["full set", "empty set"])
def test_a_noisy_copy_of_the_target_is_held_and_a_strong_column_passes(task, accepted, rng):
    table = made_up(task, ROWS, seed=1, width=12)
    trials, y = Trials(table.columns, problem_of(table.y, task), accepted), table.y
    corrupted = np.where(rng.random(ROWS) < 0.08, rng.permutation(y), y)
    leaks = [
        y,
        with_correlation(0.9, y, rng),
        corrupted,
        np.where(rng.random(ROWS) < 0.3, y, np.nan),
    ]
    if task is not Task.NUMERIC:
        leaks += [corrupted.astype(str), pd.get_dummies(y)]
    assert [trials.verdict(leak).status for leak in leaks] == ["held"] * len(leaks)
    assert trials.verdict(with_correlation(0.7, y, rng)).status == "accepted"


def test_a_leak_hidden_in_missingness_or_across_columns_is_held(rng):
    y, mask = rng.integers(0, 2, ROWS), rng.normal(0, 3, ROWS)
    trials = trials_of(y, Task.BINARY, x=rng.normal(size=ROWS))
    assert trials.verdict(np.where(y == 1, mask, np.nan)).status == "held"
    assert trials.verdict(np.column_stack([y + mask, mask])).status == "held"


@pytest.mark.parametrize("share", [0.5, 0.3])
def test_a_copy_of_the_classes_is_held_with_one_in_ten_flipped_but_not_one_in_five(share, rng):
    x = rng.normal(size=3000)
    y = x + rng.normal(size=3000)
    y = (y > np.quantile(y, 1 - share)).astype(int)
    trials, draws = trials_of(y, Task.BINARY, x=x), rng.random(3000)
    assert trials.verdict(y ^ (draws < 0.1)).status == "held"
    assert trials.verdict(y ^ (draws < 0.2)).status == "accepted"


def test_a_yes_or_no_cause_passes_where_a_flipped_copy_as_strong_is_held(rng):
    cause, x = rng.integers(0, 2, 3000), rng.normal(size=3000)
    y = (cause + 0.36 * x + 0.15 * rng.normal(size=3000) > 0.5).astype(int)
    trials = trials_of(y, Task.BINARY, x=x)
    assert trials.verdict(cause).status == "accepted"
    assert trials.verdict(y ^ (rng.random(3000) < np.mean(y != cause))).status == "held"


def test_a_dominant_cause_passes_where_a_copy_as_strong_is_held(rng):
    main, minor, noise = rng.normal(size=(3, ROWS))
    y = 2.2 * main + minor + 0.3 * noise
    trials = trials_of(y, minor=minor)
    assert trials.verdict(main).status == "accepted"
    assert trials.verdict(with_correlation(0.9, y, rng)).status == "held"
    assert flagged(trials_of(y, main=main, minor=minor, bid=with_correlation(0.9, y, rng))) == {
        "bid"
    }


def test_measurements_that_nearly_settle_the_class_pass_and_a_copy_among_them_is_flagged(rng):
    iris = load_iris(as_frame=True)
    y = iris.target.to_numpy()
    assert flagged(trials_of(y, Task.MULTICLASS, **iris.data)) == set()
    copy = with_correlation(0.93, y, rng)
    columns = {**iris.data, "copy": copy, "its double": with_correlation(0.99, copy, rng)}
    assert flagged(trials_of(y, Task.MULTICLASS, **columns)) == {"copy", "its double"}


def test_a_dominant_cause_passes_beside_a_weak_sign_of_itself(rng):
    size, blur, noise = rng.normal(size=(3, ROWS))
    assert flagged(trials_of(2 * size + noise, size=size, sign=size + blur / 1.5)) == set()


def test_a_value_that_is_filled_in_for_one_class_of_many_is_held(rng):
    y, refund = rng.integers(0, 6, ROWS), rng.lognormal(size=ROWS)
    trials = trials_of(y, Task.MULTICLASS, x=y + rng.normal(size=ROWS))
    for otherwise in (0, np.nan):
        verdict = trials.verdict(np.where(y == 2, refund, otherwise))
        assert verdict.status == "held"
        assert "one class from all the others" in verdict.message
    assert trials.verdict((y == 2) & (refund > 0.5)).status == "accepted"


@pytest.mark.parametrize("n_rows", [150, 1500])
@pytest.mark.parametrize("blanks", [[0], [np.nan], [0, np.nan], [-1, np.nan]], ids=str)
def test_no_related_column_excuses_a_value_that_separates_a_class(n_rows, blanks, rng):
    y, size = rng.integers(0, 3, n_rows), rng.lognormal(size=n_rows)
    refund = np.where(y == 2, size, rng.choice(blanks, n_rows))
    related = {"size": size, "sign": y + rng.normal(size=n_rows)}
    for accepted in ([], ["size"], ["size", "sign"]):
        assert trials_of(y, Task.MULTICLASS, accepted, **related).verdict(refund).status == "held"
    assert flagged(trials_of(y, Task.MULTICLASS, refund=refund, **related)) == {"refund"}


def test_a_threshold_or_a_set_of_reasons_that_separates_a_class_is_held(rng):
    y, x = rng.integers(0, 4, ROWS), rng.normal(size=ROWS)
    trials = trials_of(y, Task.MULTICLASS, x=x)
    assert trials.verdict(x + 10 * (y == 1)).status == "held"
    reasons = np.char.add("reason ", rng.integers(0, 100, ROWS).astype(str))
    assert trials.verdict(np.where(y == 1, reasons, "none")).status == "held"


def test_a_blurred_copy_of_a_strong_accepted_column_is_declined_not_held(rng):
    main, noise, blur = rng.normal(size=(3, ROWS))
    assert trials_of(3 * main + noise, main=main).verdict(main + blur / 20).status == "declined"


def test_two_leaks_do_not_vouch_for_each_other(rng):
    x = rng.normal(size=ROWS)
    y = x + rng.normal(size=ROWS)
    bid = with_correlation(0.92, y, rng)
    assert flagged(trials_of(y, x=x, bid=bid, fee=with_correlation(0.99, bid, rng))) == {
        "bid",
        "fee",
    }


def test_parts_of_a_sum_or_a_product_are_caught_though_weak_alone(rng):
    casual, registered = rng.poisson(30, (2, ROWS))
    columns = {"casual": casual, "registered": registered, "wind": rng.normal(size=ROWS)}
    assert flagged(trials_of(casual + registered, **columns)) == {"casual", "registered"}
    verdict = trials_of(casual + registered, accepted=["wind"], **columns).verdict(casual)
    assert verdict.status == "held"
    assert "Together with “registered”" in verdict.message

    area = rng.lognormal(4, 0.4, ROWS)
    price = area * rng.lognormal(7, 0.3, ROWS)
    assert trials_of(price, area=area).verdict((price / area).round()).status == "held"


def test_a_formula_of_accepted_columns_may_be_very_good(rng):
    width, depth = rng.uniform(1, 5, (2, ROWS))
    trials = trials_of(width * depth + rng.normal(0, 0.3, ROWS), width=width, depth=depth)
    assert trials.verdict(width * depth, inputs=["width", "depth"]).status == "accepted"


def test_labels_looked_up_from_an_accepted_column_are_held(rng):
    y = rng.normal(size=ROWS)
    assert trials_of(y, serial=np.arange(ROWS)).verdict(y, inputs=["serial"]).status == "held"


def test_a_very_good_crowd_question_passes_but_one_that_is_the_label_is_held(rng):
    y = np.arange(200) % 2
    trials = trials_of(y, Task.BINARY)
    assert trials.verdict((y == 1) ^ (rng.random(200) < 0.04), origin="crowd").status == "accepted"
    assert trials.verdict(y == 1, origin="crowd").status == "held"


def test_a_formula_that_gives_the_target_exactly_is_held(rng):
    a, b, c = rng.normal(size=(3, ROWS))
    trials = trials_of(np.exp((a + b + c) / 4), a=a, b=b, c=c)
    assert trials.verdict(a + b + c, inputs="abc").status == "held"


def test_a_strong_cross_fitted_feature_passes_unless_its_input_is_a_leak(rng):
    job = rng.integers(0, 30, ROWS)
    y = 2 * rng.normal(size=30)[job] + rng.normal(size=ROWS)
    band = np.digitize(y, np.quantile(y, np.arange(1, 8) / 8))
    trials = trials_of(y, accepted=[], band=band.astype(str))
    assert trials.verdict(trials.target_encoded(job)).status == "accepted"
    assert "It reads “band”" in trials.verdict(trials.target_encoded(band), inputs=["band"]).message


def test_a_strong_category_of_many_levels_is_no_copy_of_a_number(rng):
    job = rng.integers(0, 80, ROWS)
    y = 2.3 * rng.normal(size=80)[job] + rng.normal(size=ROWS)
    band = np.digitize(with_correlation(0.95, y, rng), np.quantile(y, np.arange(1, 8) / 8))
    assert flagged(trials_of(y, job=job.astype(str))) == set()
    assert flagged(trials_of(y, band=band.astype(str))) == {"band"}


def test_a_hidden_leak_in_a_batch_is_held_and_carries_nothing_along(rng):
    x, blur, idle = rng.normal(size=(3, ROWS))
    y = x + rng.normal(size=ROWS)
    bid = with_correlation(0.99, y, rng)
    trials = trials_of(y, accepted=["x"], x=x, bid=bid)
    ruling = trials.batch([trials.member(bid + 2 * blur, inputs=["bid"]), idle, y])
    assert [v.status for v in ruling.verdicts] == ["held", "declined", "held"]
    assert ruling.fit is None


@pytest.mark.parametrize("r", [0.87, 0.995])
def test_a_flagged_column_excuses_its_own_strength_and_no_more(r, rng):
    y = rng.normal(size=ROWS)
    bid = with_correlation(r, y, rng)
    judge = trials_of(y, bid=bid).judge
    accepted = [judge.column(1, "bid", suspected=True)]

    def status(values):
        member = judge.member(2, "new", FeatureValues((pd.DataFrame(values),)), inputs=["bid"])
        return judge.judge([member], accepted).verdicts[0].status

    assert status(with_correlation(0.999, bid, rng)) != "held"
    assert status(y) == "held"
    assert (status(with_correlation(0.98, y, rng)) == "held") == (r < 0.9)
