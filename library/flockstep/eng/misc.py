"""Small transformers for everyday jobs."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import boxcox1p
from scipy.stats import skew

from flockstep import frames
from flockstep.eng.base import BaseTransformer, ConditionalTransformer, Function


class IdentityTransformer(BaseTransformer):
    """Returns its input."""

    def transform(self, X: Any) -> Any:
        return X


class BoxCoxTransformer(ConditionalTransformer):
    """Applies `boxcox1p` to the columns whose absolute skew at fit exceeds the threshold."""

    def __init__(self, threshold: float, lmbda: float = 0.0) -> None:
        super().__init__(self._is_skewed, self._unskew)
        self.threshold = threshold
        self.lmbda = lmbda

    def _is_skewed(self, X: Any) -> Any:
        # As in Ballet, a column with missing values has no skew and is left alone.
        return np.abs(skew(np.asarray(X, dtype=float))) > self.threshold

    def _unskew(self, X: Any) -> Any:
        return boxcox1p(X, self.lmbda)


class ValueReplacer(BaseTransformer):
    """Replaces one value with another, of any type."""

    def __init__(self, value: Any, replacement: Any) -> None:
        self.value = value
        self.replacement = replacement

    def transform(self, X: Any) -> Any:
        return put(X, X == self.value, self.replacement)  # noqa: SIM300


class NamedFramer(BaseTransformer):
    """Makes a frame of one column with this name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def transform(self, X: Any) -> pd.DataFrame:
        frame = frames.as_frame(X)
        if frame.shape[1] != 1:
            raise ValueError(f"NamedFramer takes one column, and gets {frame.shape[1]}")
        return frame.set_axis([self.name], axis=1)


class ColumnSelector(BaseTransformer):
    """Keeps one column, or a list of them."""

    def __init__(self, cols: str | list[str]) -> None:
        self.cols = cols

    def transform(self, X: pd.DataFrame) -> Any:
        return X[self.cols]


class ComputedValueTransformer(BaseTransformer):
    """Computes one value at fit, and repeats it for every row."""

    def __init__(self, func: Function, pass_y: bool = False) -> None:
        self.func = func
        self.pass_y = pass_y

    def fit(self, X: Any, y: Any = None, **fit_kwargs: Any) -> Self:
        self.value_ = self.func(X, y=y) if self.pass_y else self.func(X)
        return self

    def transform(self, X: Any) -> Any:
        return np.repeat(np.asarray(self.value_)[np.newaxis], np.shape(X)[0], axis=0)


def put(X: Any, mask: Any, value: Any) -> Any:
    """X with `value` wherever `mask` holds. A column that can't hold the value is widened."""
    result = frames.as_frame(X)
    where = frames.as_frame(mask).to_numpy(dtype=bool, na_value=False)
    where = np.broadcast_to(where, result.shape)
    for i in np.flatnonzero(where.any(axis=0)).tolist():
        column: Any = result.iloc[:, i]
        try:
            column = column.mask(where[:, i], value)
        except (TypeError, ValueError):
            column = column.astype(object).mask(where[:, i], value)
        result.isetitem(i, column.array)
    if isinstance(X, pd.DataFrame):
        return result
    if isinstance(X, pd.Series):
        return pd.Series(
            result.iloc[:, 0].array, index=X.index, name=X.name, dtype=result.dtypes.iloc[0]
        )
    return result.to_numpy().reshape(np.shape(X))
