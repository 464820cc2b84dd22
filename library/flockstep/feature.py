"""A feature: some input columns, and a transformer to apply to them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import pandas as pd

from flockstep import frames
from flockstep.errors import FeatureError
from flockstep.steps import Chain

Input = str | Sequence[str] | Callable[[pd.DataFrame], Any]
CHAINED_ASSIGNMENT: type[Warning] = pd.errors.ChainedAssignmentError  # type: ignore[attr-defined]


class Feature:
    """A named function of columns that yields one or more columns.

    Parameters
    ----------
    input : str, list of str or function
        A column's name (the transformer gets a Series), a list of names (a DataFrame), or a
        function from the table to either.
    transformer : optional
        A function, an object with `fit` and `transform`, or a list of such steps. Without one,
        the input stays as it is.
    name, description : str, optional
        What people see on the leaderboard.
    output : str or list of str, optional
        The names of the resulting columns.
    readable : bool, optional
        False marks a black box, whose values a person can't interpret. A feature that uses
        `WordModel`, `PictureModel` or `SmoothModel` is marked automatically.
    source, options : optional
        Kept for files that were written for Ballet.

    Examples
    --------
    >>> area = Feature(["width", "depth"], lambda t: t["width"] * t["depth"], name="Area")
    >>> area.fit_transform(pd.DataFrame({"width": [4, 6], "depth": [5, 10]}))
       Area
    0    20
    1    60
    """

    readable = True  # for features that were saved without it

    def __init__(
        self,
        input: Input,
        transformer: Any = None,
        name: str | None = None,
        description: str | None = None,
        output: str | Sequence[str] | None = None,
        source: str | None = None,
        options: dict[str, Any] | None = None,
        readable: bool = True,
    ) -> None:
        self.input = input if callable(input) else _column_names(input)
        self.transformer = transformer
        self.name = name
        self.description = description
        self.output = output
        self.source = source
        self.options = options
        self._chain = Chain(transformer)
        self.readable = bool(readable) and self._chain.readable
        self._columns: str | list[str] | None = None

    def __repr__(self) -> str:
        return f"Feature({self.input!r}, {self.transformer!r}, name={self.name!r})"

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self._columns = choose_columns(self.input, X)
        with _chained_assignment_fails():
            self._finish(*self._chain.fit(X[self._columns], y))
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        self._columns = choose_columns(self.input, X)
        with _chained_assignment_fails():
            return self._finish(self._chain.fit_transform(X[self._columns], y), len(X))

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """The feature's columns, with a row for each row of `X`."""
        if self._columns is None:
            raise FeatureError("This feature has not been fitted.", "Call `fit` first.")
        with _chained_assignment_fails():
            return self._finish(self._chain.transform(X[self._columns]), len(X))

    def _finish(self, result: Any, rows: int) -> pd.DataFrame:
        frame = frames.as_rows(result, rows)
        count, names = frame.shape[1], self._chain.names
        if count == 1 and self.name:
            names = [str(self.name)]
        elif names is None or len(set(names)) != count or len(names) != count:
            names = frames.numbered(str(self.name or "value"), count)
        return frames.named(frame.set_axis(names, axis=1), self.output)


def choose_columns(input: Input, table: pd.DataFrame) -> str | list[str]:
    """The column, or the list of columns, that an `input` means in this table."""
    return _column_names(input(table) if callable(input) else input)


def _column_names(input: Any) -> str | list[str]:
    if isinstance(input, str):
        return input
    names = list(input) if isinstance(input, Iterable) else []
    if not names or not all(isinstance(name, str) for name in names):
        raise FeatureError(
            f"The input is {input!r:.80}, which names no columns.",
            'Give a column\'s name or a list of names, such as input=["height", "width"].',
        )
    return [str(name) for name in names]


@contextmanager
def _chained_assignment_fails() -> Iterator[None]:
    """Make `df[a][b] = c` an error: it changes nothing, and pandas only warns."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", CHAINED_ASSIGNMENT)
        yield
