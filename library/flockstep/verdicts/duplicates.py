"""Columns that are equivalent, for a tree model, to one that it already has."""

import hashlib
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.model.design import Column

# With more levels than this, giving categories an order can be a real help to the model.
MAX_RELABELLED_LEVELS = 32


class Likeness(Enum):
    SAME_ORDER = auto()
    REVERSED_ORDER = auto()
    SAME_GROUPS = auto()
    ONE_CATEGORY = auto()


@dataclass(frozen=True)
class Fingerprint:
    """Hashes that no increasing function, and no renaming of categories, changes."""

    levels: int  # distinct values, missing among them
    order: bytes | None  # None for categories
    reversed_order: bytes | None
    groups: bytes


def fingerprint(column: Column) -> Fingerprint:
    values = column.versions[-1]
    known = ~np.isnan(values)
    distinct, positions = np.unique(values[known], return_inverse=True)
    ranks = np.full(len(values), -1, dtype=np.int32)
    ranks[known] = positions
    reverse = np.where(known, len(distinct) - 1 - ranks, ranks)
    levels = len(distinct) + int(not known.all())
    grouped = column.categorical or levels <= MAX_RELABELLED_LEVELS
    return Fingerprint(
        levels=levels,
        order=None if column.categorical else _digest(ranks),
        reversed_order=None if column.categorical else _digest(reverse),
        groups=_digest(pd.factorize(ranks)[0]) if grouped else b"",
    )


def likeness(
    new: Column, new_print: Fingerprint, old: Column, old_print: Fingerprint
) -> Likeness | None:
    """How `new` repeats `old`, if it does."""
    if not new.categorical and not old.categorical:
        if new_print.order == old_print.order:
            return Likeness.SAME_ORDER
        if new_print.reversed_order == old_print.order:
            return Likeness.REVERSED_ORDER
        if new_print.levels > 2:  # the same groups in another order allow other splits
            return None
    if new_print.groups == old_print.groups:
        return Likeness.SAME_GROUPS
    if old.categorical and new_print.levels <= 3 and _marks_one_category(new, old):
        return Likeness.ONE_CATEGORY
    return None


def _marks_one_category(new: Column, old: Column) -> bool:
    values, categories = new.versions[-1], old.versions[-1]
    known = ~np.isnan(values)
    if not known.any() or not np.isnan(categories[~known]).all():
        return False
    values, categories = values[known], np.nan_to_num(categories[known], nan=-1)
    first = values == values[0]
    if first.all() or np.ptp(values[~first]) > 0:
        return False
    return any(
        np.array_equal(side, categories == categories[side.argmax()]) for side in (first, ~first)
    )


def _digest(codes: NDArray[Any]) -> bytes:
    return hashlib.sha256(codes.tobytes()).digest()
