"""From new rows to raw scores: inputs, stand-ins, features, encoding, trees.

Opening a folder runs none of its code. A `Runner` does that, so the server can use a sandbox while
the rest of this module is the same everywhere.
"""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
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
from flockstep.release import unknowns
from flockstep.release.earlier_rows import EARLIER_ROWS, EarlierRows
from flockstep.release.encoding import Floats, chances
from flockstep.release.inputs import add_aggregates, conform, in_fitted_types
from flockstep.release.manifest import Manifest, Part
from flockstep.release.pictures import add_embeddings
from flockstep.release.stand_ins import fill_answers, unasked_in
from flockstep.release.trees import Trees
from flockstep.tables.wording import some

Runner = Callable[[Part, pd.DataFrame], pd.DataFrame]

MANIFEST = "release.json"
MODEL = "model.txt"
SOURCE = "features/{}.py"
STATE = "features/{}.pickle"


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
    def parts(self) -> list[Part]:
        """The manifest's features. Fields that an older manifest lacks are inferred."""
        parts = self.manifest.features
        if all(part.dependences is not None for part in parts):
            return parts
        every = [output for part in parts for output in part.outputs]
        outputs = iter(unknowns.outputs_from_trees(every, self.trees.text))
        return [
            replace(
                part,
                outputs=[next(outputs) for _ in part.outputs],
                dependences=unknowns.dependences_from_types(part, self.manifest.inputs),
            )
            for part in parts
        ]

    def inputs(self, table: pd.DataFrame, related: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Every column that a feature reads."""
        manifest = self.manifest
        rows = add_aggregates(conform(table, manifest.inputs, manifest), related, manifest)
        rows = add_embeddings(rows, manifest)
        if not manifest.stand_ins:
            return rows
        return fill_answers(rows, unasked_in(table, manifest), manifest)

    def encoded(self, inputs: pd.DataFrame, part: Part, run: Runner) -> tuple[pd.DataFrame, Floats]:
        """One feature's columns, and their encoding for the trees, with unknown values marked."""
        values = unknowns.computed(part, inputs, lambda rows: self.values(rows, part, run))
        return values, unknowns.feature_block(part, inputs, values)

    def values(self, inputs: pd.DataFrame, part: Part, run: Runner) -> pd.DataFrame:
        """One feature's columns, as its code gives them."""
        rows = inputs[part.inputs]
        if part.file is None:
            return rows
        try:
            if part.looks_back:
                values = self._in_time_order(rows, inputs[self.manifest.time_column], part, run)
            else:
                added = (column for table in self.manifest.related for column in table.aggregates)
                read = [c for c in (*self.manifest.inputs, *added) if c.name in part.inputs]
                values = in_fitted_types(rows, read, partial(run, part))
        except FeatureError as error:
            raise ReleaseError(f"The feature “{part.name}” fails on these rows. {error}") from error
        if list(values.columns) != [output.name for output in part.outputs]:
            raise ReleaseError(f"The feature “{part.name}” gives other columns for these rows.")
        return values

    def notes_on(self, inputs: pd.DataFrame) -> list[str]:
        """A note if these rows come too long after the kept ones for a lag to use those."""
        time = self.manifest.time_column
        if not self._earlier or not self._earlier.out_of_reach(inputs[time]).any():
            return []
        names = some([part.name for part in self.parts if part.looks_back])
        return [
            f"The rows that this release keeps for {names} end at {self._earlier.end}, too long "
            "before these. The first of these are predicted with no earlier rows: for better "
            "predictions, send the rows that precede yours with them, as far as the lags go."
        ]

    def raw_scores(self, matrix: Floats) -> Floats:
        """(rows, outputs): a number, the positive class's log-odds, or a logit per class."""
        return np.asarray(self.manifest.base + self.trees.raw_scores(matrix))

    @cached_property
    def trees(self) -> Trees:
        text = self._read(MODEL).decode().replace("\r\n", "\n")  # git may convert line ends
        if "\nend of parameters" not in text:
            raise ReleaseError(f"{MODEL} is cut short. Download the release again.")
        try:
            return Trees(text)
        except (LookupError, ValueError) as error:
            raise ReleaseError(f"{MODEL} is damaged. Download the release again.") from error

    @cached_property
    def _earlier(self) -> EarlierRows | None:
        if not self.manifest.keeps_earlier_rows:
            return None
        try:
            rows = pd.read_parquet(io.BytesIO(self._read(EARLIER_ROWS)))
        except (OSError, ValueError) as error:
            raise ReleaseError(f"{EARLIER_ROWS} is damaged. Download the release again.") from error
        return EarlierRows(rows, self.manifest.time_column)

    def _in_time_order(
        self, rows: pd.DataFrame, times: "pd.Series[Any]", part: Part, run: Runner
    ) -> pd.DataFrame:
        """The feature gets these rows and the kept ones that they can reach, sorted by time."""

        def computed(wanted: "pd.Series[Any]", earlier: EarlierRows | None) -> pd.DataFrame:
            given, when = rows.loc[wanted.index], wanted
            if earlier and len(kept := earlier.among(given, wanted)):
                given = pd.concat([given, kept])
                when = pd.concat([when, earlier.times[kept.index]])
            order = when.reset_index(drop=True).sort_values(kind="stable").index
            values = run(part, given.iloc[order].reset_index(drop=True))
            return values.iloc[order.argsort()[: len(wanted)]].set_axis(wanted.index)

        if not self._earlier or not (late := self._earlier.out_of_reach(times)).any():
            return computed(times, self._earlier)
        if late.all():
            return computed(times, None)
        both = computed(times[~late], self._earlier), computed(times[late], None)
        return pd.concat(both).sort_index()

    def _read(self, name: str) -> bytes:
        try:
            return self.root.joinpath(name).read_bytes()
        except (FileNotFoundError, NotADirectoryError, KeyError, zipfile.BadZipFile):
            raise ReleaseError(
                f"“{self.root}” is not a complete release: it lacks {name}."
            ) from None


def transformed(feature: Feature, rows: pd.DataFrame) -> pd.DataFrame:
    return plain_columns(feature.transform(rows.reset_index(drop=True))).rename(columns=str)


def class_chances(scores: Floats) -> Floats:
    """(rows, classes), in code order."""
    found = chances(scores)
    return np.hstack([1 - found, found]) if scores.shape[1] == 1 else found


def likeliest(scores: Floats) -> NDArray[np.intp]:
    return np.asarray(class_chances(scores).argmax(axis=1))
