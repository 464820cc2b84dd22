"""The folds and the holdout: stratified, by group or by time."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.errors import InputError
from flockstep.tables.copies import find_copies
from flockstep.tables.problem import HOLDOUT, UNLABELLED
from flockstep.tables.schema import Task
from flockstep.tables.targets import Target
from flockstep.tables.wording import count, quote

FOLDS = 5
MIN_ROWS = 10
HOLDOUT_FROM = 1_000
HOLDOUT_PARTS = 5  # a fifth of the rows go to the holdout
MIN_NEW_HOLDOUT = 100  # rows; a score on fewer would say too little
SEED = 0
_PLACED_ONE_BY_ONE = 2_000  # the largest units are placed greedily, and the rest round-robin

Codes = NDArray[np.intp]


def make_splits(
    target: Target, by: pd.Series | None, *, ordered: bool, inputs: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The splits that `build_problem` reads, and notes on them.

    A unit is a set of rows that always share a fold: those with the same value of `by` (the same
    day, for dates), and duplicates in `inputs`. When `ordered`, `by` is the time.
    """
    n, notes = len(target.y), list[str]()
    unit, order, rows = _arrange(target.y, by, inputs, notes, ordered=ordered)
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"There {'is' if len(rows) == 1 else 'are'} only {count(len(rows), 'labelled row')}. "
            f"Scoring needs at least {MIN_ROWS}."
        )
    y = target.y[rows]
    part = np.full(n, UNLABELLED)
    part[rows] = _parts(y, _strata(y, target.task), unit[rows], by, ordered=ordered)
    folds = part.max() + 1 - ordered
    if folds < FOLDS:
        cause = "rows of a class" if by is None else f"values of {quote(by.name)}"
        notes.append(f"There are too few {cause} for {FOLDS} folds, so there are {folds}.")
    if len(rows) >= HOLDOUT_FROM and not (part == HOLDOUT).any():
        notes.append("There is no holdout, as too few rows would be left to make folds from.")
    return pd.DataFrame({"y": target.y, "part": part, "unit": unit, "order": order}), notes


