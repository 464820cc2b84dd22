"""A project's fitted model together with its vocabulary. Every workbench report starts here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd
from django.http import Http404

from flockstep.errors import InputError
from flockstep.model.design import Floats
from flockstep.predicting.out_of_fold import Fitted
from flockstep.stats.sampling import Rows
from flockstep.tables.schema import Task
from flockstep.vocabulary.contributions import (
    contribution_text,
    prediction_text,
)
from flockstep.vocabulary.notation import MISSING, Notation
from flockstep.vocabulary.terms import Concept, Line, hot_values
from flockstep_explain.vocabulary.loading import Shown, spread_categories
from flockstep_explain.workbench.analysis.grids import POINTS, Grid, build_grid
from flockstep_explain.workbench.models import Snapshot
from flockstep_features.models import Feature
from flockstep_features.stored.designs import design_of
from flockstep_features.stored.fits import fit_key, stored_models, stored_scores
from flockstep_features.stored.values import load_accepted
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem

KEPT_MODELS = 3  # in each web process


@dataclass(frozen=True)
class Part:
    """What a dependence plot varies: a whole feature, or one of its several columns.

    If the table came with a category already one-hot encoded, each of its columns has two parts:
    the column itself, and the whole `category`.
    """

    position: int  # of the feature, in the accepted set
    index: int
    name: str
    notation: Notation
    columns: tuple[int, ...]  # positions in the design matrix
    category: Concept | None = None


def open_bench(project: Project) -> "Bench | None":
    """None until there is a snapshot and a stored fit of the present accepted set."""
    project.revision, features = load_accepted(project)
    snapshot = Snapshot.objects.filter(project=project, revision=project.revision).first()
    if snapshot is None:
        return None
    try:
        fitted = _load(project, tuple(features), fit_key(project, features))
    except FileNotFoundError:
        return None
    return Bench(project, features, fitted, snapshot)


@lru_cache(maxsize=KEPT_MODELS)
def _load(project: Project, features: tuple[Feature, ...], key: str) -> Fitted:
    """Raises if the fit is missing, so that `lru_cache` doesn't remember its absence."""
    models, scores = stored_models(project, features), stored_scores(project, features)
    if models is None or scores is None:
        raise FileNotFoundError(key)
    return Fitted.of(load_problem(project), design_of(project, features), models, scores)


