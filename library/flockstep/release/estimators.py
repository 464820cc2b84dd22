"""A release as a scikit-learn estimator that is already fitted."""

import os
import warnings
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin

from flockstep.errors import InputError, ReleaseError
from flockstep.release.encoding import Floats, encode
from flockstep.release.folder import Folder, class_chances, likeliest
from flockstep.release.inputs import read_frame
from flockstep.release.manifest import Input, Manifest
from flockstep.release.saving import Packed, prepare_folder, write_folder
from flockstep.release.unconfined import Unconfined

OTHER = "(other)"


def load_release(
    folder: str | os.PathLike[str] | Packed, related: Mapping[str, pd.DataFrame] | None = None
) -> "Release":
    """Open a release as a scikit-learn estimator that is already fitted.

    Loading a release runs its contributors' code, unconfined and with your permissions. Load only
    those of teams that you trust; `flockstep predict` runs the same code confined.

    Parameters
    ----------
    folder : path
        The release's folder, or the ZIP that it came in.
    related : dict of DataFrame, optional
        The rows of each related table that its features read, by name.

    Examples
    --------
    >>> Local(houses, target="price").release().save("model")
    >>> model = load_release("model")
    >>> model.predict(houses.head(3)).shape
    (3,)
    >>> model.feature_matrix(houses.head(3))["district"].dtype.name
    'category'
    """
    where = folder if isinstance(folder, Packed) else str(Path(folder).absolute())
    return (Classifier if _open(where).manifest.classes else Regressor)(where, related)


def _open(folder: str | Packed) -> Folder:
    return folder.open() if isinstance(folder, Packed) else Folder.at(Path(folder))


class Release(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """It is frozen: `fit` changes nothing, and a copy or a pickle reads the same folder again."""

    def __init__(
        self, folder: str | Packed, related: Mapping[str, pd.DataFrame] | None = None
    ) -> None:
        self.folder = folder
        self.related = related

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """The columns that the model gets: floats, with categories as codes and NaN for missing."""
        return self._encoded(X)

    def feature_matrix(self, X: pd.DataFrame) -> pd.DataFrame:
        """The columns of `transform`, with categories by name, for a model of your own.

        Each category column has the same pandas categories whatever the rows are. A value that was
        rare or absent in training is "(other)". A feature that learns from labels, such as a target
        encoding, has seen those of its training rows, so it looks too good on those rows.

        Parameters
        ----------
        X : DataFrame
            The rows, whose index is kept.
        """
        matrix = self._encoded(X)
        outputs = (output for part in self.manifest.features for output in part.outputs)
        for name, output in zip(matrix.columns, outputs, strict=True):
            if (known := output.categories) is not None:
                other = OTHER
                while other in known:
                    other += "_"
                codes = matrix[name].fillna(-1).to_numpy(np.int64)
                matrix[name] = pd.Categorical.from_codes(codes, pd.Index([*known, other]))
        return matrix

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the folder that `load_release` and `flockstep predict` open.

        Parameters
        ----------
        folder : path
            It is made if need be. An earlier release in it is replaced, and other files stay.
        """
        out = Path(folder).expanduser()
        try:
            prepare_folder(out)
            write_folder(self._runner.folder.root, out)
        except OSError as error:
            raise InputError(f"The release can't be saved in “{out}”: {error.strerror}.") from error

    @property
    def summary(self) -> str:
        """How well it predicts, and how that compares with the baseline."""
        return str(self.manifest.wording.get("summary", "Its report.html has its scores."))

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
        return Unconfined(_open(self.folder))

    def _inputs(self, X: pd.DataFrame) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame) or not len(X):
            raise ReleaseError("Give a pandas DataFrame with named columns and at least one row.")
        manifest, given = self.manifest, self.related or {}
        related = {
            one.name: _as_read(given[one.name], one.inputs, manifest)
            for one in manifest.related
            if one.name in given
        }
        inputs = self._runner.folder.inputs(_as_read(X, manifest.inputs, manifest), related)
        for note in self._runner.folder.notes_on(inputs):
            warnings.warn(note, stacklevel=4)
        return inputs

    def _encoded(self, X: pd.DataFrame) -> pd.DataFrame:
        inputs, folder = self._inputs(X), self._runner.folder
        blocks = [encode(folder.values(inputs, p, self._runner), p.outputs) for p in folder.parts]
        return pd.DataFrame(np.hstack(blocks), X.index, self.get_feature_names_out())

    def _raw_scores(self, X: pd.DataFrame) -> Floats:
        inputs, folder = self._inputs(X), self._runner.folder
        blocks = [folder.encoded(inputs, part, self._runner)[1] for part in folder.parts]
        return folder.raw_scores(np.hstack(blocks))


def _as_read(table: pd.DataFrame, inputs: list[Input], manifest: Manifest) -> pd.DataFrame:
    """Read a DataFrame as a project would: tidy the names, and make a named index a column."""
    named = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(named) if named else table
    names = [" ".join(normalize("NFC", str(name)).split()) for name in table.columns]
    read = read_frame(table.set_axis(names, axis=1), inputs, manifest)
    for note in read.notes:
        warnings.warn(note, stacklevel=5)
    return read.frame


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
