"""The base class of the transformers that don't need scikit-learn."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep import frames
from flockstep.errors import FeatureError

Floats = NDArray[np.float64]

MAX_CLASSES = 100


@dataclass(eq=False)
class Learner:
    """Dataclass fields are the options. It takes any column or table, and returns a DataFrame."""

    readable: ClassVar[bool] = True

    def fit(self, X: Any, y: Any = None) -> Self:
        self._learn(frames.as_frame(X), y)
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        rows = frames.as_frame(X)
        return pd.DataFrame(self._compute(rows), index=rows.index)

    def fit_transform(self, X: Any, y: Any = None) -> pd.DataFrame:
        return self.fit(X, y).transform(X)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Lets scikit-learn's pipelines copy it."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        """Override this if there is something to fit."""

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        """Each output's values, by its name."""
        raise NotImplementedError

    def _refuse(self, problem: str, advice: str) -> FeatureError:
        return FeatureError(f"{type(self).__name__} {problem}.", advice)

    def _numbers(self, rows: pd.DataFrame) -> Floats:
        """The rows as floats, of shape (rows, columns). Infinity counts as missing."""
        try:
            numbers = rows.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            listed = ", ".join(f"“{name}”" for name in rows.columns)
            raise self._refuse(f"needs numbers in {listed}", "Check its input's order.") from None
        return np.where(np.isinf(numbers), np.nan, numbers)

    def _targets(self, y: Any) -> tuple[Floats, list[str]]:
        """The targets as floats, of shape (rows, outputs), and a suffix for each output's name.

        Float labels are a numeric target. Other labels are classes: two classes give one indicator
        column, and more give one each.
        """
        if y is None:
            raise self._refuse("learns from the labels", "Give `fit` the target as `y`.")
        labels = np.asarray(y).ravel()
        if labels.dtype.kind == "f":
            if not np.isfinite(labels).all():
                raise self._refuse("gets missing labels", "Fit it on the rows that have one.")
            return labels[:, None].astype(np.float64), [""]
        classes = np.unique(labels)
        if len(classes) > MAX_CLASSES:
            raise self._refuse(
                f"gets {len(classes):,} classes", "Give a numeric target as `y.astype(float)`."
            )
        if set(classes) <= {0, 1}:
            return labels[:, None].astype(np.float64), [""]
        if len(classes) == 2 and labels.dtype.kind not in "iu":
            return (labels == classes[1])[:, None].astype(np.float64), [""]
        return (labels[:, None] == classes).astype(np.float64), [f", class {c}" for c in classes]


def outputs(stem: str, endings: list[str], values: Floats) -> dict[str, Any]:
    return {stem + ending: column for ending, column in zip(endings, values.T, strict=True)}
