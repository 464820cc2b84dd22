"""From new rows to raw scores: inputs, stand-ins, features, encoding, trees.

Opening a folder runs none of its code. A `Runner` does that, so that the server can do it confined
while everything else here is the same wherever a release predicts.
"""

import json
import zipfile
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.errors import FeatureError, ReleaseError
from flockstep.feature import Feature
from flockstep.plain import plain_columns
from flockstep.release.encoding import Floats, chances, encode
from flockstep.release.inputs import add_aggregates, conform, in_fitted_types
from flockstep.release.manifest import Manifest, Part
from flockstep.release.stand_ins import fill_answers

Runner = Callable[[Part, pd.DataFrame], pd.DataFrame]

MANIFEST = "release.json"
MODEL = "model.txt"
SOURCE = "features/{}.py"
STATE = "features/{}.pickle"
FEW_ROWS = 1_000


class Folder:
    def __init__(self, root: Traversable) -> None:
        """`root` is the folder, or the inside of the ZIP that it was downloaded as."""
        if root.is_dir() and not (root / MANIFEST).is_file():
            inner = [f for f in root.iterdir() if f.is_dir() and (f / MANIFEST).is_file()]
            root = inner[0] if len(inner) == 1 else root
        self.root = root
        try:
            self.manifest = Manifest.from_json(json.loads(self._read(MANIFEST)))
        except (LookupError, TypeError, ValueError) as error:
            raise ReleaseError(f"{MANIFEST} is damaged. Download the release again.") from error

    @classmethod
    def at(cls, path: Path) -> "Folder":
        return cls(zipfile.Path(path) if zipfile.is_zipfile(path) else path)

    def code(self, part: Part) -> tuple[bytes, str]:
        """A feature's fitted state and its source."""
        state, source = (self._read(name.format(part.file)) for name in (STATE, SOURCE))
        return state, source.decode()

    @cached_property
    def trees(self) -> str:
        return self._read(MODEL).decode().replace("\r\n", "\n")  # git may convert line ends

    def inputs(self, table: pd.DataFrame, related: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Every column that a feature reads."""
        manifest = self.manifest
        table = add_aggregates(conform(table, manifest.inputs, manifest), related, manifest)
        return fill_answers(table, manifest) if manifest.stand_ins else table

    def values(self, inputs: pd.DataFrame, part: Part, run: Runner) -> pd.DataFrame:
        """One feature's columns."""
        rows = inputs[part.inputs]
        if part.file is None:
            return rows
        try:
            if part.looks_back:
                values = _in_time_order(rows, inputs[self.manifest.time_column], part, run)
            else:
                added = (column for table in self.manifest.related for column in table.aggregates)
                read = [c for c in (*self.manifest.inputs, *added) if c.name in part.inputs]
                values = in_fitted_types(rows, read, partial(run, part))
        except FeatureError as error:
            raise ReleaseError(f"The feature “{part.name}” fails on these rows. {error}") from error
        if list(values.columns) != [output.name for output in part.outputs]:
            raise ReleaseError(f"The feature “{part.name}” gives other columns for these rows.")
        return values

    def matrix(self, rows: int, values: list[pd.DataFrame]) -> Floats:
        parts = zip(values, self.manifest.features, strict=True)
        blocks = [encode(frame, part.outputs) for frame, part in parts]
        return np.hstack(blocks) if blocks else np.zeros((rows, 1))

    def raw_scores(self, matrix: Floats) -> Floats:
        """(rows, outputs): a number, the positive class's log-odds, or a logit per class."""
        threads = 1 if len(matrix) < FEW_ROWS else 0  # 0 is every core
        raw = self.booster.predict(matrix, raw_score=True, num_threads=threads)
        return np.asarray(self.manifest.base + raw.reshape(len(matrix), -1))

    @cached_property
    def booster(self) -> Any:
        from lightgbm.basic import Booster, LightGBMError

        if "\nend of parameters" not in self.trees:  # LightGBM reads past the end of a cut file
            raise ReleaseError(f"{MODEL} is cut short. Download the release again.")
        try:
            return Booster(model_str=self.trees)
        except LightGBMError as error:
            raise ReleaseError(f"{MODEL} is damaged. Download the release again.") from error

    def _read(self, name: str) -> bytes:
        try:
            return self.root.joinpath(name).read_bytes()
        except (FileNotFoundError, NotADirectoryError, KeyError, zipfile.BadZipFile):
            raise ReleaseError(f"“{self.root}” is not a whole release: it lacks {name}.") from None


def transformed(feature: Feature, rows: pd.DataFrame) -> pd.DataFrame:
    return plain_columns(feature.transform(rows.reset_index(drop=True))).rename(columns=str)


def class_chances(scores: Floats) -> Floats:
    """(rows, classes), in code order."""
    found = chances(scores)
    return np.hstack([1 - found, found]) if scores.shape[1] == 1 else found


def likeliest(scores: Floats) -> NDArray[np.intp]:
    return np.asarray(class_chances(scores).argmax(axis=1))


def _in_time_order(
    rows: pd.DataFrame, times: "pd.Series[Any]", part: Part, run: Runner
) -> pd.DataFrame:
    order = times.sort_values(kind="stable").index
    return run(part, rows.loc[order]).set_axis(order).sort_index()
