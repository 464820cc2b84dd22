"""Lags, for projects that are ordered by time."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from sklearn.pipeline import FeatureUnion

from flockstep.eng.base import BaseTransformer, Options


class SingleLagger(BaseTransformer):
    """Each column's value `lag` rows earlier in the same group."""

    def __init__(self, lag: int, groupby_kwargs: Options = None) -> None:
        self.lag = lag
        self.groupby_kwargs = groupby_kwargs

    def transform(self, X: Any) -> Any:
        if not self.groupby_kwargs:
            return X.shift(self.lag)
        groups = X.groupby(**self.groupby_kwargs)
        # The columns that make the groups are shifted too, as in Ballet.
        return (groups[list(X.columns)] if X.ndim == 2 else groups).shift(self.lag)


class _FrameLagger(SingleLagger):
    """FeatureUnion needs frames. In scikit-learn 1.6 it would join Series end to end."""

    def transform(self, X: Any) -> Any:
        return pd.DataFrame(super().transform(X))


def make_multi_lagger(lags: Iterable[int], groupby_kwargs: Options = None) -> Any:
    """Several lags, side by side."""
    return FeatureUnion([(f"lag {lag}", _FrameLagger(lag, groupby_kwargs)) for lag in lags])
