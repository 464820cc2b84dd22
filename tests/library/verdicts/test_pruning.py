import numpy as np
import pandas as pd

from flockstep.tables.schema import Task
from flockstep.verdicts.pruning import adds_nothing
from flockstep.verdicts.refit import scores_of
from tests.support.verdicts import Trials, problem_of


def test_a_weak_feature_on_few_rows_is_not_said_to_add_nothing_but_a_copy_is():
    within_noise = 0
    for seed in range(5):
        strong, weak, noise = np.random.default_rng(seed).normal(size=(3, 200))
        problem = problem_of(strong + 0.25 * weak + noise, Task.NUMERIC)
        trials = Trials(pd.DataFrame({"strong": strong, "copy": 2 * strong, "weak": weak}), problem)
        yardstick, features = trials.judge.layout.yardstick, trials.accepted
        scores, no_weak, no_copy = (
            scores_of(problem, kept) for kept in (features, features[:2], features[::2])
        )
        within_noise += yardstick.compare(before=no_weak, after=scores).z < 1
        assert not adds_nothing(problem, yardstick, without=no_weak, scores=scores)
        assert adds_nothing(problem, yardstick, without=no_copy, scores=scores)
    assert within_noise
