"""Features of latitude and longitude: the target at the nearest rows, and distances."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from flockstep.eng.learner import Floats, Learner, outputs

SOFTNESS = 0.3  # weight falls to 1/8 at this share of the "km" distance
SAME_PLACE = 1e-9  # in radii of the earth: under a centimetre
EARTH_RADIUS = 6371.0  # km
ROWS_AT_ONCE = 20_000
WEIGHED = 20  # the number of neighbours that `Places` uses


@dataclass(eq=False)
class Nearby(Learner):
    """The mean target, or each class's share, among the rows nearest to a latitude and longitude.

    Coordinates are in degrees. Over the nearest `neighbours` training rows, "closest" is a
    distance-weighted mean, in which the nearest quarter carry most of the weight, and "around" is a
    plain mean. "km" is the distance within which that quarter lies: the smaller it is, the more
    reliable the means.
    """

    neighbours: int = 32

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tree"}

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points_, balanced_tree=False)

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        targets, self.endings_ = self._targets(y)
        if rows.shape[1] != 2:
            raise self._refuse("needs two columns", "Give the latitude, then the longitude.")
        if self.neighbours < 1:
            raise self._refuse(f"gets {self.neighbours} neighbours", "Give a number from 1 up.")
        points = _on_globe(self._numbers(rows))
        placed = ~np.isnan(points).any(axis=1)
        self.points_, self.targets_ = points[placed], targets[placed]
        vars(self).pop("_tree", None)

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        points = _on_globe(self._numbers(rows))
        placed = np.flatnonzero(~np.isnan(points).any(axis=1))
        closest, around = np.full((2, len(rows), len(self.endings_)), np.nan)
        reach, count = np.full(len(rows), np.nan), min(self.neighbours, len(self.points_))
        for start in range(0, len(placed) if count else 0, ROWS_AT_ONCE):
            chosen = placed[start : start + ROWS_AT_ONCE]
            distances, nearest = self._tree.query(points[chosen], k=range(1, count + 1))
            reach[chosen] = distances[:, (count - 1) // 4]
            closeness = 1 / (distances + SOFTNESS * reach[chosen, None] + SAME_PLACE)
            weights, targets = closeness * closeness * closeness, self.targets_[nearest]
            weights /= weights.sum(axis=1, keepdims=True)
            closest[chosen] = np.einsum("rn,rno->ro", weights, targets)
            around[chosen] = targets.mean(axis=1)
        means = outputs("closest", self.endings_, closest) | outputs(
            "around", self.endings_, around
        )
        return means | {"km": EARTH_RADIUS * reach}


class Places:
    """Training rows' coordinates, for averaging any of their values around a place."""

    def __init__(self, degrees: Floats) -> None:
        points = _on_globe(degrees)
        self.n_rows, self.rows = len(points), np.flatnonzero(~np.isnan(points).any(axis=1))
        self.points = points[self.rows]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tree"}

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False)

    def weights(self, degrees: Floats, *, own: bool = False) -> tuple[csr_array, csr_array]:
        """Two sparse matrices of neighbours' weights, (given rows, training rows):
        by distance, and uniform.

        With `own`, the given rows are the training rows, and none is its own neighbour. A row
        without coordinates has no neighbours.
        """
        points, count = _on_globe(degrees), min(WEIGHED, len(self.rows))
        placed = np.flatnonzero(~np.isnan(points).any(axis=1))
        shape = (len(points), self.n_rows)
        if count < 2 or not len(placed):
            return csr_array(shape), csr_array(shape)
        distances, nearest = self._tree.query(points[placed], k=count)
        nearest = self.rows[nearest]
        counted = nearest != placed[:, None] if own else np.ones(nearest.shape, bool)
        reach = distances[:, [count // 3]]
        closeness = counted / (distances + reach + SAME_PLACE) ** 2
        starts = count * np.searchsorted(placed, np.arange(len(points) + 1))

        def shares(weights: Floats) -> csr_array:
            weights = weights / weights.sum(axis=1, keepdims=True)
            return csr_array((weights.ravel(), nearest.ravel(), starts), shape)

        return shares(closeness), shares(counted.astype(np.float64))


@dataclass(eq=False)
class Distance(Learner):
    """The great-circle distance in kilometres from one latitude and longitude to another."""

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        if rows.shape[1] != 4:
            raise self._refuse("needs four columns", "Give each place's latitude and longitude.")
        start, end = map(_on_globe, np.hsplit(self._numbers(rows), 2))
        half_chord = np.linalg.norm(end - start, axis=1) / 2
        return {"km": 2 * EARTH_RADIUS * np.arcsin(np.minimum(half_chord, 1))}


def _on_globe(degrees: Floats) -> Floats:
    north, east = np.radians(degrees).T
    ring = np.cos(north)
    return np.column_stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)])
