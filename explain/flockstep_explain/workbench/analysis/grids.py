"""The points at which a feature is tried. Each is the value of a real row, its *donor*.

So a point can be labelled as people know it while the model gets the donor's encoded columns,
whether those are scaled, filled in or one-hot.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from flockstep.model.design import Floats
from flockstep.plain import as_numbers
from flockstep.vocabulary.notation import MISSING

POINTS = 30
MAX_CATEGORIES = 15
TRIMMED_FROM = 100  # distinct values; of so many, the outer 1% would only stretch the axis


class Scale(StrEnum):
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"
    CATEGORY = "category"


@dataclass(frozen=True)
class Grid:
    """The known points come first. If any row lacks a value, one more stands for that."""

    scale: Scale
    labels: list[str]
    places: Floats  # of the known points: real units, seconds, 0 for no and 1 for yes, or ranks
    donors: NDArray[np.intp]
    point_of_row: NDArray[np.intp]  # the nearest; -1 for a category too rare to have one
    place_of_row: Floats  # NaN if missing or too rare

    @property
    def has_missing(self) -> bool:
        return len(self.labels) > len(self.places)

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.point_of_row + 1, minlength=len(self.labels) + 1)[1:]


def build_grid(values: "pd.Series[Any]", write: Callable[[float], str], most: int = POINTS) -> Grid:
    """`values` are as `Notation.axis` gives them, and `write` spells a number."""
    missing = values.isna().to_numpy()
    if is_datetime64_any_dtype(values) or is_numeric_dtype(values):
        scale = Scale.NUMBER if is_numeric_dtype(values) else Scale.DATE
        place_of_row = places_of(values)
        missing = np.isnan(place_of_row)
        places = _spread(place_of_row[~missing], most)
        labels = list(map(write if scale is Scale.NUMBER else date_text, places))
        point_of_row = np.searchsorted((places[1:] + places[:-1]) / 2, place_of_row)
    elif isinstance(values.dtype, pd.CategoricalDtype):
        scale, place_of_row = Scale.BOOLEAN, np.where(missing, np.nan, values.cat.codes)
        places = np.unique(place_of_row[~missing])
        labels = values.cat.categories[places.astype(int)].tolist()
        point_of_row = np.searchsorted(places, place_of_row)
    else:
        scale = Scale.CATEGORY
        labels = values.value_counts().index[: min(most, MAX_CATEGORIES)].tolist()
        places = np.arange(len(labels), dtype=np.float64)
        point_of_row = pd.Index(labels, dtype="str").get_indexer(pd.Index(values))
        place_of_row = np.where(point_of_row < 0, np.nan, point_of_row)
    donors = [np.argmax(place_of_row == place) for place in places]
    if missing.any():
        point_of_row = np.where(missing, len(labels), point_of_row)
        labels.append("unknown" if scale is Scale.BOOLEAN else MISSING)
        donors.append(np.argmax(missing))
    return Grid(scale, labels, places, np.array(donors), point_of_row, place_of_row)


def places_of(values: "pd.Series[Any]") -> Floats:
    """Numbers as they are, and dates in seconds by the clock of their own zone."""
    local = values.dt.tz_localize(None) if is_datetime64_any_dtype(values) else values
    return np.asarray(as_numbers(local))


def date_text(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s"))[:16].replace("T", " ").removesuffix(" 00:00")


def _spread(known: Floats, most: int) -> Floats:
    """Quantiles that weigh rows and distinct values equally, so that no tie takes them all."""
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) <= most:
        return distinct
    up_to = np.cumsum(counts / len(known) + 1 / len(distinct)) / 2
    edge = 0.01 if len(distinct) >= TRIMMED_FROM else 1e-9
    return np.unique(distinct[np.searchsorted(up_to, np.linspace(edge, 1 - edge, most))])
