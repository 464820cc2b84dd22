"""Tests on a column's values, such as "age is at least 30"."""

import math
import operator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from flockstep_explain.readable.notation import Notation
from flockstep_platform.errors import InputError
from flockstep_platform.tables.wording import quote

Mask = NDArray[np.bool_]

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
TRUTHS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


@dataclass(frozen=True)
class Condition:
    column: str
    test: str  # a key of TESTS
    value: str = ""  # in the units in which the column is stored

    def holds(self, values: "pd.Series[Any]") -> Mask:
        """A missing value passes no test but "missing"."""
        if self.test == "missing":
            return values.isna().to_numpy()
        wanted = self.wanted(values)
        if self.test == "has":
            passed = values.str.contains(wanted, case=False, regex=False)
        else:
            passed = getattr(operator, self.test)(values, wanted)
        mask: Mask = passed.to_numpy(bool, na_value=False)
        return mask & values.notna().to_numpy() if self.test == "ne" else mask

    def text(self, values: "pd.Series[Any]", notation: Notation) -> str:
        value = "" if self.test == "missing" else notation.text(self.wanted(values))
        return f"{notation.name} {TESTS[self.test]} {value}".rstrip()

    def wanted(self, values: "pd.Series[Any]") -> Any:
        """The value, as the kind of thing that `values` holds."""
        is_date = is_datetime64_any_dtype(values)
        if not (is_date or is_numeric_dtype(values)):
            if self.test not in ("eq", "ne", "has"):
                raise InputError("That column holds text. Choose “is”, “is not” or “contains”.")
            return self.value
        if self.test == "has":
            raise InputError("Only a column of text can contain something.")
        if is_date:
            return read_date(self.value).tz_localize(values.dt.tz)
        if not is_bool_dtype(values):
            return read_number(self.value)
        if self.value.casefold() not in TRUTHS:
            raise InputError(f"{quote(self.value)} is neither yes nor no.")
        return TRUTHS[self.value.casefold()]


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
