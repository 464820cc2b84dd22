"""Reading a project's table, labels and folds, and adding columns to it."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import pandas as pd

from flockstep.tables.problem import HOLDOUT, UNLABELLED, Problem, build_problem
from flockstep.tables.schema import Format, Kind, Task, Use, formats_from_json
from flockstep_platform.errors import TableChanged
from flockstep_platform.models import Column, Project
from flockstep_platform.storage.files import load_frame, save_frame

_table = lru_cache(maxsize=4)(load_frame)
_narrow_frame = lru_cache(maxsize=256)(load_frame)


def load_splits(project: Project) -> pd.DataFrame:
    """Every row's label (`y`), fold (`part`), group (`unit`) and `order`. Includes the holdout."""
    return _narrow_frame(project.splits_file)


def load_problem(project: Project) -> Problem:
    return _problem(
        project.splits_file, Task(project.task), len(project.classes), bool(project.time_column)
    )


@lru_cache(maxsize=16)
def _problem(splits_file: str, task: Task, n_classes: int, ordered: bool) -> Problem:
    return build_problem(
        _narrow_frame(splits_file), task=task, n_classes=n_classes, ordered=ordered
    )


def load_table(project: Project) -> pd.DataFrame:
    """The uploaded columns in every row, the holdout included."""
    return _table(project.table_file)


def column_types(project: Project) -> dict[str, Kind]:
    """The type of each uploaded column. Later files are read with these types."""
    types = {c.name: Kind(c.kind) for c in project.columns.filter(file="").defer("profile")}
    return types | {project.target: Kind.NUMBER} if project.task == Task.NUMERIC else types


def column_formats(project: Project) -> dict[str, Format]:
    """Each uploaded column's format (decimal separator, date order, unit) in the first file."""
    names = project.columns.filter(file="").values_list("name", flat=True)
    return formats_from_json(project.formats, names)


def load_column(project: Project, column: Column) -> "pd.Series[Any]":
    """A column's value in every row of the table, the holdout included."""
    if column.version != project.version:
        raise TableChanged
    if column.file:
        return _narrow_frame(column.file)["values"].rename(column.name)
    return load_table(project)[column.name]


def development_rows(project: Project, columns: Iterable[Column]) -> pd.DataFrame:
    """These columns on the development rows, aligned with the problem's labels."""
    rows = load_problem(project).rows
    values = {column.name: load_column(project, column).array.take(rows) for column in columns}
    return pd.DataFrame(values, index=pd.RangeIndex(len(rows)), copy=False)


def profile_of(project: Project, values: "pd.Series[Any]", kind: Kind) -> dict[str, Any]:
    """Profile `values`, which has one entry per development row, and return it as JSON data."""
    from flockstep.tables.profile import profile_column

    return asdict(profile_column(values, kind, load_problem(project), tuple(project.classes)))


def stage_column(
    project: Project,
    values: "pd.Series[Any]",
    *,
    kind: Kind,
    name: str,
    replacing: Column | None = None,
) -> Column:
    """Store one value per row of the table, and return the column for the caller to save.

    This does the slow part, so call it before opening a transaction. A new column whose name
    is taken gets a number.
    """
    column = replacing or Column(project=project, name=_free_name(project, name), use=Use.INPUT)
    values = values.reset_index(drop=True)
    development = values.iloc[load_problem(project).rows].reset_index(drop=True)
    column.kind, column.version = kind, project.version
    column.profile = profile_of(project, development, kind)
    column.file = save_frame(f"{project.folder}/columns", values.to_frame("values"))
    return column


def stage_splits(project: Project, splits: pd.DataFrame) -> None:
    """Store the splits and update the project's fields. The caller saves the project."""
    project.splits_file = save_frame(project.folder, splits)
    project.n_rows = len(splits)
    project.n_labelled = int((splits["part"] != UNLABELLED).sum())
    project.n_holdout = int((splits["part"] == HOLDOUT).sum())
    project.n_folds = len(load_problem(project).folds)


def _free_name(project: Project, name: str) -> str:
    taken = set(project.columns.values_list("name", flat=True))
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(candidate for candidate in (name, *numbered) if candidate not in taken)
