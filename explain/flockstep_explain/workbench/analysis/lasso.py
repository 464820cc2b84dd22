"""Find which points lie inside a polygon."""

import numpy as np

from flockstep.model.design import Floats
from flockstep_explain.workbench.analysis.conditions import Mask


class Plane:
    """Points sorted by y, so that an edge is tested only against the points in its y range."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self.y = x, y
        self._order = np.argsort(y)
        self._x, self._y = x[self._order], y[self._order]

    def inside(self, corners: Floats) -> Mask:
        """A point is inside if a ray from it crosses an odd number of edges."""
        odd = np.zeros(len(self._y), bool)
        for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            beside = slice(*np.searchsorted(self._y, sorted((y0, y1))))
            if y0 != y1:
                odd[beside] ^= self._x[beside] < x0 + (self._y[beside] - y0) / (y1 - y0) * (x1 - x0)
        mask = np.zeros(len(odd), bool)
        mask[self._order[odd]] = True
        return mask
