"""A project's stored model, seen through its vocabulary: what every report starts from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from django.http import Http404

from flockstep_explain.readable.contributions import (
    contribution_text,
    prediction_text,
    readable_contributions,
)
from flockstep_explain.readable.loading import columns_by_name, load_vocabulary, table_rows
from flockstep_explain.readable.notation import Notation
from flockstep_explain.workbench.analysis.fitted import Fitted, Rows
from flockstep_explain.workbench.analysis.grids import POINTS, Grid, build_grid
from flockstep_explain.workbench.models import Snapshot
from flockstep_features.models import Feature
from flockstep_features.reference.encoding import Design, Floats, build_design, encode
from flockstep_features.store import load_accepted, load_values
from flockstep_platform.errors import InputError
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem
from flockstep_platform.storage import load_frame
from flockstep_platform.tables.problem import Problem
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


def design_of(project: Project, features: Sequence[Feature]) -> Design:
    columns = [encode(load_values(project, feature)) for feature in features]
    return build_design(project.n_development, columns)


def fitted_from(
    problem: Problem, design: Design, models: pd.DataFrame, scores: pd.DataFrame
) -> Fitted:
    from flockstep_explain.forest.explainer import explainer_for

    explainers = [explainer_for(text) for text in models["text"]]
    return Fitted(problem, design, explainers, np.array(list(models["base"])), scores.to_numpy())


def open_bench(project: Project) -> "Bench | None":
    """None until there is a snapshot of the present accepted set."""
    project.revision, features = load_accepted(project)
    snapshot = Snapshot.objects.filter(project=project, revision=project.revision).first()
    return Bench(project, tuple(features), snapshot) if snapshot else None


@lru_cache(maxsize=KEPT_MODELS)
def _load(project: Project, features: tuple[Feature, ...], models: str, scores: str) -> Fitted:
    design = design_of(project, features)
    return fitted_from(load_problem(project), design, load_frame(models), load_frame(scores))


@lru_cache(maxsize=256)
def _output(project: Project, feature: Feature, values_key: tuple[str, ...]) -> pd.DataFrame:
    return load_values(project, feature).out_of_fold(load_problem(project))


class Bench:
    """It lasts one request, since the vocabulary can change while the model stays."""

    def __init__(self, project: Project, features: tuple[Feature, ...], snapshot: Snapshot) -> None:
        self.project, self.features, self.snapshot = project, features, snapshot
        self.fitted = _load(project, features, snapshot.models_file, snapshot.scores_file)
        self.problem, self.task = self.fitted.problem, Task(project.task)
        self.vocabulary = load_vocabulary(project, features)
        self.columns = columns_by_name(project)
        self.classes = self.vocabulary.classes
        self.scale = 1.0 if self.classes else self.vocabulary.target.scale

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
        base = self.fitted.scores[rows].T - raw.sum(axis=1)
        return readable_contributions(self.vocabulary, self.task, base, raw)

    def contributions(self, rows: Rows) -> Floats:
        """(outputs, features, rows)."""
        return self.readable(rows, self.fitted.by_feature(self.fitted.shap(rows)))[1]

    @cached_property
    def sample_contributions(self) -> Floats:
        return self.readable(self.fitted.sample, self.fitted.by_feature(self.fitted.sample_shap))[1]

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
        term = self.vocabulary.terms[part.position]
        table, output = self._frames(part.position, rows)
        if term.one_hot:
            return term.axis(table, output)
        return part.notation.axis(output.iloc[:, part.index]).reset_index(drop=True)

    def grid(self, part: Part, most: int = POINTS) -> Grid:
        """Its donors count among the sample's rows."""
        return build_grid(self.values(part, self.fitted.sample), part.notation.amount, most)

    def texts(self, position: int, rows: Rows) -> list[str]:
        return self.vocabulary.terms[position].texts(*self._frames(position, rows))

    def own_values(self, position: int) -> pd.DataFrame:
        """What the model gets from a feature, on every development row."""
        feature = self.features[position]
        return _output(self.project, feature, feature.values_key)

    def _frames(self, position: int, rows: Rows) -> tuple[pd.DataFrame, pd.DataFrame]:
        term = self.vocabulary.terms[position]
        names = [*term.columns, *([term.display[0]] if term.display else [])]
        table = table_rows(self.project, [self.columns[name] for name in names], rows)
        if not term.columns:
            return table, self.own_values(position).iloc[rows]
        return table, table.iloc[:, : len(term.columns)]
