"""Conditions on a column's values, such as "age is at least 30"."""

import math
import operator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from flockstep.errors import InputError
from flockstep.tables.wording import quote, shorten
from flockstep.vocabulary.notation import TRUTHS, Notation, label_key

Mask = NDArray[np.bool_]
Labels = tuple[tuple[str, str], ...]  # a notation's value labels, in a form that a cache can hash

TESTS = {
    "eq": "is",
    "ne": "is not",
    "ge": "is at least",
    "le": "is at most",
    "gt": "is over",
    "lt": "is under",
    "has": "contains",
    "missing": "is missing",
}


@dataclass(frozen=True)
class Condition:
    column: str
    test: str  # a key of TESTS
    value: str = ""  # in the units in which the column is stored, or a value label

    def holds(self, values: "pd.Series[Any]", labels: Labels = ()) -> Mask:
        """The rows that meet the condition. A missing value passes only the test "missing"."""
        if self.test == "missing":
            return values.isna().to_numpy()
        if self._is_about_words(values, labels):
            passed = self._reads_so(values, labels)
            passed = ~passed if self.test == "ne" else passed
        else:
            wanted = self.wanted(values, labels)
            passed = getattr(operator, self.test)(values, wanted)
        mask: Mask = passed.to_numpy(bool, na_value=False)
        return mask & values.notna().to_numpy() if self.test == "ne" else mask

    def text(self, values: "pd.Series[Any]", notation: Notation) -> str:
        labels = tuple(notation.labels.items())
        if self.test in ("missing", "has"):
            value = shorten(self.value) if self.test == "has" else ""
        elif self._is_about_words(values, labels):
            value = notation.text(self.value)
        else:
            value = notation.text(self.wanted(values, labels))
        return f"{notation.name} {TESTS[self.test]} {value}".rstrip()

    def wanted(self, values: "pd.Series[Any]", labels: Labels) -> Any:
        """The condition's value, converted to the type of `values`."""
        if _holds_text(values):
            raise InputError("That column holds text. Choose “is”, “is not” or “contains”.")
        if self.test == "has":
            raise InputError("Only a column of text can be filtered with “contains”.")
        if is_datetime64_any_dtype(values):
            return read_date(self.value).tz_localize(values.dt.tz)
        if self._is_a_label(labels):  # several numbers may share one label
            numbers = map(read_number, self._keys(labels))
            return min(numbers) if self.test in ("ge", "lt") else max(numbers)
        if not is_bool_dtype(values):
            return read_number(self.value)
        if self.value.casefold() not in TRUTHS:
            raise InputError(f"{quote(self.value)} is neither yes nor no.")
        return TRUTHS[self.value.casefold()]

    def _is_about_words(self, values: "pd.Series[Any]", labels: Labels) -> bool:
        if self.test == "has":
            return _holds_text(values) or bool(labels)
        return self.test in ("eq", "ne") and (_holds_text(values) or self._is_a_label(labels))

    def _is_a_label(self, labels: Labels) -> bool:
        """Whether the value is a label. If it is also a stored value, it counts as that."""
        return label_key(self.value) not in dict(labels) and bool(self._keys(labels))

    def _keys(self, labels: Labels) -> list[str]:
        fits = operator.contains if self.test == "has" else operator.eq
        return [key for key, label in labels if fits(label.casefold(), self.value.casefold())]

    def _reads_so(self, values: "pd.Series[Any]", labels: Labels) -> "pd.Series[bool]":
        """The rows whose text or label matches. Case is ignored unless some value matches it."""
        passed = pd.Series(False, values.index)
        if _holds_text(values) and self.test == "has":
            passed = values.str.contains(self.value, case=False, regex=False, na=False)
        elif _holds_text(values):
            if (exactly := values == self.value).any():
                return exactly
            passed = values.str.casefold() == self.value.casefold()
        keys = {*self._keys(labels)}
        if self.test != "has" and self.value in dict(labels):
            keys.add(self.value)  # "1" is the key of "01" too
        distinct = values.dropna().unique() if keys else []
        return passed | values.isin([value for value in distinct if label_key(value) in keys])


def _holds_text(values: "pd.Series[Any]") -> bool:
    return not (is_datetime64_any_dtype(values) or is_numeric_dtype(values))


def read_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{quote(text)} is not a number. Write one such as 1250.5.")
    return number


def read_date(text: str) -> pd.Timestamp:
    try:
        return pd.Timestamp(datetime.fromisoformat(text).replace(tzinfo=None))
    except ValueError:
        raise InputError(f"{quote(text)} is not a date. Write one such as 2024-03-31.") from None
