"""A release as a scikit-learn estimator that is already fitted."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin

from flockstep.errors import ReleaseError
from flockstep.release.encoding import Floats, encode
from flockstep.release.folder import Folder, class_chances, likeliest
from flockstep.release.manifest import Manifest
from flockstep.release.unconfined import Unconfined


def load_release(
    folder: str | os.PathLike[str], related: Mapping[str, pd.DataFrame] | None = None
) -> "Release":
    """Open a release's folder, or the ZIP that it came in.

    `related` has the events of each related table that its features aggregate, by name.

    Loading a release runs its contributors' code, unconfined and with your permissions. Load only
    those of teams that you trust; `flockstep predict` runs the same code confined.
    """
    path = Path(folder).absolute()
    return (Classifier if Folder.at(path).manifest.classes else Regressor)(str(path), related)


class Release(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """It is frozen: `fit` changes nothing, and a copy or a pickle reads the same folder again."""

    def __init__(self, folder: str, related: Mapping[str, pd.DataFrame] | None = None) -> None:
        self.folder = folder
        self.related = related

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """The columns that the model gets: floats, with categories as codes and NaN for missing."""
        inputs, folder = self._inputs(X), self._runner.folder
        blocks = [encode(folder.values(inputs, p, self._runner), p.outputs) for p in folder.parts]
        return pd.DataFrame(np.hstack(blocks), X.index, self.get_feature_names_out())

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        names: dict[str, None] = {}
        for part in self.manifest.features:
            for output in part.outputs:
                name = part.name if len(part.outputs) == 1 else f"{part.name}: {output.name}"
                while name in names:
                    name += "_"
                names[name] = None
        return np.array(list(names), dtype=object)

    @property
    def manifest(self) -> Manifest:
        return self._runner.folder.manifest

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return np.array([column.name for column in self.manifest.inputs], dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self.manifest.inputs)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_runner"}

    def set_params(self, **params: Any) -> Self:
        self.__dict__.pop("_runner", None)
        super().set_params(**params)
        return self

    @cached_property
    def _runner(self) -> Unconfined:
        return Unconfined(Folder.at(Path(self.folder)))

    def _inputs(self, X: pd.DataFrame) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame) or not len(X):
            raise ReleaseError("Give a pandas DataFrame with named columns and at least one row.")
        return self._runner.folder.inputs(X, self.related or {})

    def _raw_scores(self, X: pd.DataFrame) -> Floats:
        inputs, folder = self._inputs(X), self._runner.folder
        blocks = [folder.encoded(inputs, part, self._runner)[1] for part in folder.parts]
        return folder.raw_scores(np.hstack(blocks))


class Regressor(RegressorMixin, Release):  # type: ignore[misc]
    def predict(self, X: pd.DataFrame) -> Floats:
        return self._raw_scores(X)[:, 0]


class Classifier(ClassifierMixin, Release):  # type: ignore[misc]
    @property
    def classes_(self) -> NDArray[Any]:
        """Sorted, as scikit-learn's scorers expect."""
        return np.sort(self.manifest.class_values)

    def predict(self, X: pd.DataFrame) -> NDArray[Any]:
        return np.array(self.manifest.class_values)[likeliest(self._raw_scores(X))]

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """A column for each of `classes_`."""
        return class_chances(self._raw_scores(X))[:, np.argsort(self.manifest.class_values)]
