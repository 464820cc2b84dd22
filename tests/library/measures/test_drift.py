"""In time-ordered rows, a column that drifts must not pass for whatever else drifts."""

import numpy as np
import pytest
from scipy.signal import lfilter

from flockstep.model.design import build_design
from flockstep.model.quick import fit_scores
from flockstep.stats.losses import Yardstick
from tests.library.problems import columns_of, measure, problem_of

DAYS = np.arange(2400) // 4


@pytest.fixture(scope="module")
def drifting():
    rng = np.random.default_rng(2)

    def walk(memory):
        daily = lfilter([1], [1, -memory], rng.normal(size=DAYS[-1] + 1))
        return (daily / daily.std())[DAYS]

    size, weather = rng.normal(size=len(DAYS)), walk(0.9)
    y = size + weather + walk(0.9) + 0.3 * rng.normal(size=len(DAYS))
    unrelated = np.column_stack([walk(0.99) + 0.01 * rng.normal(size=len(y)) for _ in range(6)])
    features = {"size": size, "weather": weather, "day": DAYS * 1.0, "unrelated": unrelated}
    problem = problem_of(y, units=DAYS, ordered=True)
    return problem, features, measure(problem, **features)[0]


def test_the_date_does_not_take_the_gain_of_a_column_that_drifts(drifting):
    problem, features, found = drifting

    def fit(names):
        return fit_scores(
            problem, build_design(len(DAYS), [columns_of(features[n]) for n in names])
        )

    others = [name for name in features if name != "weather"]
    refitted = Yardstick(problem).compare(before=fit(others), after=fit(features))
    assert refitted.value / 2 < found["weather"].gain.value < refitted.value * 2


def test_unrelated_columns_that_drift_tell_far_less_than_a_cause(drifting):
    found = drifting[2]
    assert found["unrelated"].mi.value < found["size"].mi.value / 2
