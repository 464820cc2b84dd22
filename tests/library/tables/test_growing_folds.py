import numpy as np
import pandas as pd
import pytest

from flockstep.tables.folds import extend_splits, make_splits
from flockstep.tables.problem import HOLDOUT
from flockstep.tables.schema import Task
from flockstep.tables.targets import Target


def grown(sizes, by=None, ordered=False, seed=0):
    """The splits after each batch of rows."""
    y = (np.random.default_rng(seed).random(sum(sizes)) < 0.2).astype(float)
    ends, steps = np.cumsum(sizes), []
    for end, size in zip(ends, sizes, strict=True):
        target = Target(Task.BINARY, ("no", "yes"), y[end - size : end], pd.Series(), ())
        column = None if by is None else pd.Series(by[:end], name="by")
        if steps:
            steps.append(extend_splits(steps[-1], target, column, ordered=ordered)[0])
            before, after = steps[-2]["part"], steps[-1]["part"][: end - size]
            assert (after[before >= 0] >= 0).all() if ordered else after.equals(before)
        else:
            steps.append(make_splits(target, column, ordered=ordered)[0])
    return steps[-1]


@pytest.mark.parametrize("batches", [[4000], [1] * 100, [7] * 40])
def test_the_holdout_and_the_folds_keep_their_shares(batches):
    splits = grown([1000, *batches])
    shares = splits["part"].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(shares, [0.2, *[0.16] * 5], atol=0.002)
    assert np.ptp(splits.groupby("part")["y"].mean()) < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_a_group_stays_whole(seed):
    groups = np.random.default_rng(seed).integers(0, np.arange(100, 2100) // 2)
    splits = grown([1200, 500, 300], groups, seed=seed)
    assert splits.groupby(groups)["part"].nunique().max() == 1
    assert 0.15 < (splits["part"] == HOLDOUT).mean() < 0.25


@pytest.mark.parametrize("sizes", [[1200, 400], [300, 200], [300, 1500]])
def test_time_order_holds_when_rows_come_early_between_and_late(sizes):
    rng = np.random.default_rng(0)
    times = np.concatenate([rng.integers(50, 150, sizes[0]), rng.integers(0, 300, sizes[1])])
    splits = grown(sizes, times, ordered=True)
    spans = pd.Series(times).groupby(splits["part"].replace(HOLDOUT, 99)).agg(["min", "max"])
    assert (spans["max"].to_numpy()[:-1] < spans["min"].to_numpy()[1:]).all()
    assert (99 in spans.index) == (max(sizes) >= 1000)


@pytest.mark.parametrize("batches", [[28_000], [10] * 30])
def test_in_time_order_the_holdout_stays_the_latest_fifth(batches):
    n = 2000 + sum(batches)
    part = grown([2000, *batches], np.arange(n), ordered=True)["part"]
    assert (part[n * 4 // 5 :] == HOLDOUT).all()
    np.testing.assert_allclose(np.bincount(part[: n * 4 // 5]), [n * 4 / 30] * 6, atol=1)


def test_seen_rows_are_never_sealed_however_many_earlier_ones_come():
    splits = grown([1000, 4000], np.r_[4000:5000, :4000], ordered=True)
    assert np.flatnonzero(splits["part"] == HOLDOUT).tolist() == list(range(800, 1000))


def labelled(y):
    return Target(Task.BINARY, ("no", "yes"), y, pd.Series(), ())


def test_late_labels_move_the_holdout_too():
    y, by = np.arange(2000) % 2.0, pd.Series(np.arange(2000), name="by")
    splits = make_splits(labelled(np.where(by < 1000, y, np.nan)), by, ordered=True)[0]
    splits = extend_splits(splits.assign(y=y), labelled(y[:0]), by, ordered=True)[0]
    assert np.flatnonzero(splits["part"] == HOLDOUT).tolist() == list(range(1600, 2000))


def test_a_long_past_of_one_class_leaves_folds_that_can_learn():
    by = pd.Series(np.r_[5000:6000, :5000], name="by")
    old = make_splits(labelled(np.arange(1000) % 2.0), by[:1000], ordered=True)[0]
    splits = extend_splits(old, labelled(np.zeros(5000)), by, ordered=True)[0]
    assert splits["part"][:1000].equals(old["part"]) and (splits["part"][1000:] == 0).all()


def test_a_small_table_gets_a_holdout_only_from_many_new_rows():
    assert HOLDOUT not in grown([900, 200])["part"].to_numpy()
    assert (grown([200, 1000])["part"] == HOLDOUT).sum() == 200
