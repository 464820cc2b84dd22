"""Base classes, and the transformers that wrap a function or another transformer."""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from flockstep import frames
from flockstep.errors import FeatureError
from flockstep.feature import Input, choose_columns
from flockstep.steps import Chain

Function = Callable[..., Any]
Options = dict[str, Any] | None


class NoFitMixin:
    """For a transformer that learns nothing."""

    def fit(self, X: Any, y: Any = None, **fit_kwargs: Any) -> Self:
        return self


class BaseTransformer(NoFitMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Subclass this and write `transform`, and `fit` if there is something to learn."""

    def __sklearn_is_fitted__(self) -> bool:
        """Lets a stateless transformer end a scikit-learn pipeline."""
        return True


class SimpleFunctionTransformer(BaseTransformer):
    """Calls `func` on the input."""

    def __init__(self, func: Function, func_kwargs: Options = None) -> None:
        self.func = func
        self.func_kwargs = func_kwargs

    def transform(self, X: Any) -> Any:
        return self.func(X, **(self.func_kwargs or {}))


class GroupedFunctionTransformer(BaseTransformer):
    """Calls `func` on each group of rows. The rows keep their order."""

    def __init__(
        self, func: Function, func_kwargs: Options = None, groupby_kwargs: Options = None
    ) -> None:
        self.func = func
        self.func_kwargs = func_kwargs
        self.groupby_kwargs = groupby_kwargs

    def transform(self, X: Any) -> Any:
        return per_group(
            X, self.groupby_kwargs, lambda _, rows: self.func(rows, **(self.func_kwargs or {}))
        )


class GroupwiseTransformer(BaseTransformer):
    """Fits a copy of `transformer` to each group.

    With "ignore", the rows of a group that is new (`handle_unknown`) or whose transformer
    fails (`handle_error`) pass through unchanged.
    """

    def __init__(
        self,
        transformer: Any,
        groupby_kwargs: Options = None,
        column_selection: str | list[str] | None = None,
        handle_unknown: str = "error",
        handle_error: str = "error",
    ) -> None:
        self.transformer = transformer
        self.groupby_kwargs = groupby_kwargs
        self.column_selection = column_selection
        self.handle_unknown = handle_unknown
        self.handle_error = handle_error

    def fit(self, X: Any, y: Any = None, **fit_kwargs: Any) -> Self:
        if not {self.handle_unknown, self.handle_error} <= {"error", "ignore"}:
            raise FeatureError('`handle_unknown` and `handle_error` are "error" or "ignore".')
        self.chains_: dict[Any, Chain | None] = {}
        for key, positions in _groups(X, self.groupby_kwargs):
            made = self.transformer() if callable(self.transformer) else self.transformer
            chain = self.chains_[key] = Chain(copy.deepcopy(made))
            learn = partial(chain.fit_transform, y=_labels_at(y, positions))
            try:
                self._shaped(X.iloc[positions], learn)
            except Exception:
                if self.handle_error == "error":
                    raise
                self.chains_[key] = None
        return self

    def transform(self, X: Any) -> Any:
        return per_group(X, self.groupby_kwargs, self._transform_group)

    def _transform_group(self, key: Any, rows: Any) -> pd.DataFrame:
        if key not in self.chains_ and self.handle_unknown == "error":
            raise FeatureError(
                f"GroupwiseTransformer meets the group “{key}”, which it was not fitted on.",
                'Give it handle_unknown="ignore".',
            )
        if chain := self.chains_.get(key):
            try:
                return self._shaped(rows, chain.transform)
            except Exception:
                if self.handle_error == "error":
                    raise
        return self._shaped(rows, frames.as_given)

    def _shaped(self, rows: Any, call: Function) -> pd.DataFrame:
        """The call's result on the selected columns, labelled as they are."""
        selected = rows if self.column_selection is None else rows[self.column_selection]
        columns = frames.as_frame(selected).columns
        result = frames.as_rows(call(selected), len(rows)).set_axis(rows.index)
        if result.shape[1] == 0:  # an imputer drops a column that is empty in this group
            return frames.as_frame(selected)
        return result.set_axis(columns, axis=1) if result.shape[1] == len(columns) else result


class ConditionalTransformer(BaseTransformer):
    """Tests `condition` at fit, for each column, and then applies one function or the other."""

    def __init__(
        self,
        condition: Function,
        satisfy_transform: Function,
        unsatisfy_transform: Function | None = None,
    ) -> None:
        self.condition = condition
        self.satisfy_transform = satisfy_transform
        self.unsatisfy_transform = unsatisfy_transform

    def fit(self, X: Any, y: Any = None, **fit_kwargs: Any) -> Self:
        self.satisfied_ = np.asarray(self.condition(X), dtype=bool)
        return self

    def transform(self, X: Any) -> Any:
        otherwise = self.unsatisfy_transform or frames.as_given
        if self.satisfied_.all():
            return _like(X, self.satisfy_transform(X))
        if not self.satisfied_.any():
            return _like(X, otherwise(X))
        result = frames.as_frame(X)
        for mask, call in (self.satisfied_, self.satisfy_transform), (~self.satisfied_, otherwise):
            columns = X.loc[:, mask] if isinstance(X, pd.DataFrame) else X[:, mask]
            changed = frames.as_frame(call(columns))
            for i, position in enumerate(np.flatnonzero(mask)):
                result.isetitem(int(position), changed.iloc[:, i].array)
        return result if isinstance(X, pd.DataFrame) else result.to_numpy()


class SubsetTransformer(BaseTransformer):
    """Transforms some columns. The results come first, and the other columns pass through."""

    def __init__(self, input: Input, transformer: Any, alias: str | None = None) -> None:
        self.input = input
        self.transformer = transformer
        self.alias = alias

    def fit(self, X: pd.DataFrame, y: Any = None, **fit_kwargs: Any) -> Self:
        self.columns_ = choose_columns(self.input, X)
        self.chain_ = Chain(self.transformer)
        self.chain_.fit_transform(frames.as_frame(X)[self.columns_], y)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        table = frames.as_frame(X)
        used = [self.columns_] if isinstance(self.columns_, str) else self.columns_
        result = frames.as_rows(self.chain_.transform(table[self.columns_]), len(table))
        result = frames.named(result, self.alias or "_".join(used)).set_axis(table.index)
        return pd.concat([result, table.drop(columns=used)], axis=1)


def per_group(X: Any, groupby_kwargs: Options, call: Callable[[Any, Any], Any]) -> Any:
    """Gather `call(key, rows)` over the groups, in the order of X's rows."""
    parts, order = [], []
    for key, positions in _groups(X, groupby_kwargs):
        rows = X.iloc[positions]
        part = call(key, rows)
        if not isinstance(part, pd.DataFrame | pd.Series):
            part = (pd.DataFrame if np.ndim(part) == 2 else pd.Series)(part, index=rows.index)
        frames.as_rows(part, len(rows))
        if rows.index.is_unique and part.index.sort_values().equals(rows.index.sort_values()):
            part = part.reindex(rows.index)  # the function may have sorted its group
        parts.append(part)
        order.append(positions)
    return pd.concat(parts).iloc[np.argsort(np.concatenate(order))].set_axis(X.index)


def _groups(X: Any, groupby_kwargs: Options) -> Iterator[tuple[Any, NDArray[np.intp]]]:
    """Each group's key and positions. Rows with no key make a group of their own."""
    if not groupby_kwargs:
        yield None, np.arange(len(X))
        return
    keyless = np.ones(len(X), dtype=bool)
    for key, positions in X.groupby(**{**groupby_kwargs, "dropna": True}).indices.items():
        keyless[positions] = False
        yield key, positions
    if keyless.any():
        yield None, np.flatnonzero(keyless)


def _labels_at(y: Any, positions: NDArray[np.intp]) -> Any:
    """Checks only the type of `y`, so that the checks' placeholder for labels isn't triggered."""
    if issubclass(type(y), pd.Series | pd.DataFrame):
        return y.iloc[positions]
    return np.asarray(y)[positions] if issubclass(type(y), np.ndarray | list) else y


def _like(X: Any, result: Any) -> Any:
    """A frame stays a frame, even when the function returns a bare array."""
    if isinstance(X, pd.DataFrame) and isinstance(result, np.ndarray) and result.shape == X.shape:
        return pd.DataFrame(result, index=X.index, columns=X.columns)
    return result
