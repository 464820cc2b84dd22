import numpy as np
import pandas as pd
import pytest

from flockstep.model import quick
from flockstep.tables.schema import Task
from flockstep.verdicts.budget import Budget
from tests.support.verdicts import Trials, problem_of

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def trials_with(effect, rng):
    x = rng.normal(size=ROWS)
    y = x + effect + rng.normal(size=ROWS)
    return Trials(pd.DataFrame({"x": x}), problem_of(y, Task.NUMERIC))


def accepted(ruling):
    return [j for j, verdict in enumerate(ruling.verdicts) if verdict.status == "accepted"]


def test_weak_features_that_fail_alone_pass_together_and_say_so(rng):
    weak = rng.normal(size=(16, ROWS))
    trials = trials_with(0.14 * weak.sum(axis=0), rng)
    verdicts = [trials.verdict(values) for values in weak]
    pool = [trials.member(values) for values, v in zip(weak, verdicts, strict=True) if v.pooled]
    assert len(pool) >= 8
    ruling = trials.judge.reconsider(pool, trials.accepted)
    assert len(accepted(ruling)) >= len(pool) / 2
    message = ruling.verdicts[accepted(ruling)[0]].message
    assert "second look" in message and "together with" in message


def test_a_pair_that_tells_nothing_apart_is_accepted_together(rng):
    a, b, idle = rng.integers(0, 2, (3, ROWS))
    trials = trials_with(3 * (a ^ b), rng)
    assert trials.verdict(a).status == trials.verdict(b).status == "declined"
    assert accepted(trials.batch([a, idle, b])) == [0, 2]


def test_a_strong_feature_carries_no_noise_and_no_copy_and_the_batch_takes_few_fits(
    rng, monkeypatch
):
    strong, blur, *noise = rng.normal(size=(42, ROWS))
    trials = trials_with(strong, rng)
    trials.judge.scores(trials.accepted)
    fits, real = [], quick._CrossValidation
    monkeypatch.setattr(quick, "_CrossValidation", lambda *a: fits.append(1) or real(*a))
    ruling = trials.batch([*noise, strong, strong + blur / 10, -strong])
    assert accepted(ruling) == [40]
    assert ruling.verdicts[41].twin == ruling.verdicts[42].twin is not None
    assert len(fits) == 2
    assert ruling.budget.left == 1


def test_a_search_by_dry_runs_buys_no_verdict_alone_or_as_a_batch(rng):
    """The tries are fruitless but for the last few, which are as lucky as the best of thousands."""
    lucky = rng.normal(size=(6, ROWS))
    trials, budget = trials_with(0.15 * lucky.sum(axis=0), rng), Budget()
    members = [trials.member(values) for values in lucky]
    members = [m for m in members if trials.batch([m]).verdicts[0].gain.z < 1.5]
    assert accepted(trials.batch(members))
    for number in range(150):
        budget = budget.after_trying([str(number)])
    for member in members:
        budget = trials.batch([member], budget=budget, dry_run=True).budget
    alone = [trials.batch([member], budget=budget).verdicts[0] for member in members]
    assert not any(verdict.pooled or verdict.status == "accepted" for verdict in alone)
    assert any("error budget" in verdict.message for verdict in alone)
    assert not accepted(trials.batch(members, budget=budget))


def test_a_strong_feature_passes_on_a_spent_budget_and_earns_it_back(rng):
    strong = rng.normal(size=ROWS)
    ruling = trials_with(strong, rng).batch([strong], budget=Budget.after([False] * 500))
    assert accepted(ruling) and ruling.budget.left > 0.5


def test_fruitless_tries_have_a_bounded_chance_between_them():
    budget, total = Budget(), 0.0
    for number in range(2000):
        total += budget.left_for([str(number)]) ** 2
        budget = budget.after_trying([str(number)])
    assert total < 6
    assert len(budget.tried) <= 1000


def test_a_try_is_paid_for_once_and_its_submission_meets_the_same_bar():
    tried = Budget().after_trying(["a"]).after_trying(["b"])
    assert tried.after_trying(["a"]) == tried
    assert tried.left_for(["a"]) == 1 > tried.left_for(["b"]) > tried.left
    submitted = tried.after_submitting(["a"], found=False)
    assert submitted.left == tried.left > submitted.after_submitting(["a"], found=False).left
