"""A project's stored model, seen through its vocabulary: what every report starts from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd
from django.http import Http404

from flockstep_explain.designs import design_of
from flockstep_explain.readable.contributions import (
    contribution_text,
    prediction_text,
)
from flockstep_explain.readable.loading import Shown
from flockstep_explain.readable.notation import Notation
from flockstep_explain.sampling import Rows
from flockstep_explain.workbench.analysis.fitted import Fitted
from flockstep_explain.workbench.analysis.grids import POINTS, Grid, build_grid
from flockstep_explain.workbench.models import Snapshot
from flockstep_features.models import Feature
from flockstep_features.reference.encoding import Floats
from flockstep_features.store import load_accepted
from flockstep_platform.errors import InputError
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem
from flockstep_platform.storage import load_frame
from flockstep_platform.tables.schema import Task

KEPT_MODELS = 3  # in each web process


@dataclass(frozen=True)
class Part:
    """What a plot moves: a feature, or one of its columns if they mean different things."""

    position: int  # of the feature, in the accepted set
    index: int
    name: str
    notation: Notation
    columns: tuple[int, ...]  # of the design


def open_bench(project: Project) -> "Bench | None":
    """None until there is a snapshot of the present accepted set."""
    project.revision, features = load_accepted(project)
    snapshot = Snapshot.objects.filter(project=project, revision=project.revision).first()
    if snapshot is None:
        return None
    fitted = _load(project, tuple(features), snapshot.models_file, snapshot.scores_file)
    return Bench(project, features, fitted, snapshot)


@lru_cache(maxsize=KEPT_MODELS)
def _load(project: Project, features: tuple[Feature, ...], models: str, scores: str) -> Fitted:
    folds = list(load_frame(models).itertuples(index=False))
    design = design_of(project, features)
    return Fitted.of(load_problem(project), design, folds, load_frame(scores).to_numpy())


class Bench(Shown):
    """It lasts one request, since the vocabulary can change while the model stays."""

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
        """What an output predicts, to follow "the"."""
        target = self.vocabulary.target.name
        if not self.classes:
            return f"predicted {target}"
        return f"chance that {target} is “{self.classes[self.class_of(output)]}”"

    def write(self, prediction: float) -> str:
        """A number is rounded to about a thousandth of the target's spread."""
        return prediction_text(self.vocabulary, round(float(prediction), self._digits))

    @cached_property
    def _digits(self) -> int:
        spread = abs(self.scale) * self.problem.y[self.fitted.sample].std()
        return 3 - math.floor(math.log10(spread)) if spread and not self.classes else 12

    def size(self, change: float) -> str:
        """Of a change in a prediction, without its sign."""
        return contribution_text(self.vocabulary, abs(float(change))).removeprefix("+")

    def numbers(self, rows: Rows) -> list[int]:
        """People know a row by its number in the table, from 1."""
        return [int(row) + 1 for row in self.problem.rows[rows]]

    def readable(self, rows: Rows, raw: Floats) -> tuple[Floats, Floats]:
        """From (outputs, groups, rows) of SHAP values: base and contributions, in real units."""
        base, parts = self.fitted.contributions(rows, raw)
        return self.scale * base, self.scale * parts

    def contributions(self, rows: Rows) -> Floats:
        """(outputs, features, rows)."""
        return self.readable(rows, self.fitted.by_feature(self.fitted.shap(rows)))[1]

    @cached_property
    def sample_contributions(self) -> Floats:
        return self.scale * self.fitted.sample_contributions

    def parts(self, position: int) -> list[Part]:
        term, columns = self.vocabulary.terms[position], self.fitted.design.groups[position]
        if term.one_hot or len(term.notations) == 1:
            return [Part(position, 0, term.name, term.notation, tuple(columns))]
        return [
            Part(position, index, f"{term.name}: {notation.name}", notation, (columns[index],))
            for index, notation in enumerate(term.notations)
        ]

    def weight(self, part: Part) -> float:
        return float(self.fitted.column_weights[list(part.columns)].sum())

    def leading_part(self, position: int) -> Part:
        return max(self.parts(position), key=self.weight)

    def values(self, part: Part, rows: Rows) -> "pd.Series[Any]":
        """As people know them: numbers in real units, dates or text."""
        return self.axis(part.position, rows, part.index)

    def grid(self, part: Part, most: int = POINTS) -> Grid:
        """Its donors count among the sample's rows."""
        return build_grid(self.values(part, self.fitted.sample), part.notation.amount, most)
