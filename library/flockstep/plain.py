"""Reduce a feature's output to numbers, booleans, dates and text."""

import numbers
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import (
    infer_dtype,
    is_datetime64_any_dtype,
    is_list_like,
    is_numeric_dtype,
    is_timedelta64_dtype,
)

from flockstep.errors import FeatureError

SPACES = " \t\r\n\0\xa0\ufeff\u200b\u3000"  # stripped from the ends of a cell
SECONDS_IN_A_DAY = 86_400
PLAIN = {np.dtype(np.float64), np.dtype(np.int64), np.dtype(bool)}


def plain_columns(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.reset_index(drop=True)
    if set(frame.dtypes) <= PLAIN:
        return frame
    return pd.DataFrame({name: _plain_column(column) for name, column in frame.items()})


def _plain_column(column: "pd.Series[Any]") -> "pd.Series[Any]":
    dtype = column.dtype
    if isinstance(dtype, pd.StringDtype):
        return column.astype("str")
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.ordered and dtype.categories.dtype.kind in "iuf":
            return column.astype("float64")
        # Convert the categories, not the values: with a missing row, pandas writes 1 as "1.0".
        names = pd.array([str(name) for name in dtype.categories], dtype="str")
        return pd.Series(names.take(column.cat.codes.to_numpy(), allow_fill=True), column.index)
    if dtype.kind == "b":
        return column.astype("boolean" if column.hasnans else "bool")
    if dtype.kind in "iuf":
        is_whole = dtype.kind != "f" and not column.hasnans and column.max() < 2**63
        return column.astype("int64" if is_whole else "float64")
    if dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
    if dtype.kind == "m":
        return pd.to_timedelta(column).dt.total_seconds() / SECONDS_IN_A_DAY
    return _from_objects(column.astype(object))


def _from_objects(column: "pd.Series[Any]") -> "pd.Series[Any]":
    present = column.dropna()
    kind = infer_dtype(present)
    if kind == "string":
        return column.astype("str")
    if kind == "boolean":
        return _plain_column(column.astype("boolean"))
    if kind in ("date", "datetime", "datetime64"):
        return _plain_column(pd.to_datetime(column, utc=True))
    if kind in ("timedelta", "timedelta64"):
        return _plain_column(pd.to_timedelta(column))
    if kind == "decimal" or all(isinstance(value, numbers.Real | np.bool_) for value in present):
        return present.astype("float64").reindex(column.index)
    for value in present:
        if is_list_like(value) or callable(value) or isinstance(value, complex) or _is_bare(value):
            raise FeatureError(
                f"The output holds a {type(value).__name__} in a cell: {value!r:.80}.",
                "Each cell must be one number, boolean, date or piece of text. To return "
                "several values a row, return several columns.",
            )
    return column.astype("str")


def _is_bare(value: object) -> bool:
    """Whether `str(value)` is only the default, with a memory address."""
    return type(value).__repr__ is object.__repr__ and type(value).__str__ is object.__str__


def as_numbers(series: "pd.Series[Any]") -> NDArray[np.float64] | None:
    """The values as floats, or None for categories. Dates become seconds, and infinity NaN."""
    if series.dtype == object:
        series = series.convert_dtypes()  # booleans or numbers with None among them
    if is_datetime64_any_dtype(series.dtype):
        series = series - pd.Timestamp(0, unit="s", tz=series.dt.tz)
    if is_timedelta64_dtype(series.dtype):
        series = series.dt.total_seconds()
    if not is_numeric_dtype(series.dtype):
        return None
    numbers = series.to_numpy(np.float64, na_value=np.nan)
    infinite = np.isinf(numbers)
    return np.where(infinite, np.nan, numbers) if infinite.any() else numbers
