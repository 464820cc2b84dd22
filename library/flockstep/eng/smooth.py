"""A smooth model, for what trees can only approximate in steps: curves and spatial effects."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.eng.learner import Floats, Learner
from flockstep.eng.nearby import Places
from flockstep.plain import as_numbers

KNOTS = (0.002, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 0.998)  # quantiles
MAX_LEVELS = 40  # of a category: the rarer ones count as one
MAX_ROWS = 30_000  # a larger table is subsampled at even steps
ROWS_AT_ONCE = 10_000
BUMPS = 128  # radial basis functions
ROWS_PER_BUMP = 10
BUMP_WIDTH = 0.7  # relative to a typical row's distance from the mean
PENALTIES = (0.01, 10.0, 10_000.0)  # minimum, initial and maximum
PASSES = 3
WILD_ERROR = 3.0  # residuals are clipped at this many standard deviations


@dataclass(eq=False)
class SmoothModel(Learner):
    """Predicts a number or a yes/no as a smooth function of numbers, dates and categories.

    "score" is an additive model, with a piecewise linear curve for each column, plus "interplay",
    which fits its residuals with radial basis functions of those curves. With `place`, the first
    two columns are a latitude and a longitude, and the score also includes "premium": the mean
    residual of the nearest training rows.
    """

    readable: ClassVar[bool] = False

    place: bool = False

    def _learn(self, rows: pd.DataFrame, y: Any) -> None:
        targets, endings = self._targets(y)
        if len(endings) > 1:
            raise self._refuse(f"gets {len(endings)} classes", "Give it a number or two classes.")
        if self.place and rows.shape[1] < 2:
            raise self._refuse("needs a place", "Give the latitude and the longitude first.")
        step = len(rows) // MAX_ROWS + 1
        rows, target = rows.iloc[::step], targets[::step, 0]
        self.knots_ = [_knots(column) for _, column in rows.items()]
        terms = self._terms(rows)
        curves = _Ridge(terms)
        self.curves_, errors = curves.fit(target)
        local = []
        if self.place:
            self.places_ = Places(degrees := self._numbers(rows.iloc[:, :2]))
            closest, _ = self.places_.weights(degrees, own=True)
            # Backfitting, so that the columns' curves don't absorb the effect of location.
            for _ in range(PASSES):
                self.curves_, errors = curves.solve(target - (premium := closest @ errors))
                errors += premium
            self.known_ = np.column_stack([errors, (target - target.mean()) / 2])
            local = list((closest @ self.known_).T)
            errors = errors - local[0]
        effects = np.array([*self.curves_.effects(terms), *local])
        sizes = effects.std(axis=1, keepdims=True)
        self.middle_ = effects.mean(axis=1, keepdims=True)
        # Each column's weight in the squared distance is proportional to its effect's deviation.
        spans = BUMP_WIDTH * np.sqrt(sizes * sizes.sum())
        self.spans_ = np.where(spans > 0, spans, 1)
        count = min(BUMPS, len(rows) // ROWS_PER_BUMP + 1)
        self.centres_ = self._scaled(effects[:, :: len(rows) // count][:, :count])
        self.interplay_, _ = _Ridge(self._bumps(effects)).fit(errors)

    def _compute(self, rows: pd.DataFrame) -> dict[str, Any]:
        starts = range(0, max(len(rows), 1), ROWS_AT_ONCE)
        parts = [self._scores(rows.iloc[start : start + ROWS_AT_ONCE]) for start in starts]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _scores(self, rows: pd.DataFrame) -> dict[str, Floats]:
        effects = self.curves_.effects(self._terms(rows))
        score, local = self.curves_.base + sum(effects), {}
        if self.place:
            closest, around = self.places_.weights(self._numbers(rows.iloc[:, :2]))
            effects += list((closest @ self.known_).T)
            local = {"premium": effects[-2], "premium around": around @ self.known_[:, 0]}
            score = score + effects[-2]
        bumps = self.interplay_.effects(self._bumps(np.array(effects)))
        interplay = self.interplay_.base + bumps[0] + bumps[1]
        return {"score": score + interplay, "interplay": interplay} | local

    def _terms(self, rows: pd.DataFrame) -> list[Floats]:
        """Each column's basis functions, of shape (terms, rows)."""
        terms = []
        for (_, column), knots in zip(rows.items(), self.knots_, strict=True):
            if isinstance(knots, pd.Index):
                codes = knots.get_indexer(pd.Index(column))
                terms.append((codes == np.arange(len(knots))[:, None]).astype(np.float64))
            else:
                values = as_numbers(column)
                numbers = self._numbers(column.to_frame())[:, 0] if values is None else values
                terms.append(_ramps(numbers, knots))
        return terms

    def _scaled(self, effects: Floats) -> Floats:
        return np.asarray((effects - self.middle_) / self.spans_)

    def _bumps(self, effects: Floats) -> list[Floats]:
        """Gaussian radial basis functions of the rows' effects, and the scaled effects."""
        points = self._scaled(effects)
        bumps = self.centres_.T @ points
        bumps -= (points**2).sum(axis=0) / 2
        bumps -= (self.centres_**2).sum(axis=0)[:, None] / 2
        return [np.exp(bumps, out=bumps), points]


