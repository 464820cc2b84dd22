"""Tell duplicated records ("copies") from different cases that happen to have equal rows.

A model that has trained on a row's copy can simply memorise it, so copies must share a fold. But a
table of sex, class and age group has many equal rows by chance, and so will new data. Keeping those
in one fold would test the model only on combinations that it has never seen.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.tables.kinds import kind_of
from flockstep.tables.schema import Kind

MIN_DISTINCT_ROWS = 20  # with fewer, there are too few groups to make folds from
# Thresholds on the number of equal rows that a row is expected to have by chance.
LUCK_LEVELS = (3.0, 0.3, 0.03)
# If the median distinct row occurs more often than this, only the last threshold is used.
MANY_TIMES = 10
FINE_VALUES = 50  # a float or text column with this many distinct values is nearly continuous

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]


def find_copies(inputs: pd.DataFrame, y: Floats) -> Codes:
    """For each row, the position of the first row that it is a copy of, or else its own.

    Copies are equal in all `inputs` and in their label. Rows without a label have none.
    """
    first, labelled = np.arange(len(y)), np.flatnonzero(~np.isnan(y))
    if len(labelled) < len(y):
        inputs, y = inputs.iloc[labelled], y[labelled]
    alike = _first_equal(inputs)
    if np.array_equal(alike, np.arange(len(y))):
        return first
    label = pd.factorize(y)[0]
    equal = _first_with(alike * len(y) + label)
    if np.count_nonzero(np.bincount(equal)) >= MIN_DISTINCT_ROWS:
        copied = _repeat_beyond_luck(inputs, alike, equal, label)
        copied |= _share_a_rare_label(alike, equal, label)
        first[labelled] = labelled[np.where(copied, equal, _in_equal_lots(equal))]
    return first


def _repeat_beyond_luck(
    inputs: pd.DataFrame, alike: Codes, equal: Codes, label: Codes
) -> NDArray[np.bool_]:
    """Mark the repeated rows with rare inputs, if there are twice as many as chance would give and
    their labels agree.

    The commonest rows, such as those with nothing but zeros, may still be different cases.
    """
    luck, others = _luck(inputs), _sizes(alike) - 1
    crowded = np.median(np.unique(alike, return_counts=True)[1]) > MANY_TIMES
    for level in LUCK_LEVELS[-1:] if crowded else LUCK_LEVELS:
        unusual = luck < level
        repeated = unusual & (others > 0)
        if others[unusual].sum() > 2 * luck[unusual].sum() and _labels_agree(
            np.unique(alike[repeated]), alike, equal, label
        ):
            return repeated
    return np.zeros(len(alike), bool)


def _luck(inputs: pd.DataFrame) -> Floats:
    """Each row's expected number of equal rows, if the columns were independent."""
    luck = np.full(len(inputs), float(len(inputs)))
    for _, values in inputs.items():
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        share = _sizes(codes) / len(codes)
        luck *= share
        # A sentence or a measurement seldom repeats by chance, so its frequency is squared.
        if len(distinct) >= FINE_VALUES and _is_fine(pd.Series(distinct)):
            luck *= np.where(values.isna(), 1, share)
        if luck.max() < LUCK_LEVELS[-1]:
            break
    return luck


def _is_fine(distinct: pd.Series) -> bool:
    if pd.api.types.is_float_dtype(distinct):
        return bool((distinct.round() != distinct)[distinct.notna()].any())
    return kind_of(distinct) is Kind.TEXT


def _labels_agree(sets: Codes, alike: Codes, equal: Codes, label: Codes) -> bool:
    """Whether rows with equal inputs have mixed labels at most half as often as by chance.

    Correlated columns, like a product's name, price and weight, repeat far more often than
    independent ones. But each sale of the product has its own outcome, whereas a copy repeats the
    label.
    """
    sizes = _sizes(alike)[sets]
    mixed = np.count_nonzero(_sizes(equal)[sets] < sizes)
    share = _sizes(label)[sets] / len(label)
    return bool(mixed <= (1 - share ** (sizes - 1)).sum() / 2 + 1)


def _share_a_rare_label(alike: Codes, equal: Codes, label: Codes) -> NDArray[np.bool_]:
    """Among rows whose inputs are equal by chance, find copies by a rare label that they share."""
    luck = _sizes(alike) * _sizes(label) / len(label)
    return (_sizes(equal) < _sizes(alike)) & (luck < LUCK_LEVELS[-1])


def _in_equal_lots(equal: Codes) -> Codes:
    """Detect a table that was duplicated whole: every row's count is a multiple of, say, three.

    Each set of three equal rows is then one record. Returns the first row of each row's set.
    """
    times = int(np.gcd.reduce(np.unique(_sizes(equal))))
    if not 1 < times <= MANY_TIMES:
        return np.arange(len(equal))
    lot = pd.Series(equal).groupby(equal).cumcount().to_numpy() // times
    return _first_with(equal * len(equal) + lot)


def _first_equal(frame: pd.DataFrame) -> Codes:
    """For each row, the position of the first row that equals it.

    Float columns are compared first, since one or two of them usually tell all rows apart.
    """
    first, rows = np.arange(len(frame)), np.arange(len(frame))
    sets = np.zeros(len(frame), np.intp)
    for name in sorted(frame.columns, key=lambda name: frame[name].dtype.kind != "f"):
        values = frame[name] if len(rows) == len(frame) else frame[name].iloc[rows]
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        sets = pd.factorize(sets * len(distinct) + codes)[0] if sets.any() else codes
        repeated = _sizes(sets) > 1
        rows, sets = rows[repeated], sets[repeated]
        if not len(rows):
            return first
    first[rows] = rows[_first_with(sets)]
    return first


def _first_with(keys: Codes) -> Codes:
    """For each key, the position where it first occurs."""
    codes, distinct = pd.factorize(keys)
    first = np.full(len(distinct), len(keys))
    np.minimum.at(first, codes, np.arange(len(keys)))
    return first[codes]


def _sizes(codes: Codes) -> Codes:
    """For each code, how often it occurs."""
    return np.bincount(codes)[codes]
