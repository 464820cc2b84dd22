"""Transformers for missing values."""

from typing import Any

import pandas as pd

from flockstep.eng.base import BaseTransformer, Function, Options, per_group
from flockstep.eng.misc import put


class NullFiller(BaseTransformer):
    """Fills missing values, also with a value of another type than the column's."""

    def __init__(self, replacement: Any = 0.0, isnull: Function = pd.isnull) -> None:
        self.replacement = replacement
        self.isnull = isnull

    def transform(self, X: Any) -> Any:
        return put(X, self.isnull(X), self.replacement)


class NullIndicator(BaseTransformer):
    """1 where a value is missing, else 0."""

    def transform(self, X: Any) -> Any:
        return pd.isnull(X).astype(int)


class LagImputer(BaseTransformer):
    """Fills a missing value with the last one seen in its group."""

    def __init__(self, groupby_kwargs: Options = None) -> None:
        self.groupby_kwargs = groupby_kwargs

    def transform(self, X: Any) -> Any:
        return per_group(X, self.groupby_kwargs, lambda _, rows: rows.ffill())
