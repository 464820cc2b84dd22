"""A study's items: the development rows, as people see them. The holdout is never among them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from django.http import FileResponse, Http404
from django.urls import reverse

from flockstep.tables.schema import Kind
from flockstep_crowd.models import Study
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.images import image_response

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Cell:
    name: str
    value: str


@dataclass(frozen=True)
class Item:
    picture: str  # its address, or empty
    text: str
    cells: list[Cell]


def shuffled_rows(study: Study) -> "NDArray[np.intp]":
    """The rows that can be shown, in an order that owes nothing to the target or the file."""
    main = main_column(shown_columns(study))
    return _shuffled_rows(study.project, study.project.splits_file, main)


@lru_cache(maxsize=32)
def _shuffled_rows(project: Project, version: str, main: Column | None) -> "NDArray[np.intp]":
    import numpy as np

    from flockstep_platform.projects.store import load_column, load_problem

    rows = np.random.default_rng(project.key.int).permutation(load_problem(project).rows)
    return rows[load_column(project, main).notna().to_numpy()[rows]] if main else rows


def show_item(
    project: Project, columns: list[Column], row: int, picture_url: Callable[[], str]
) -> Item:
    main = main_column(columns)
    texts = {column: _text(project, project.table_file, column, row) for column in columns}
    cells = [Cell(column.name, text) for column, text in texts.items() if column != main]
    if main is None:
        return Item("", "", cells)
    if main.kind == Kind.IMAGE:
        return Item(picture_url(), "", cells)
    return Item("", texts[main], cells)


@lru_cache(maxsize=20_000)  # a task is sent again with every answer until its turn comes
def _text(project: Project, version: str, column: Column, row: int) -> str:
    from flockstep_platform.projects.store import load_column

    return _readable(load_column(project, column).iloc[row])


def show_to_members(study: Study, rows: list[int]) -> list[Item]:
    project, columns = study.project, shown_columns(study)
    addresses = (
        partial(reverse, "item-picture", args=[project.slug, study.pk, row]) for row in rows
    )
    return [show_item(project, columns, *pair) for pair in zip(rows, addresses, strict=True)]


def picture_of(study: Study, row: int) -> FileResponse:
    from flockstep_platform.projects.store import load_column

    main = main_column(shown_columns(study))
    if main is None or main.kind != Kind.IMAGE or row not in shuffled_rows(study):
        raise Http404
    return image_response(study.project, load_column(study.project, main).iloc[row])


def _readable(value: Any) -> str:
    import numpy as np
    import pandas as pd

    if pd.isna(value):
        return "missing"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    if isinstance(value, int | float | np.number):  # years read badly with a separator
        return f"{value:,.0f}" if abs(float(value)) >= 10_000 else f"{value:.6g}"
    return str(value)