def extend_splits(
    old: pd.DataFrame,
    target: Target,
    by: pd.Series | None,
    *,
    ordered: bool,
    inputs: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """The splits with further rows, whose labels are `target`.

    `by` and `inputs` cover both old and new rows. For time order, see `rolled_splits`. Otherwise no
    old row moves. A newly labelled row joins its unit's fold, or else the fold (or the holdout)
    that is furthest below its share of the rows.
    """
    y, notes = np.concatenate([old["y"], target.y]), list[str]()
    unit, order, rows = _arrange(y, by, inputs, notes, ordered=ordered)
    part = np.concatenate([old["part"], np.full(len(target.y), UNLABELLED)])
    placed, new = np.flatnonzero(part != UNLABELLED), rows[part[rows] == UNLABELLED]
    if ordered:
        before, part = part, _roll(y, part, unit, rows)
        notes += rolled_note(before, part)
    else:
        starts_holdout = len(new) >= HOLDOUT_FROM and HOLDOUT not in part
        part_of_unit = np.full(unit.max() + 1, UNLABELLED)
        part_of_unit[unit[placed]] = part[placed]
        part[new] = part_of_unit[unit[new]]
        if len(free := new[part[new] == UNLABELLED]):
            strata = _strata(y[free], target.task)
            part[free] = _fill(part, _renumber(unit[free]), strata, starts_holdout=starts_holdout)
    return pd.DataFrame({"y": y, "part": part, "unit": unit, "order": order}), notes


def rolled_splits(splits: pd.DataFrame) -> pd.DataFrame:
    """Time-ordered splits with the latest fifth as the holdout, and the rest in new blocks.

    People have seen the development rows, so only rows after the last of those can be held out.
    """
    y, part, unit = (splits[name].to_numpy() for name in ("y", "part", "unit"))
    return splits.assign(part=_roll(y, part, unit, np.flatnonzero(part != UNLABELLED)))


def rolled_note(before: Codes, after: Codes) -> list[str]:
    if not (opened := int(((before == HOLDOUT) & (after >= 0)).sum())):
        return []
    return [
        f"The holdout has moved on to later rows. {opened:,} of its old rows are now in the folds."
    ]


def _roll(y: NDArray[np.float64], old: Codes, unit: Codes, rows: Codes) -> Codes:
    """Each row's block, or HOLDOUT or UNLABELLED. `rows` are the rows that can be scored."""
    seen, part = np.flatnonzero(old >= 0), np.full(len(old), UNLABELLED)
    fifths = _cut(_renumber(unit[rows]), HOLDOUT_PARTS)
    sealed = (fifths == fifths.max()) & (unit[rows] > unit[seen].max())
    if HOLDOUT not in old and (len(rows) < HOLDOUT_FROM or sealed.sum() < MIN_NEW_HOLDOUT):
        sealed[:] = False
    development = rows[~sealed]
    cut = partial(_cut, _renumber(unit[development]))
    blocks = _blocks(y[development], cut, ordered=True, most=_outside_the_commonest(y[rows]))
    if blocks is None:  # keep the old block boundaries, which are known to be usable
        starts = pd.Series(unit[seen]).groupby(old[seen]).min().to_numpy()
        blocks = _renumber((np.searchsorted(starts, unit[development], side="right") - 1).clip(0))
    part[rows[sealed]], part[development] = HOLDOUT, blocks
    return part


def _fill(part: Codes, units: Codes, strata: Codes, *, starts_holdout: bool) -> Codes:
    """Split new rows into small stratified batches, and give each to the fold (or the holdout) that
    is furthest below its share.
    """
    n_folds, sealed = part.max() + 1, int((part == HOLDOUT).sum())
    sizes = np.array([*np.bincount(part[part >= 0]), sealed], dtype=np.float64)
    total = sizes.sum() + len(units)
    to_seal = (len(units) if starts_holdout else total if sealed else 0) / HOLDOUT_PARTS
    lacking = np.array([*[(total - to_seal) / n_folds] * n_folds, to_seal or -np.inf]) - sizes
    lots = _deal(units, strata, n_folds * HOLDOUT_PARTS)
    lot_sizes, chosen = np.bincount(lots), np.empty(lots.max() + 1, np.intp)
    for lot in np.argsort(-lot_sizes, kind="stable"):
        chosen[lot] = lacking.argmax()
        lacking[chosen[lot]] -= lot_sizes[lot]
    return np.where(chosen == n_folds, HOLDOUT, chosen)[lots]


def _arrange(
    y: NDArray[np.float64],
    by: pd.Series | None,
    inputs: pd.DataFrame | None,
    notes: list[str],
    *,
    ordered: bool,
) -> tuple[Codes, Codes, Codes]:
    """Each row's unit, its rank in time, and which rows can be scored."""
    labelled, order = ~np.isnan(y), np.arange(len(y))
    if by is not None and ordered:
        order[np.argsort(by.to_numpy(), kind="stable")] = np.arange(len(y))
        if undated := int((labelled & by.isna()).sum()):
            notes.append(f"No {quote(by.name)} in {count(undated, 'row')}: left out of scoring.")
        labelled &= by.notna().to_numpy()
    unit = np.arange(len(y)) if by is None else _units(by)
    if inputs is not None and not ordered:  # in time order, copies share their time already
        originals = find_copies(inputs, y)
        if apart := int((unit != unit[originals]).sum()):
            unit = _joined(unit, unit[originals])
            notes.append(f"Copies of a row are kept in its fold: {count(apart, 'row')}.")
    return unit, order, np.flatnonzero(labelled)


def _joined(unit: Codes, other: Codes) -> Codes:
    """Merge units, so that each row's `unit` and its `other` unit become one."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(unit), bool), (unit, other)), shape=(unit.max() + 1,) * 2)
    joined: Codes = csgraph.connected_components(links, directed=False)[1].astype(np.intp)
    return joined[unit]


def _units(by: pd.Series) -> Codes:
    """Each row's unit, numbered in sorted order. A row without a value is a unit of its own."""
    if pd.api.types.is_datetime64_any_dtype(by):
        days = by.dt.floor("D")
        by = days if days.nunique() > 2 else by
    units, _ = pd.factorize(by, sort=True)
    return np.where(units < 0, units.max() + np.cumsum(units < 0), units)


def _strata(y: NDArray[np.float64], task: Task) -> Codes:
    """The strata to balance the folds on: the classes, or the target's deciles."""
    if task is not Task.NUMERIC:
        return y.astype(np.intp)
    return np.searchsorted(np.quantile(y, np.linspace(0.1, 0.9, 9)), y)


def _parts(
    y: NDArray[np.float64], strata: Codes, unit: Codes, by: pd.Series | None, *, ordered: bool
) -> Codes:
    """Each row's block or HOLDOUT, with as many folds as `_can_learn` allows."""

    def divide(rows: Codes, n_parts: int) -> Codes:
        units = _renumber(unit[rows])
        return _cut(units, n_parts) if ordered else _deal(units, strata[rows], n_parts)

    everything = np.arange(len(y))
    choices = [everything]
    if len(y) >= HOLDOUT_FROM:
        parts = divide(everything, HOLDOUT_PARTS)
        nearest = np.abs(np.bincount(parts) - len(y) / HOLDOUT_PARTS).argmin()
        choices.insert(0, np.flatnonzero(parts != (parts.max() if ordered else nearest)))
    others = _outside_the_commonest(y)
    for development in choices:
        blocks = _blocks(y[development], partial(divide, development), ordered=ordered, most=others)
        if blocks is not None:
            part = np.full(len(y), HOLDOUT)
            part[development] = blocks
            return part
    if by is None:
        raise InputError(
            "The target has the same value in all rows but one, copies aside. Add more rows."
        )
    n_units, needed = len(np.unique(unit)), 2 + ordered
    if n_units < needed:
        raise InputError(
            f"{quote(by.name)} has only {count(n_units, 'value')} among the labelled rows. "
            f"Folds by {'time' if ordered else 'group'} need at least {needed}."
        )
    raise InputError(
        f"With folds by {quote(by.name)}, a fold would have only one value of the target to "
        "learn from. Choose another column, or add rows."
    )


def _blocks(
    y: NDArray[np.float64], divide: Callable[[int], Codes], *, ordered: bool, most: int
) -> Codes | None:
    """Each row's block, for the most folds that `_can_learn` allows. None if even two fail."""
    for folds in range(min(FOLDS, most) if len(y) else 0, 1, -1):
        if _can_learn(y, blocks := divide(folds + ordered), ordered=ordered):
            return blocks
    return None


def _outside_the_commonest(y: NDArray[np.float64]) -> int:
    """The number of rows outside the commonest class or value. Each fold should test one."""
    return int(len(y) - np.unique(y, return_counts=True)[1].max())


def _can_learn(y: NDArray[np.float64], blocks: Codes, *, ordered: bool) -> bool:
    """Whether there are at least two folds, and the target varies in each one's training rows."""
    tested = range(ordered, blocks.max() + 1)
    return len(tested) >= 2 and all(
        np.ptp(y[blocks < block if ordered else blocks != block]) > 0 for block in tested
    )


def _cut(units: Codes, n_parts: int) -> Codes:
    """Consecutive blocks of about equal size. A unit goes where its middle row falls."""
    sizes = np.bincount(units)
    middles = (np.cumsum(sizes) - sizes / 2) / len(units)
    return _renumber((middles * n_parts).astype(np.intp))[units]


def _deal(units: Codes, strata: Codes, n_parts: int) -> Codes:
    """Give each part its share of each stratum, keeping units whole.

    Single rows are shuffled and assigned round-robin. Larger units go first, each to the part that
    most lacks the unit's strata, as in scikit-learn's StratifiedGroupKFold.
    """
    sizes, n_strata = np.bincount(units), strata.max() + 1
    stratum = np.empty(len(sizes), np.uint8)  # one byte each, for fast random access
    stratum[units] = strata
    shuffled = np.random.default_rng(SEED).permutation(len(sizes))
    part = np.empty(len(sizes), np.uint8)
    n_large = min(_PLACED_ONE_BY_ONE, len(sizes)) if sizes.max() > 1 else 0
    if n_large:
        shuffled = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
        rank = np.argsort(shuffled)[units]
        cells = (rank * n_strata + strata)[rank < n_large]
        shares = np.bincount(cells, minlength=n_large * n_strata).reshape(n_large, n_strata)
        shares = shares / np.bincount(strata).clip(1)
        held = np.zeros((n_parts, n_strata))
        for unit, share in zip(shuffled, shares, strict=False):
            part[unit] = np.argmin(held @ share + 1e-9 * held.sum(axis=1))
            held[part[unit]] += share
    rest = shuffled[n_large:]
    rest = rest[np.argsort(stratum[rest], kind="stable")]
    part[rest] = np.arange(len(rest), dtype=np.uint32) % n_parts
    return _renumber(part)[units]


def _renumber(codes: NDArray[np.integer]) -> Codes:
    """The codes renumbered from 0 without gaps, in the same order."""
    used = np.zeros(int(codes.max()) + 1, bool)
    used[codes] = True
    renumbered: Codes = (np.cumsum(used) - 1)[codes]
    return renumbered
