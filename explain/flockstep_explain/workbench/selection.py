"""Select rows by conditions on columns or on the model's predictions, and by a lasso.

A condition is written `column:test:value`. Its column is a column's id or a name in `MODEL_FIELDS`.
A lasso and `prediction` are about the plotted class, unless they end in `@` and a class's number,
or in `@own` for each row's true class.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from flockstep.errors import InputError
from flockstep.model.design import Floats
from flockstep.predicting.out_of_fold import Fitted, kept_with_the_fit
from flockstep.tables.schema import Kind, Task, Use
from flockstep.tables.wording import quote, some
from flockstep.vocabulary.notation import Notation
from flockstep_explain.vocabulary.loading import notation_of
from flockstep_explain.workbench.analysis.conditions import (
    TESTS,
    Condition,
    Labels,
    Mask,
    read_number,
)
from flockstep_explain.workbench.analysis.lasso import Plane
from flockstep_explain.workbench.analysis.typed import typed_as_stored
from flockstep_explain.workbench.bench import Bench
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import load_column, load_problem

MODEL_FIELDS = ("truth", "predicted", "prediction", "error")
OWN = "own"
MAX_CORNERS = 100
LANE_WIDTH = 0.7


@dataclass(frozen=True)
class Selection:
    where: Sequence[str] = ()
    lasso: str = ""  # corners in the plot of predictions: x,y,x,y...
    # the class whose probability is plotted; by default, each row's true class
    output: int | None = None

    @property
    def query(self) -> str:
        given = {key: value for key, value in vars(self).items() if value not in ("", None)}
        return urlencode(given, doseq=True, safe=":,@")

    @property
    def pinned(self) -> "Selection":
        """The selection with `@` suffixes, so that its rows don't depend on the plotted class."""
        pin = f"@{OWN if self.output is None else self.output}"
        where = [re.sub("^prediction:", f"prediction{pin}:", written) for written in self.where]
        is_loose = self.lasso and "@" not in self.lasso
        return replace(self, where=where, lasso=self.lasso + pin if is_loose else self.lasso)


@dataclass(frozen=True)
class Selected:
    mask: Mask  # over the development rows, even those with no prediction
    clauses: list[tuple[str, Selection]]  # each condition in words, and the selection without it


def select(bench: Bench, selection: Selection) -> Selected:
    bench.checked_output(selection.output)
    mask, clauses = np.ones(len(bench.problem.y), bool), []
    for index, written in enumerate(selection.where):
        condition = _parse(written)
        values, notation = _field(bench, condition.column, selection.output)
        labels = tuple(notation.labels.items())
        if column := filterable(bench).get(condition.column):
            file = column.file or bench.project.table_file
            mask &= _holds(bench.project, column, file, condition, labels)
        else:
            mask &= condition.holds(values, labels)
        others = [*selection.where[:index], *selection.where[index + 1 :]]
        clauses.append((condition.text(values, notation), replace(selection, where=others)))
    if selection.lasso:
        outline, output = _unpinned(bench, selection.lasso, selection.output)
        mask &= plane_of(bench.fitted, output).inside(_corners(bench, outline))
        drawn_on = model_notations(bench, output)["prediction"].name
        where = "" if output == selection.output else f" on the {drawn_on}"
        clauses.append((f"inside the lasso{where}", replace(selection, lasso="")))
    return Selected(mask, clauses)


def add_condition(
    bench: Bench, selection: Selection, *, column: str, test: str, value: str
) -> Selection:
    """`value` is as the pages show it: a label, or an amount in real units."""
    values, notation = _field(bench, column, selection.output)
    is_number = is_numeric_dtype(values) and not is_bool_dtype(values)
    choices = list(notation.labels.values()) if column in MODEL_FIELDS and bench.classes else []
    if (
        choices
        and test not in ("has", "missing")
        and value.casefold() not in [choice.casefold() for choice in choices]
    ):
        raise InputError(f"{quote(value)} is not among {some(choices)}.")
    stored = {"missing": "", "has": value}.get(test)
    if stored is None:
        stored = typed_as_stored(value, notation, is_number=is_number)
    extended = replace(selection, where=[*selection.where, f"{column}:{test}:{stored}"])
    select(bench, extended)
    return extended


