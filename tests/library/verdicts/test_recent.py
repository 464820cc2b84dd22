import numpy as np
import pandas as pd

from flockstep.tables.schema import Task
from flockstep.verdicts.pruning import adds_nothing
from flockstep.verdicts.refit import scores_of
from tests.support.verdicts import Trials, problem_of


def test_an_effect_that_began_lately_is_accepted_and_not_pruned():
    known, late, idle, noise = np.random.default_rng(1).normal(size=(4, 3000))
    day = np.arange(3000) // 20  # the holdout starts on day 120
    problem = problem_of(
        known + 0.4 * late * (day >= 80) + noise, Task.NUMERIC, by=day, ordered=True
    )
    trials = Trials(pd.DataFrame({"known": known}), problem)
    other, verdict = trials.batch([idle, member := trials.member(late)]).verdicts
    assert (other.status, verdict.status) == ("declined", "accepted")
    assert "on the last fold" in verdict.message

    yardstick, without = trials.judge.layout.yardstick, trials.judge.scores(trials.accepted)
    scores = scores_of(problem, [*trials.accepted, member])
    assert yardstick.compare(before=without, after=scores).z < 1
    assert not adds_nothing(problem, yardstick, without=without, scores=scores)
