"""Features' values as floats: numbers as they are, categories as codes, missing as NaN."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.model.values import FeatureValues
from flockstep.plain import as_numbers
from flockstep.release.encoding import learn_codes

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    """One output column of a feature.

    Categories are numbered from 0, commonest first and then in order of appearance, so their
    codes don't depend on their spelling. Those too rare to learn from share the last code.
    """

    versions: tuple[Floats, ...]  # one, or one per fold if the feature reads labels
    categorical: bool

    @property
    def reads_labels(self) -> bool:
        return len(self.versions) > 1

    def for_fold(self, fold: int) -> Floats:
        return self.versions[fold if self.reads_labels else 0]


@dataclass(frozen=True)
class Design:
    """The columns of several features, side by side."""

    n_rows: int
    columns: tuple[Column, ...]
    groups: tuple[range, ...]  # for each feature, the positions of its columns

    @property
    def categorical(self) -> list[int]:
        return [j for j, column in enumerate(self.columns) if column.categorical]

    @property
    def reads_labels(self) -> bool:
        """Whether the matrix differs from fold to fold."""
        return any(column.reads_labels for column in self.columns)

    def matrix(self, fold: int, rows: NDArray[np.intp] | None = None) -> Floats:
        """A new column-major array of `rows` (by default all) as `fold` sees them.

        LightGBM needs a column, so a design without any gets one of zeros.
        """
        n_rows = self.n_rows if rows is None else len(rows)
        matrix = np.zeros((n_rows, max(len(self.columns), 1)), order="F")
        for j, column in enumerate(self.columns):
            values = column.for_fold(fold)
            matrix[:, j] = values if rows is None else values[rows]
        return matrix


def build_design(n_rows: int, features: Sequence[Sequence[Column]]) -> Design:
    columns: list[Column] = []
    groups = []
    for feature in features:
        groups.append(range(len(columns), len(columns) + len(feature)))
        columns.extend(feature)
    return Design(n_rows, tuple(columns), tuple(groups))


def encode(values: FeatureValues) -> tuple[Column, ...]:
    """Encode each column of a feature, with the same codes in every fold."""
    return tuple(
        _encode_column([frame.iloc[:, j] for frame in values.frames])
        for j in range(values.frames[0].shape[1])
    )


def _encode_column(versions: list[pd.Series]) -> Column:
    series = pd.concat(versions, ignore_index=True) if len(versions) > 1 else versions[0]
    numbers = as_numbers(series)
    encoded = learn_codes(series, len(versions))[0] if numbers is None else numbers
    return Column(tuple(encoded.reshape(len(versions), -1)), categorical=numbers is None)
