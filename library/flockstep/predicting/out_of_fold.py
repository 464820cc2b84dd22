"""The folds' models used together: each row is predicted by the one that didn't train on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar, cast
from weakref import proxy

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Design, Floats
from flockstep.release.folder import likeliest
from flockstep.stats.losses import model_target, predictions, row_losses
from flockstep.stats.sampling import Rows
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task
from flockstep.vocabulary.contributions import of_predictions

if TYPE_CHECKING:  # numba loads with the first model, not with the site
    from flockstep.model.forest.explainer import Explainer
    from flockstep.model.quick import Reference

Models = Sequence[tuple[str, Floats]]  # each fold's LightGBM model text and base score
Options = ParamSpec("Options")
Result = TypeVar("Result")

SAMPLE_ROWS = 2000
SAMPLE_CELLS = 3_000_000  # outputs x columns x rows


@dataclass(frozen=True, eq=False)
class Fitted:
    """A cross-validated model. Anything that needs a pass over all rows is cached."""

    problem: Problem
    design: Design
    explainers: Sequence["Explainer"]  # one per fold
    bases: Floats  # (folds, outputs)
    scores: Floats  # out of fold, (development rows, outputs); NaN where no fold tests a row
    caches: dict[object, Callable[..., Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, problem: Problem, design: Design, models: Models, scores: Floats) -> Self:
        from flockstep.model.forest.explainer import explainer_for

        explainers = [explainer_for(text) for text, _ in models]
        return cls(problem, design, explainers, np.array([base for _, base in models]), scores)

    @cached_property
    def fold_of(self) -> NDArray[np.intp]:
        """The fold that tests each row, or -1."""
        folds = np.full(len(self.scores), -1)
        for k, fold in enumerate(self.problem.folds):
            folds[fold.test] = k
        return folds

    @cached_property
    def shuffled(self) -> Rows:
        """The tested rows, shuffled so that the first few of any subset are a random sample."""
        return np.random.default_rng(0).permutation(self.problem.tested)

    @cached_property
    def sample(self) -> Rows:
        cells = len(self.design.columns) * self.scores.shape[1]
        return self.shuffled[: np.clip(SAMPLE_CELLS // cells, 100, SAMPLE_ROWS)]

    @cached_property
    def predictions(self) -> Floats:
        return predictions(self.problem.task, self.scores)

    @cached_property
    def answers(self) -> NDArray[Any]:
        """The predicted number, or the likeliest class."""
        return self.scores[:, 0] if self.problem.task is Task.NUMERIC else likeliest(self.scores)

    @cached_property
    def errors(self) -> Floats:
        """The prediction minus the true value. For classes, 1 if it is wrong."""
        if self.problem.task is Task.NUMERIC:
            return np.asarray(self.answers - self.problem.y)
        return np.asarray(self.answers != self.problem.y, np.float64)

    @cached_property
    def losses(self) -> Floats:
        return row_losses(self.problem.task, model_target(self.problem), self.scores)

    @cached_property
    def best_first(self) -> Rows:
        return self.shuffled[np.argsort(self.losses[self.shuffled], kind="stable")]

    @cached_property
    def sample_shap(self) -> Floats:
        return self.shap(self.sample)

    @cached_property
    def sample_contributions(self) -> Floats:
        return self.contributions(self.sample, self.by_feature(self.sample_shap))[1]

    @cached_property
    def column_weights(self) -> Floats:
        """Each column's mean absolute SHAP value."""
        return np.asarray(np.abs(self.sample_shap).mean(axis=(0, 2)))

    def by_fold(self, rows: Rows) -> Iterator[tuple[int, Rows, Floats]]:
        """For each fold: its number, the positions in `rows` that it tests, and their matrix."""
        folds = self.fold_of[rows]
        for k in np.unique(folds):
            places = np.flatnonzero(folds == k)
            yield int(k), places, self.design.matrix(k, rows[places])

    def shap(self, rows: Rows) -> Floats:
        """(outputs, columns, rows) of contributions to the raw score."""
        values = np.empty((self.scores.shape[1], len(self.design.columns), len(rows)))
        for k, places, matrix in self.by_fold(rows):
            values[..., places] = self.explainers[k].shap_values(matrix)
        return values

    def by_feature(self, shap: Floats) -> Floats:
        """Sum (outputs, columns, rows) into (outputs, features, rows)."""
        return np.add.reduceat(shap, [group.start for group in self.design.groups], axis=1)

    def contributions(self, rows: Rows, shap: Floats) -> tuple[Floats, Floats]:
        """Convert SHAP values, (outputs, groups, rows), to the scale of the predictions."""
        return of_predictions(self.problem.task, self.scores[rows].T - shap.sum(axis=1), shap)

    def ice(self, rows: Rows, moves: Sequence[tuple[Sequence[int], Rows]]) -> Floats:
        """ICE curves: predictions, of shape (outputs, points, rows).

        Each move is some columns and, for each grid point, the donor row that gives their values.
        """
        sources = [(column, donors) for columns, donors in moves for column in columns]
        scores = np.empty((self.scores.shape[1], len(moves[0][1]), len(rows)))
        for k, places, matrix in self.by_fold(rows):
            grid = [self.design.columns[j].for_fold(k)[donors] for j, donors in sources]
            curves = self.explainers[k].ice_curves(
                matrix, [j for j, _ in sources], np.column_stack(grid)
            )
            scores[..., places] = self.bases[k][:, None, None] + curves
        flat = scores.reshape(len(scores), -1).T
        return predictions(self.problem.task, flat).T.reshape(scores.shape)


def fitted_of(reference: "Reference") -> Fitted:
    models = [(model.text, model.base) for model in reference.models]
    return Fitted.of(reference.problem, reference.design, models, reference.scores)


def kept_with_the_fit(
    function: Callable[Concatenate[Fitted, Options], Result],
) -> Callable[Concatenate[Fitted, Options], Result]:
    """Cache a function's results on the `Fitted` itself, so that they are freed with it."""

    def cached(fitted: Fitted, /, *args: Options.args, **kwargs: Options.kwargs) -> Result:
        if function not in fitted.caches:
            fitted.caches[function] = lru_cache(maxsize=4)(partial(function, proxy(fitted)))
        return cast(Result, fitted.caches[function](*args, **kwargs))

    return cached
