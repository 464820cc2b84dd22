"""Check the width of a feature's output, and compare outputs."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.checks.limits import MAX_COLUMNS
from flockstep.errors import FeatureError
from flockstep.plain import PLAIN, plain_columns

FEWER_COLUMNS = (
    "Keep the commonest values (`max_categories=` or `max_features=`), or return the category "
    "as one column of text: it needs no encoding."
)
# Sums differ in their last digits with the size of the batch, and more so in float32.
RELATIVE_TOLERANCE = 1e-6
SPREAD_TOLERANCE = 1e-5


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    count = frame.shape[1]
    if count == 0:
        raise FeatureError("The transformer returns no columns.", "Return at least one.")
    if count > MAX_COLUMNS:
        raise FeatureError(
            f"The output has {count:,} columns; the limit is {MAX_COLUMNS:,}.",
            FEWER_COLUMNS,
        )
    return plain_columns(frame)


def tolerances(values: pd.DataFrame) -> NDArray[np.float64]:
    """For each column, a difference that is negligible beside the spread of its values."""
    is_float = np.array([dtype.kind == "f" for dtype in values.dtypes])
    floats = values.iloc[:: len(values) // 1_000 + 1, is_float].to_numpy(np.float64)
    low, high = np.quantile(np.nan_to_num(floats, posinf=0, neginf=0), [0.05, 0.95], axis=0)
    spread = np.zeros(len(is_float))
    spread[is_float] = high - low
    return SPREAD_TOLERANCE * spread + 1e-12


def differences(
    expected: pd.DataFrame, found: pd.DataFrame, tolerance: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Which cells differ. A value may change type, as 1 to 1.0, when its row comes alone."""
    if set(expected.dtypes) | set(found.dtypes) <= PLAIN:
        return ~_close(expected.to_numpy(np.float64), found.to_numpy(np.float64), tolerance)
    columns = zip(expected.items(), found.items(), tolerance, strict=True)
    return np.column_stack([~_same_column(a, b, within) for (_, a), (_, b), within in columns])


def _same_column(a: "pd.Series[Any]", b: "pd.Series[Any]", tolerance: float) -> NDArray[np.bool_]:
    if {a.dtype, b.dtype} <= PLAIN:
        return _close(a.to_numpy(np.float64), b.to_numpy(np.float64), tolerance)
    same = (a.isna().to_numpy() & b.isna().to_numpy()) | (_text(a) == _text(b))
    if same.all() or a.dtype == b.dtype == "str" or "M" in (a.dtype.kind, b.dtype.kind):
        return np.asarray(same)
    x, y = (pd.to_numeric(c, errors="coerce").to_numpy(float, na_value=np.nan) for c in (a, b))
    return np.asarray(same | (_close(x, y, tolerance) & ~np.isnan(x)))


def _text(column: "pd.Series[Any]") -> NDArray[Any]:
    """The values as text, except dates, whose text would depend on the other rows."""
    return (column.astype(object) if column.dtype.kind == "M" else column.astype("str")).to_numpy()


def _close(a: NDArray[np.float64], b: NDArray[np.float64], tolerance: Any) -> NDArray[np.bool_]:
    return np.isclose(a, b, rtol=RELATIVE_TOLERANCE, atol=tolerance, equal_nan=True)
