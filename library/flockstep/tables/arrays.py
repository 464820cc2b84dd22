"""Convert Arrow's many types to the few pandas dtypes that features receive."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from flockstep.tables import dates

_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)  # what pandas calls `str`


def storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any Arrow type as one of five: int64, float64, boolean, timestamp or text."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return storable(column.cast(kind.value_type))
    if types.is_boolean(kind) or types.is_null(kind):
        return column
    if types.is_integer(kind):
        return column.cast(pa.int64() if _largest(column) < 2**63 else pa.large_string())
    if types.is_decimal(kind) and _largest(column) > 2**53:  # as floats, ids would lose digits
        texts = pc.replace_substring_regex(column.cast(pa.large_string()), r"\.0*$", "")
        if not pc.any(pc.match_substring(texts, ".")).as_py():
            return texts
    if types.is_floating(kind) or types.is_decimal(kind):
        return column.cast(pa.float64())
    if types.is_timestamp(kind) or types.is_date(kind):
        return column.cast(dates.DATE, safe=False)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return column.cast(pa.large_string())
    dump = partial(json.dumps, default=str, ensure_ascii=False) if types.is_nested(kind) else str
    texts = [None if value is None else dump(value) for value in column.to_pylist()]
    return pa.chunked_array([texts], pa.large_string())


def _largest(integers: pa.ChunkedArray) -> int:
    return max(abs(int(end or 0)) for end in pc.min_max(integers).as_py().values())


def to_series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_null(column.type):
        column = column.cast(pa.float64())
    elif pa.types.is_integer(column.type) and column.null_count and _largest(column) > 2**53:
        column = column.cast(pa.large_string())  # as floats, long ids would lose digits
    elif pa.types.is_boolean(column.type) and column.null_count:
        return pd.Series(pd.arrays.ArrowExtensionArray(column)).astype("boolean")
    if column.type in (pa.string(), pa.large_string()):
        return pd.Series(pd.array(column, dtype=_TEXT, copy=False), copy=False)
    values = column.to_numpy(zero_copy_only=False)
    return pd.Series(values, copy=not values.flags.writeable)