class Bench(Shown):
    """Made anew for each request, since the vocabulary can change while the model doesn't."""

    def __init__(
        self,
        project: Project,
        features: Sequence[Feature],
        fitted: Fitted,
        snapshot: Snapshot | None = None,
    ) -> None:
        super().__init__(project, features)
        self.fitted, self.problem, self.task = fitted, fitted.problem, Task(project.task)
        self.snapshot = snapshot or Snapshot(interactions=[], slices=[])
        self.classes, self.scale = self.vocabulary.classes, self.vocabulary.scale

    def position_of(self, feature_id: int) -> int:
        for position, feature in enumerate(self.features):
            if feature.pk == feature_id:
                return position
        raise Http404

    def checked_output(self, output: int | None, default: int = 0) -> int:
        """Only a multiclass model has more than one output."""
        if output is not None and output >= (count := self.fitted.scores.shape[1]):
            raise InputError(f"There is no output {output}. They run from 0 to {count - 1}.")
        return default if output is None else output

    def class_of(self, output: int) -> int:
        return 1 if self.task is Task.BINARY else output

    def outcome(self, output: int) -> str:
        """What an output predicts, as a phrase such as "predicted price"."""
        target = self.vocabulary.target.name
        if not self.classes:
            return f"predicted {target}"
        return f"probability that {target} is “{self.classes[self.class_of(output)]}”"

    def write(self, prediction: float) -> str:
        """A prediction as text. A number is rounded to about 0.1% of the target's spread."""
        return prediction_text(self.vocabulary, round(float(prediction), self._digits))

    @cached_property
    def _digits(self) -> int:
        spread = abs(self.scale) * self.problem.y[self.fitted.sample].std()
        return 3 - math.floor(math.log10(spread)) if spread and not self.classes else 12

    def size(self, change: float) -> str:
        """The absolute size of a change in a prediction, as text."""
        return contribution_text(self.vocabulary, abs(float(change))).removeprefix("+")

    def numbers(self, rows: Rows) -> list[int]:
        """The numbers that pages show for these rows: their positions in the table, from 1."""
        return [int(row) + 1 for row in self.problem.rows[rows]]

    def readable(self, rows: Rows, raw: Floats) -> tuple[Floats, Floats]:
        """The base and contributions in real units, from SHAP values (outputs, groups, rows)."""
        base, parts = self.fitted.contributions(rows, raw)
        return self.scale * base, self.scale * parts

    def contributions(self, rows: Rows) -> Floats:
        """Contributions in real units, of shape (outputs, features, rows)."""
        return self.readable(rows, self.fitted.by_feature(self.fitted.shap(rows)))[1]

    @cached_property
    def sample_contributions(self) -> Floats:
        return self.scale * self.fitted.sample_contributions

    def parts(self, position: int) -> list[Part]:
        term, columns = self.vocabulary.terms[position], self.fitted.design.groups[position]
        if term.one_hot or len(term.notations) == 1:
            own = Part(position, 0, term.name, term.notation, tuple(columns))
            return [own, self._categories[position]] if position in self._categories else [own]
        return [
            Part(position, index, f"{term.name}: {notation.name}", notation, (columns[index],))
            for index, notation in enumerate(term.notations)
        ]

    @cached_property
    def _categories(self) -> dict[int, Part]:
        """For each feature that is a one-hot column, by position: its whole category."""
        found = {}
        for category in spread_categories(self.project, self.features, self.columns):
            positions = list(map(self.position_of, category.features))
            columns = tuple(j for at in positions for j in self.fitted.design.groups[at])
            for at in positions:
                found[at] = Part(at, 1, category.name, Notation(category.name), columns, category)
        return found

    def whole(self, part: Part) -> Part:
        """The part's whole category if it is a one-hot column, so that no row is in two."""
        return self._categories.get(part.position, part)

    def moving_together(self, position: int) -> list[int]:
        """The ids of the feature and, if it is a one-hot column, of the rest of its category."""
        whole = self._categories.get(position)
        return (
            [*whole.category.features] if whole and whole.category else [self.features[position].pk]
        )

    def weight(self, part: Part) -> float:
        """The part's importance: the sum of its columns' mean absolute SHAP values."""
        return float(self.fitted.column_weights[list(part.columns)].sum())

    def own_part(self, position: int) -> Part:
        """The feature's most important part, not counting a one-hot category that it is in."""
        return max((p for p in self.parts(position) if p.category is None), key=self.weight)

    def leading_part(self, position: int) -> Part:
        return self.whole(self.own_part(position))

    def values(self, part: Part, rows: Rows) -> "pd.Series[Any]":
        """The part's values as pages show them: numbers in real units, dates or text."""
        if part.category is None:
            return self.axis(part.position, rows, part.index)
        flags = [self.stored(self.position_of(pk), rows)[0] for pk in part.category.features]
        return hot_values(pd.concat(flags, axis=1), part.category.values)

    def part_texts(self, part: Part, rows: Rows) -> list[str]:
        if part.category is None:
            return self.texts(part.position, rows)
        return list(self.values(part, rows).fillna(MISSING))

    def line_texts(self, line: Line, rows: Rows) -> list[str]:
        """The values of a feature or one-hot category, as text. Empty for other concepts."""
        if line.concept is None:
            return self.texts(line.positions[0], rows)
        if not line.concept.values:
            return [""] * len(rows)
        return self.part_texts(
            replace(self.parts(line.positions[0])[0], category=line.concept), rows
        )

    def grid(self, part: Part, most: int = POINTS) -> Grid:
        """The part's grid. Its `donors` are positions within `fitted.sample`."""
        return build_grid(self.values(part, self.fitted.sample), part.notation.point, most)