def _knots(column: "pd.Series[Any]") -> "Floats | pd.Index[Any]":
    """A numeric column's knots, at quantiles, or a category's commonest values."""
    if (values := as_numbers(column)) is None:
        return column.value_counts().index[:MAX_LEVELS].astype(object)
    known = np.sort(values[np.isfinite(values)]) if np.isfinite(values).any() else np.zeros(1)
    return np.unique(known[(np.array(KNOTS) * len(known)).astype(np.intp)])


def _ramps(values: Floats, knots: Floats) -> Floats:
    """A piecewise linear basis: a missing indicator, the ramps' sum, and a ramp between knots."""
    missing = ~np.isfinite(values)
    terms = np.empty((len(knots) + 1, len(values)))
    ramps = terms[2:]
    np.subtract(np.where(missing, knots[len(knots) // 2], values), knots[:-1, None], out=ramps)
    ramps /= np.diff(knots)[:, None]
    terms[0], terms[1] = missing, ramps.clip(0, 1, out=ramps).sum(axis=0)
    return terms


@dataclass(frozen=True)
class _Weights:
    base: float
    of_blocks: list[Floats]

    def effects(self, blocks: list[Floats]) -> list[Floats]:
        return [weights @ block for weights, block in zip(self.of_blocks, blocks, strict=True)]


class _Ridge:
    """Ridge regression in which each block of terms gets its own penalty, by empirical Bayes."""

    def __init__(self, blocks: list[Floats]) -> None:
        self.sizes = [len(block) for block in blocks]
        self.terms = np.vstack(blocks)
        self.means = self.terms.mean(axis=1)
        self.terms -= self.means[:, None]
        self.products = self.terms @ self.terms.T

    def fit(self, target: Floats) -> tuple[_Weights, Floats]:
        """Choose the penalties by MacKay's updates, clipping outlying residuals, and `solve`."""
        least, first, most = PENALTIES
        owners: NDArray[np.intp] = np.repeat(np.arange(len(self.sizes)), self.sizes)
        penalties, tamed = np.full(len(owners), first), target
        for _ in range(PASSES):
            self.inverse = np.linalg.inv(self.products + np.diag(penalties))
            found, errors = self.solve(tamed)
            errors += target - tamed
            squares = np.concatenate(found.of_blocks) ** 2
            if not squares.any():
                break
            freedom = 1 - penalties * np.diag(self.inverse)
            noise = errors @ errors / max(len(target) - freedom.sum(), 1)
            signal = np.bincount(owners, squares) + squares.mean() / 2
            penalties = noise * (np.bincount(owners, freedom) + 0.5) / signal
            penalties = penalties.clip(least, most)[owners]
            limit = WILD_ERROR * np.sqrt(noise)
            tamed = target - errors + errors.clip(-limit, limit)
        return found, errors

    def solve(self, target: Floats) -> tuple[_Weights, Floats]:
        """The weights under the penalties of the last `fit`, and each row's residual."""
        weights, mean = self.inverse @ (self.terms @ target), target.mean()
        of_blocks = np.split(weights, np.cumsum(self.sizes)[:-1])
        found = _Weights(float(mean - self.means @ weights), of_blocks)
        return found, target - mean - weights @ self.terms
