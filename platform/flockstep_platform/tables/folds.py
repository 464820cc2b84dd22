"""Frozen folds and the holdout: stratified, by group or by time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep_platform.errors import InputError
from flockstep_platform.tables.problem import HOLDOUT, UNLABELLED
from flockstep_platform.tables.schema import Task
from flockstep_platform.tables.targets import Target
from flockstep_platform.tables.wording import count, quote

FOLDS = 5
MIN_ROWS = 10
HOLDOUT_FROM = 1_000
HOLDOUT_PARTS = 5  # one part in five is sealed
SEED = 0
_PLACED_ONE_BY_ONE = 2_000  # the units after these are small enough to deal out in turn

Codes = NDArray[np.intp]


def make_splits(
    target: Target, by: pd.Series | None, *, ordered: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The splits that `build_problem` reads, and notes on them.

    Rows that share a value of `by`, or a day if it holds dates, form a unit that is never
    divided. When `ordered`, `by` is the time.
    """
    n, notes = len(target.y), []
    labelled = ~np.isnan(target.y)
    unit = np.arange(n) if by is None else _units(by)
    order = np.arange(n)
    if by is not None and ordered:
        order[np.argsort(by.to_numpy(), kind="stable")] = np.arange(n)
        if undated := int((labelled & by.isna()).sum()):
            notes.append(f"No {quote(by.name)} in {count(undated, 'row')}: left out of scoring.")
        labelled &= by.notna().to_numpy()
    rows = np.flatnonzero(labelled)
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"There {'is' if len(rows) == 1 else 'are'} only {count(len(rows), 'labelled row')}. "
            f"Scoring needs at least {MIN_ROWS}."
        )
    y = target.y[rows]
    strata = _deciles(y) if target.task is Task.NUMERIC else y.astype(np.intp)
    part = np.full(n, UNLABELLED)
    part[rows] = _parts(y, strata, unit[rows], by, ordered=ordered)
    folds = part.max() + 1 - ordered
    if folds < FOLDS:
        cause = "rows of a class" if by is None else f"values of {quote(by.name)}"
        notes.append(f"There are too few {cause} for {FOLDS} folds, so there are {folds}.")
    if len(rows) >= HOLDOUT_FROM and not (part == HOLDOUT).any():
        notes.append("No holdout is sealed, as too little would be left to make folds from.")
    return pd.DataFrame({"y": target.y, "part": part, "unit": unit, "order": order}), notes


def _units(by: pd.Series) -> Codes:
    """Numbered in sorted order. A row without a value is a unit of its own."""
    if pd.api.types.is_datetime64_any_dtype(by):
        days = by.dt.floor("D")
        by = days if days.nunique() > 2 else by
    units, _ = pd.factorize(by, sort=True)
    return np.where(units < 0, units.max() + np.cumsum(units < 0), units)


def _deciles(y: NDArray[np.float64]) -> Codes:
    return np.searchsorted(np.quantile(y, np.linspace(0.1, 0.9, 9)), y)


def _parts(
    y: NDArray[np.float64], strata: Codes, unit: Codes, by: pd.Series | None, *, ordered: bool
) -> Codes:
    """As many folds as leave each one something to learn from, with a holdout if possible."""

    def divide(rows: Codes, n_parts: int) -> Codes:
        units = _renumber(unit[rows])
        return _cut(units, n_parts) if ordered else _deal(units, strata[rows], n_parts)

    everything = np.arange(len(y))
    choices = [everything]
    if len(y) >= HOLDOUT_FROM:
        parts = divide(everything, HOLDOUT_PARTS)
        nearest = np.abs(np.bincount(parts) - len(y) / HOLDOUT_PARTS).argmin()
        choices.insert(0, np.flatnonzero(parts != (parts.max() if ordered else nearest)))
    # Each fold should test a row from outside the commonest class or value.
    others = len(y) - np.unique(y, return_counts=True)[1].max()
    for development in choices:
        for folds in range(min(FOLDS, others) if len(development) else 0, 1, -1):
            blocks = divide(development, folds + ordered)
            if _can_learn(y[development], blocks, ordered=ordered):
                part = np.full(len(y), HOLDOUT)
                part[development] = blocks
                return part
    if by is None:
        raise InputError("The target has the same value in all rows but one. Add more rows.")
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


def _can_learn(y: NDArray[np.float64], blocks: Codes, *, ordered: bool) -> bool:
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

    Single rows are shuffled and dealt out in turn. Larger units go first, each to the part
    that is shortest of what the unit holds, as in scikit-learn's StratifiedGroupKFold.
    """
    sizes, n_strata = np.bincount(units), strata.max() + 1
    stratum = np.empty(len(sizes), np.intp)
    stratum[units] = strata
    shuffled = np.random.default_rng(SEED).permutation(len(sizes))
    part = np.empty(len(sizes), np.intp)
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
    rest = rest[np.argsort(stratum[rest].astype(np.uint8), kind="stable")]
    part[rest] = np.arange(len(rest)) % n_parts
    return _renumber(part)[units]


def _renumber(codes: Codes) -> Codes:
    """The same order, from 0 and without gaps."""
    renumbered: Codes = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return renumbered