def filterable(bench: Bench) -> dict[str, Column]:
    columns = sorted(bench.columns.values(), key=lambda column: column.use == Use.ID)
    return {str(c.pk): c for c in columns if c.is_readable and c.kind != Kind.IMAGE}


def model_notations(bench: Bench, output: int | None) -> dict[str, Notation]:
    target = bench.vocabulary.target
    if not bench.classes:
        names = {"truth": f"true {target.name}", "prediction": "prediction", "error": "error"}
        return {
            key: replace(target, name=name, labels=target.labels if key == "truth" else {})
            for key, name in names.items()
        }
    labels = {str(code): label for code, label in enumerate(bench.classes)}
    own = output is None and bench.task is Task.MULTICLASS
    chance = "probability of the true class" if own else bench.outcome(output or 0)
    return {
        "truth": Notation(f"true {target.name}", labels=labels),
        "predicted": Notation(f"predicted {target.name}", labels=labels),
        "prediction": Notation(chance, "%", 100),
        "error": Notation("the prediction", labels={"0": "right", "1": "wrong"}),
    }


@kept_with_the_fit
def plane_of(fitted: Fitted, output: int | None) -> Plane:
    """Each row's point in the plot: x is the prediction, and y is the true value.

    For classes, y is the class's number plus random jitter.
    """
    y = fitted.problem.y
    own = output is None and fitted.problem.task is Task.MULTICLASS
    x = fitted.predictions[np.arange(len(y)), y if own else output or 0]
    if fitted.problem.task is Task.NUMERIC:
        return Plane(x, y)
    return Plane(x, y + LANE_WIDTH * (np.random.default_rng(0).random(len(y)) - 0.5))


def _field(bench: Bench, key: str, output: int | None) -> tuple["pd.Series[Any]", Notation]:
    """A field's values and notation.

    For a column of the table, the values include holdout rows, so use them only for their dtype.
    """
    key, output = _unpinned(bench, key, output) if key.startswith("prediction@") else (key, output)
    if notation := model_notations(bench, output).get(key):
        fitted, chances = bench.fitted, plane_of(bench.fitted, output).x
        arrays = (bench.problem.y, fitted.answers, chances, fitted.errors)
        return pd.Series(arrays[MODEL_FIELDS.index(key)], copy=False), notation
    if (column := filterable(bench).get(key)) is None:
        raise InputError(f"There is no column {quote(key)} to filter by.")
    return load_column(bench.project, column), notation_of(column)


@lru_cache(maxsize=128)
def _holds(
    project: Project, column: Column, file: str, condition: Condition, labels: Labels
) -> Mask:
    """`file` is only a cache key: it changes when the values do."""
    return condition.holds(load_column(project, column).iloc[load_problem(project).rows], labels)


def _unpinned(bench: Bench, text: str, plotted: int | None) -> tuple[str, int | None]:
    """The text without its `@` suffix, and the output that it refers to."""
    text, is_pinned, pin = text.partition("@")
    outputs: dict[str, int | None] = {str(k): k for k in range(bench.fitted.scores.shape[1])}
    outputs[OWN] = None
    if is_pinned and pin not in outputs:
        raise InputError(f"After @ comes one of {some(list(outputs))}, not {quote(pin)}.")
    return text, outputs.get(pin, plotted)


def _parse(written: str) -> Condition:
    column, test, value, *_ = [*written.split(":", 2), "", ""]
    if test not in TESTS:
        tests = ", ".join(TESTS)
        raise InputError(f"Write {quote(written)} as column:test:value, with a test from {tests}.")
    return Condition(column, test, value)


def _corners(bench: Bench, lasso: str) -> Floats:
    numbers = lasso.split(",")
    if len(numbers) % 2 or not 3 <= len(numbers) // 2 <= MAX_CORNERS:
        raise InputError(f"A lasso is 3 to {MAX_CORNERS} corners, written x,y,x,y and so on.")
    return np.array([read_number(number) / bench.scale for number in numbers]).reshape(-1, 2)
