"""In a table ordered by time, neighbouring rows err alike, and count for less than their number."""

import numpy as np
import pandas as pd

from flockstep.tables.schema import Task
from flockstep_crowd.methods.worth.comparison import Guess, compare_sources
from flockstep_crowd.methods.worth.weak_spots import weak_regions
from tests.crowd.methods.test_closing_the_loop import by_source, problem_of

ROWS, SPELL = 2400, 100


def in_spells(draw):
    """Noise that keeps its value for a spell of rows."""
    return np.repeat(draw.normal(size=ROWS // SPELL), SPELL)


def test_intervals_are_as_wide_as_the_scores_vary_from_one_history_to_another():
    estimates = []
    for seed in range(25):
        draw = np.random.default_rng(seed)
        y = draw.integers(2, size=ROWS)
        # In some spells the crowd's answer follows the target, and in others it is a coin's.
        told = np.where(in_spells(draw) > -0.25, y, draw.integers(2, size=ROWS))
        first = np.flatnonzero(y[:-1] != y[1:])[::2]
        guesses = [Guess(a, a + 1, told[a] == y[a], n) for n, a in enumerate(first)]
        comparison = compare_sources(
            problem_of(y, ordered=True),
            machine=draw.normal(size=(ROWS, 1)),
            crowd=pd.DataFrame({"told": told * 1.0}),
            guesses=guesses,
        )
        crowd, guessed = by_source(comparison)["crowd"], by_source(comparison)["guesses"]
        intervals = (crowd.single, crowd.pairwise, guessed.pairwise, comparison.lift)
        estimates.append([(i.value, (i.high - i.low) / 2 / 1.96) for i in intervals])
    values, errors = np.transpose(estimates, (2, 0, 1))
    ratios = errors.mean(axis=0) / values.std(axis=0, ddof=1)
    assert ((ratios > 0.7) & (ratios < 2)).all(), ratios


def test_a_few_bad_spells_make_no_weak_region_of_a_column_that_drifts():
    found = 0
    for seed in range(20):
        draw = np.random.default_rng(seed)
        y = draw.normal(size=ROWS)
        problem, drifting = problem_of(y, Task.NUMERIC, ordered=True), in_spells(draw)
        found += bool(weak_regions(problem, y + in_spells(draw), pd.DataFrame({"x": drifting})))
    assert found <= 3
