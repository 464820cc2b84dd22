"""The grid of values on which a feature's partial dependence is computed.

Each grid point is the value of a real row, its *donor*. So the point can be labelled in the
column's own units, while the model gets the donor's encoded values (scaled, imputed or one-hot).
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
TRIMMED_FROM = 100  # with this many distinct values, 1% is trimmed from each end of the axis


class Scale(StrEnum):
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"
    CATEGORY = "category"


@dataclass(frozen=True)
class Grid:
    """The non-missing points come first. If any row's value is missing, a last point is for it."""

    scale: Scale
    labels: list[str]
    # The x of each non-missing point: real units, seconds for dates, 0 and 1 for no and yes, or a
    # category's rank by frequency.
    places: Floats
    donors: NDArray[np.intp]
    point_of_row: NDArray[np.intp]  # each row's nearest point; -1 for a rare category
    place_of_row: Floats  # NaN if missing or too rare

    @property
    def has_missing(self) -> bool:
        return len(self.labels) > len(self.places)

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.point_of_row + 1, minlength=len(self.labels) + 1)[1:]


def build_grid(values: "pd.Series[Any]", write: Callable[[float], str], most: int = POINTS) -> Grid:
    """`values` come from `Notation.axis`, and `write` formats a number."""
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
    """Numbers as they are, and dates as seconds since 1970 in their local time."""
    local = values.dt.tz_localize(None) if is_datetime64_any_dtype(values) else values
    return np.asarray(as_numbers(local))


def date_text(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s"))[:16].replace("T", " ").removesuffix(" 00:00")


def _spread(known: Floats, most: int) -> Floats:
    """Quantiles that weight rows and distinct values equally, so no one value takes them all."""
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) <= most:
        return distinct
    up_to = np.cumsum(counts / len(known) + 1 / len(distinct)) / 2
    edge = 0.01 if len(distinct) >= TRIMMED_FROM else 1e-9
    return np.unique(distinct[np.searchsorted(up_to, np.linspace(edge, 1 - edge, most))])
