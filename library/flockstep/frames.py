"""Convert data between a feature's steps (Series, DataFrame, array), and name its columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.errors import FeatureError


def is_sparse(data: Any) -> bool:
    return hasattr(data, "toarray") and hasattr(data, "nnz")


def shape_of(data: Any) -> tuple[int, ...]:
    """The shape, or () for anything that is neither an array nor a table."""
    return tuple(getattr(data, "shape", ()))


def as_given(data: Any) -> Any:
    """A copy, since a step may write into its input. pandas copies only on such a write."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.copy(deep=False)
    return data.copy() if isinstance(data, np.ndarray) else data


def as_array(data: Any) -> NDArray[Any]:
    return np.array(data.toarray() if is_sparse(data) else data)


def as_2d_array(data: Any) -> NDArray[Any]:
    array = as_array(data)
    return array.reshape(-1, 1) if array.ndim < 2 else array


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data.copy(deep=False)
    if isinstance(data, pd.Series):
        return data.to_frame()
    is_flat_list = isinstance(data, list) and not any(map(pd.api.types.is_list_like, data[:1]))
    if is_flat_list or isinstance(data, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(data).to_frame()
    return pd.DataFrame(as_2d_array(data))


def as_series(data: Any) -> "pd.Series[Any]":
    frame = as_frame(data)
    if frame.shape[1] != 1:
        raise ValueError("Data must be 1-dimensional")
    return frame.iloc[:, 0]


def as_rows(result: Any, rows: int) -> pd.DataFrame:
    """A transformer's result as a frame, which must have this many rows."""
    if result is None:
        raise FeatureError("The transformer returns nothing.", "End the function with `return`.")
    if isinstance(result, dict):
        result = pd.DataFrame(result)
    if not is_sparse(result) and np.ndim(result) > 2:
        raise FeatureError(
            f"The transformer returns an array of shape {np.shape(result)}.",
            "Return one column, or a table of columns.",
        )
    frame = as_frame(result)
    # a single row came back as a 1-D array
    if rows == 1 and frame.shape[1] == 1 and len(frame) > 1:
        return frame.T.infer_objects()
    if len(frame) != rows:
        raise FeatureError(
            f"The transformer gets {rows:,} rows and returns {len(frame):,}.",
            "Return one value for each row, in the same order. Leave a value missing rather "
            "than dropping its row.",
        )
    return frame


def ungroup(result: Any, given: Any) -> Any:
    """Put back in order the rows that `groupby.apply` returns group by group."""
    tables = pd.DataFrame | pd.Series
    if not (isinstance(result, tables) and isinstance(given, tables)):
        return result
    added = result.index.nlevels - given.index.nlevels
    if added <= 0 or len(result) != len(given) or not given.index.is_unique:
        return result
    rows = result.droplevel(list(range(added)))
    if rows.index.is_unique and rows.index.isin(given.index).all():
        return rows.reindex(given.index)
    return result


def own_names(data: Any) -> list[str] | None:
    """The names of the columns, unless they are only numbered."""
    if isinstance(data, pd.Series):
        return [data.name] if isinstance(data.name, str) else None
    if isinstance(data, pd.DataFrame) and not isinstance(data.columns, pd.RangeIndex):
        return [str(name) for name in data.columns]
    return None


def numbered(stem: str, count: int) -> list[str]:
    return [stem] if count == 1 else [f"{stem}_{i}" for i in range(count)]


def named(frame: pd.DataFrame, output: str | Sequence[str] | None) -> pd.DataFrame:
    """Give the columns the names that a feature's `output` asks for."""
    if not output:
        return frame
    count = frame.shape[1]
    names = numbered(output, count) if isinstance(output, str) else list(output)
    if len(names) != count or len(set(names)) != count:
        raise FeatureError(
            f"`output` is {names}, but the transformer returns {count} "
            f"column{'' if count == 1 else 's'}.",
            "Give each column a name of its own, or leave `output` out.",
        )
    return frame.set_axis(names, axis=1)
