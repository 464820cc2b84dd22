"""Infer a column's kind, and whether it is an id."""

import re

import numpy as np
import pandas as pd

from flockstep.tables.schema import Kind, Use

_SAMPLE = 1_000
_ENOUGH_UNITS = 10
_BIRTH = re.compile(r"birth|\bdob\b", re.IGNORECASE)
_ID_WORDS = {"id", "pid", "uid", "uuid", "guid", "key", "index", "idx", "row", "unnamed", "serial"}


def kind_of(values: pd.Series) -> Kind:
    """Text is free text when it runs to several words and seldom repeats, else a category."""
    if pd.api.types.is_bool_dtype(values):
        return Kind.BOOLEAN
    if pd.api.types.is_numeric_dtype(values):
        return Kind.NUMBER
    if pd.api.types.is_datetime64_any_dtype(values):
        return Kind.DATE
    sample = _sample(values)
    distinct = [str(value) for value in sample.unique().tolist() if pd.notna(value)]
    if len(distinct) <= max(2, sample.count() / 4):
        return Kind.CATEGORY
    # Chinese, Japanese and Thai put no spaces between words, and take three bytes a letter.
    words = np.mean(
        [max(len(text.split()), (len(text.encode()) - len(text)) / 6) for text in distinct]
    )
    varied = len(distinct) > sample.count() / 2
    return Kind.TEXT if words >= (3 if varied else 8) else Kind.CATEGORY


def is_id(name: str, values: pd.Series, kind: Kind) -> bool:
    """Whether a column is an id: nearly unique codes, or integers that count the
    rows or are named like an id.

    A measurement can be all different by chance, so that alone does not make a number an id.
    """
    if kind is Kind.CATEGORY:
        return _nearly_unique(values) and values.count() > max(4, len(values) / 2)
    if values.dtype.kind == "f" and values.hasnans and values.count() > len(values) / 2:
        values = values.dropna()  # a missing value turns integers into floats
        if (_sample(values) % 1 == 0).all() and ((values % 1 == 0) & (values.abs() < 2**63)).all():
            values = values.astype("int64")
    if not pd.api.types.is_integer_dtype(values) or len(values) < 3 or not _nearly_unique(values):
        return False
    if _named_as_id(name):
        return True
    numbers = values.to_numpy()
    span = float(numbers.max()) - float(numbers.min()) + 1
    if span <= 1.1 * len(numbers):
        return len(numbers) >= 200 or (numbers[0] in (0, 1) and values.is_monotonic_increasing)
    # Random draws from such a narrow range would have given about 20 repeats.
    return len(numbers) ** 2 / (2 * span) > 20 and values.is_unique


def related_rows(frame: pd.DataFrame, kinds: dict[str, Kind]) -> tuple[str, Use] | None:
    """A column that the folds may need to respect: a repeated id as the group, or a
    date as time.
    """
    groups = [n for n in kinds if kinds[n] in (Kind.NUMBER, Kind.CATEGORY) and _named_as_id(n)]
    times = [n for n in kinds if kinds[n] is Kind.DATE and not _BIRTH.search(n)]
    for name in (*groups, *times):
        values = frame[name]
        if (values.hasnans and name in times) or values.nunique() < _ENOUGH_UNITS:
            continue
        if name in times or not _nearly_unique(values):
            return name, Use.TIME if name in times else Use.GROUP
    return None


def _named_as_id(name: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    if not words:
        return name == "#"
    first, last = words[0].lower(), words[-1].lower()
    if last in ("index", "row", "key"):  # a price index is a measurement
        return len(words) == 1
    return last in _ID_WORDS or first == "id" or (len(words) > 1 and last in ("no", "nr", "number"))


def _nearly_unique(values: pd.Series) -> bool:
    """A few rows entered twice do not stop a column from being an id."""
    return all(part.nunique() >= 0.98 * part.count() for part in (_sample(values), values))


def _sample(values: pd.Series) -> pd.Series:
    """Values from all over the column, of which most are not missing."""
    sample = values.iloc[:: max(1, len(values) // _SAMPLE)]
    if sample.count() < len(sample) / 2:
        return _sample(values.dropna())
    return sample
