"""The base of the transformers that need no scikit-learn, and how they read labels."""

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
    """Its fields are its options. It takes a column or a table, in any form, and gives a table."""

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
        """Some have nothing to learn."""

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        """Each output's values, by its name."""
        raise NotImplementedError

    def _refuse(self, problem: str, advice: str) -> FeatureError:
        return FeatureError(f"{type(self).__name__} {problem}.", advice)

    def _numbers(self, rows: pd.DataFrame) -> Floats:
        """(rows, columns). Infinity counts as missing."""
        try:
            numbers = rows.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            listed = ", ".join(f"“{name}”" for name in rows.columns)
            raise self._refuse(f"needs numbers in {listed}", "Check its input's order.") from None
        return np.where(np.isinf(numbers), np.nan, numbers)

    def _targets(self, y: Any) -> tuple[Floats, list[str]]:
        """What to average, (rows, outputs), and the words that tell the outputs apart.

        Floats are a numeric target. Anything else is classes: 0 or 1 for the last of two, or
        for each of more.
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
