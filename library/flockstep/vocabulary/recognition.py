"""Recognise, from values alone, a feature that only re-expresses its inputs for the model."""

from collections import defaultdict
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

KEPT_SHARE = 0.8  # the share of distinct values that must stay distinct
MAX_FALLS = 2  # allows for imputed placeholders, such as 0 or 999
MEETINGS = 5  # if chance predicts this many overlaps, seeing none has under 1% probability
SEPARATORS = "_=:.- "


def shows_as_inputs(inputs: pd.DataFrame, output: pd.DataFrame) -> bool:
    """Whether the feature encodes, scales or fills its inputs, and so is best read as them.

    A reversed scale doesn't count: showing its input would flip the direction of its effect.
    """
    first = inputs.iloc[:, 0]
    if inputs.shape[1] == 1 and first.dtype == "str":
        return _encodes(first, output)
    if inputs.shape[1] == 1 and (output.shape[1] > 1 or _repeats(first, output.iloc[:, 0])):
        return True
    return inputs.shape[1] == output.shape[1] and all(
        _rises_with(inputs.iloc[:, j], output.iloc[:, j]) for j in range(inputs.shape[1])
    )


def is_yes_no(values: "pd.Series[Any]") -> bool:
    if not is_numeric_dtype(values):
        return False
    numbers = values.to_numpy(float, na_value=0)
    return bool(((numbers == 0) | (numbers == 1)).all())


def is_one_hot(frame: pd.DataFrame) -> bool:
    """Whether these are yes-or-no columns, with at most one set in any row."""
    if frame.shape[1] < 2 or not all(is_yes_no(values) for _, values in frame.items()):
        return False
    return bool(frame.to_numpy(float, na_value=0).sum(axis=1).max() == 1)


def without_stem(names: list[str]) -> list[str]:
    """The values in the names of one-hot columns: colour_red and colour_rose give red and rose."""
    shared = commonprefix(names)  # noqa: RUF071 (these are not paths)
    cut = max(shared.rfind(separator) for separator in SEPARATORS) + 1
    return [name[cut:] or name for name in names]


def one_hot_blocks(frame: pd.DataFrame) -> dict[str, list[str]]:
    """The groups of one-hot columns in a table, by the prefix that their names share."""
    by_stem = defaultdict(list)
    for name in frame.columns:
        for cut in range(1, len(name) - 1):
            if name[cut] in "_=:":
                by_stem[name[:cut]].append(name)
    blocks: dict[str, list[str]] = {}
    taken: set[str] = set()
    for stem in sorted(by_stem, key=lambda stem: (-len(by_stem[stem]), -len(stem))):
        names = by_stem[stem]
        if taken.isdisjoint(names) and is_one_hot(frame[names]) and _is_one_category(frame[names]):
            blocks[stem] = names
            taken.update(names)
    return blocks


def _is_one_category(block: pd.DataFrame) -> bool:
    """Whether flags that never occur together are one category's one-hot columns.

    Two rare flags may never overlap just by chance. Two common ones count, even if a third value
    has no column.
    """
    hot = block.to_numpy(float, na_value=0)
    meetings_by_chance = hot.mean(axis=0).prod() * len(hot)
    return hot.shape[1] > 2 or bool(hot.sum(axis=1).all() or meetings_by_chance >= MEETINGS)


def _encodes(category: "pd.Series[Any]", output: pd.DataFrame) -> bool:
    """Whether the output is an encoding of the category.

    A cabin's deck or a ticket's length is not, since it merges most of the values.
    """
    first = output.iloc[:, 0]
    if output.shape[1] == 1 and not _is_number(first):
        return _repeats(category, first)
    if is_one_hot(output):
        names = [str(name) for name in output.columns]
        values = tuple(category.dropna().unique())
        if sum(name.endswith(values) for name in names) >= len(names) / 2:
            return True
    return len(output.drop_duplicates()) >= KEPT_SHARE * category.nunique() and not (
        output.shape[1] == 1 and is_yes_no(first)
    )


def _repeats(column: "pd.Series[Any]", result: "pd.Series[Any]") -> bool:
    """Whether the result equals the column, apart from missing values."""
    both = (column.notna() & result.notna()).to_numpy()
    same = column[both].to_numpy(object) == result[both].to_numpy(object)
    return bool(both.any() and same.all())


def _is_number(values: "pd.Series[Any]") -> bool:
    return is_numeric_dtype(values) and not is_bool_dtype(values)


def _rises_with(column: "pd.Series[Any]", result: "pd.Series[Any]") -> bool:
    if not (_is_number(column) and _is_number(result)):
        return False
    x, y = (values.to_numpy(float, na_value=np.nan) for values in (column, result))
    known = ~(np.isnan(x) | np.isnan(y))
    steps = np.diff(y[known][np.unique(x[known], return_index=True)[1]])
    falls = int(np.count_nonzero(steps < 0))
    return len(steps) > 0 and falls <= MAX_FALLS and bool(np.mean(steps > 0) >= KEPT_SHARE)
