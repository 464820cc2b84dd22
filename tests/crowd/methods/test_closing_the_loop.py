"""The comparison of sources, and the rows for the next round."""

import numpy as np
import pandas as pd
import pytest

from flockstep.stats.intervals import share_estimate
from flockstep.tables.problem import build_problem
from flockstep.tables.schema import Task
from flockstep_crowd.methods.worth.comparison import Guess, compare_sources
from flockstep_crowd.methods.worth.weak_spots import weak_regions, worst_errors

N = 400
random = np.random.default_rng(0)
SEEN, TOLD = random.normal(size=N), random.integers(2, size=N) * 1.0
SIGNAL = SEEN + 2 * TOLD - 1
NOISE = random.normal(size=(N, 20))
TARGETS = {
    Task.BINARY: SIGNAL > 0,
    Task.MULTICLASS: np.digitize(SIGNAL, [-1, 1]),
    Task.NUMERIC: SIGNAL,
}


def problem_of(y, task=Task.BINARY, ordered=False):
    rows = np.arange(len(y))
    part = rows * 5 // len(y) if ordered else rows % 5
    splits = pd.DataFrame({"y": y, "part": part, "unit": rows, "order": rows})
    n_classes = 0 if task is Task.NUMERIC else int(max(y)) + 1
    return build_problem(splits, task=task, n_classes=n_classes, ordered=ordered)


def by_source(comparison):
    return {result.source: result for result in comparison.results}


@pytest.mark.parametrize("task", Task)
@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(
    "machine", [pd.DataFrame({"seen": SEEN}), SEEN[:, None] + NOISE], ids=["columns", "embeddings"]
)
def test_the_hybrid_beats_both_parts_when_each_knows_something(task, ordered, machine):
    problem = problem_of(TARGETS[task], task, ordered)
    comparison = compare_sources(problem, machine=machine, crowd=pd.DataFrame({"told": TOLD}))
    single = {source: result.single.value for source, result in by_source(comparison).items()}
    assert min(by_source(comparison)[part].pairwise.low for part in ("machine", "crowd")) > 0.5
    assert single["hybrid"] > max(single["machine"], single["crowd"])
    assert comparison.lift.value == pytest.approx(single["hybrid"] - single["machine"])
    assert comparison.lift.low > 0 and "improve" in comparison.summary
    assert by_source(comparison)["hybrid"].pairwise.low > 0.85


def test_noise_scores_as_chance_and_adds_nothing():
    scores, lifts = [], []
    for seed in range(20):
        draw = np.random.default_rng(seed)
        crowd = pd.DataFrame({"coin": draw.integers(2, size=100) * 1.0, "unasked": np.nan})
        wide = draw.normal(size=(100, 200))
        comparison = compare_sources(problem_of(TOLD[:100]), machine=wide, crowd=crowd)
        scores.append([result.pairwise.value for result in comparison.results])
        lifts.append(comparison.lift.low > 0)
    assert np.mean(scores, axis=0) == pytest.approx(0.5, abs=0.04)
    assert sum(lifts) <= 1


def test_models_are_scored_on_the_very_pairs_that_people_guessed():
    y = TARGETS[Task.BINARY]
    # Pairs that the crowd's question gets the wrong way round, though it is right of most.
    pairs = zip(np.flatnonzero(y & (TOLD == 0)), np.flatnonzero(~y & (TOLD == 1)), strict=False)
    guesses = [Guess(a, b, n % 4 > 0, n % 3) for n, (a, b) in enumerate(list(pairs)[:20])]
    comparison = compare_sources(
        problem_of(y), machine=None, crowd=pd.DataFrame({"told": TOLD}), guesses=guesses
    )
    results = by_source(comparison)
    assert list(results) == ["majority", "guesses", "crowd"] and comparison.pairs == 20
    assert (results["guesses"].single, results["guesses"].pairwise.value) == (None, 0.75)
    assert results["crowd"].pairwise.value == 0 and results["crowd"].single.value > 0.75


def test_before_any_answer_there_is_only_the_majority():
    comparison = compare_sources(problem_of(TOLD), machine=None, crowd=pd.DataFrame(index=range(N)))
    assert list(by_source(comparison)) == ["majority"] and comparison.lift is None


def test_intervals_cover_the_truth_although_pairs_share_items():
    covered = []
    for seed in range(200):
        draw = np.random.default_rng(seed)
        score, pairs = draw.normal(size=60), draw.integers(30, size=(600, 2)) + np.array([0, 30])
        estimate = share_estimate((score[pairs[:, 0]] > score[pairs[:, 1]]) * 1.0, pairs)
        covered.append(estimate.low <= 0.5 <= estimate.high)
    assert 0.9 <= np.mean(covered) < 1


def test_the_worst_errors_come_from_both_classes():
    y = np.array([1, 1, 1, 0, 0] * 2)
    yes = np.array([0.1, 0.2, 0.3, 0.6, 0.1, 0.9, 0.9, 0.9, 0.4, 0.1])
    worst = worst_errors(problem_of(y), np.column_stack([1 - yes, yes]), count=4)
    assert worst.tolist() == [0, 3, 1, 8]


@pytest.mark.parametrize(
    ("column", "description"),
    [
        (TOLD * 1500, "it is above 0"),
        (np.where(TOLD, "flat", "house"), "it is not “house”"),
        (pd.array(TOLD > 0, "boolean"), "it is yes"),
        (np.where(TOLD, np.nan, SEEN), "it is unknown"),
        (
            pd.to_datetime(np.where(TOLD, "2021-03-04", "2020-01-01")),
            "it is on or after 2021-03-04",
        ),
    ],
)
def test_a_weak_region_is_found_and_said_in_words(column, description):
    problem = problem_of(SEEN, Task.NUMERIC)
    columns = pd.DataFrame({"noise": NOISE[:, 1], "it": column})
    (region,) = weak_regions(problem, SEEN + TOLD * NOISE[:, 0], columns)
    assert region.description in (description, "it is “flat”")
    assert region.rows.tolist() == np.flatnonzero(TOLD).tolist()
    assert region.error > region.overall_error


@pytest.mark.parametrize("error", [0, NOISE[:, 0]], ids=["perfect", "evenly wrong"])
def test_no_region_is_invented(error):
    problem = problem_of(SEEN, Task.NUMERIC)
    assert weak_regions(problem, SEEN + error, pd.DataFrame(NOISE[:, 1:])) == []
