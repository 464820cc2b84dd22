"""A study's items: the development rows, as people see them. The holdout is never among them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

from django.http import FileResponse, Http404
from django.urls import reverse
from django.utils.translation import gettext as _

from flockstep.tables.schema import Kind
from flockstep_crowd.models import Study
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_crowd.studies.notations import notations_of
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.images import image_response

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from flockstep.vocabulary.notation import Notation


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
    """The rows that can be shown, in a random order that is independent of the target."""
    main = main_column(shown_columns(study))
    return _shuffled_rows(study.project, study.project.splits_file, main)


@lru_cache(maxsize=32)
def _shuffled_rows(project: Project, version: str, main: Column | None) -> "NDArray[np.intp]":
    import numpy as np

    from flockstep_platform.projects.store import load_column, load_problem

    rows = np.random.default_rng(project.key.int).permutation(load_problem(project).rows)
    return rows[load_column(project, main).notna().to_numpy()[rows]] if main else rows


def item_shower(
    project: Project, columns: list[Column]
) -> Callable[[int, Callable[[], str]], Item]:
    """Return a function that makes an `Item` from a row's number and its picture's address."""
    main = main_column(columns)
    details = [column for column in columns if column != main]
    notations = cache(lambda: notations_of(project, (column.name for column in details)))

    def show(row: int, picture_url: Callable[[], str]) -> Item:
        cells = [
            _cell(c, notations()[c.name], _value(project, project.table_file, c, row))
            for c in details
        ]
        if main is None:
            return Item("", "", cells)
        if main.kind == Kind.IMAGE:
            return Item(picture_url(), "", cells)
        return Item("", str(_value(project, project.table_file, main, row)), cells)

    return show


@lru_cache(maxsize=20_000)  # preloaded tasks are sent again after every answer
def _value(project: Project, version: str, column: Column, row: int) -> Any:
    from flockstep_platform.projects.store import load_column

    return load_column(project, column).iloc[row]


def show_to_members(study: Study, rows: list[int]) -> list[Item]:
    project = study.project
    show = item_shower(project, shown_columns(study))
    addresses = (
        partial(reverse, "item-picture", args=[project.slug, study.pk, row]) for row in rows
    )
    return [show(*pair) for pair in zip(rows, addresses, strict=True)]


def picture_of(study: Study, row: int) -> FileResponse:
    from flockstep_platform.projects.store import load_column

    main = main_column(shown_columns(study))
    if main is None or main.kind != Kind.IMAGE or row not in shuffled_rows(study):
        raise Http404
    return image_response(study.project, load_column(study.project, main).iloc[row])


def _cell(column: Column, notation: "Notation", value: Any) -> Cell:
    import pandas as pd

    from flockstep.vocabulary.notation import label_key

    if pd.isna(value):
        text = _("missing")
    elif notation.labels and label_key(value) in notation.labels:
        text = notation.text(value)
    elif notation.yes_no and value in (0, 1):
        text = _("yes") if value else _("no")
    elif isinstance(value, str):
        text = value  # whole, where an explanation would shorten it
    elif column.kind == Kind.NUMBER and not notation.unit and _is_code(column.name, notation.name):
        text = label_key(value)
    else:
        text = notation.text(value)
    return Cell(notation.name, text)


@lru_cache(maxsize=1024)
def _is_code(*names: str) -> bool:
    """Whether the column holds codes, such as postcodes, which get no thousands separator."""
    from flockstep.scout.units import is_code

    return any(map(is_code, names))
