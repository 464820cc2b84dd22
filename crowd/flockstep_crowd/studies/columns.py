"""Which columns participants may see."""

from functools import lru_cache
from itertools import chain

from django.db.models import QuerySet

from flockstep_crowd.models import Study
from flockstep_features.models import Feature
from flockstep_platform.errors import InputError
from flockstep_platform.models import Column, Project
from flockstep_platform.prepared import Prepared
from flockstep_platform.tables.schema import Kind, Use

DEFAULT_FIELDS = 8
MAX_FIELDS = 30
PROSE_LENGTH = 45  # characters, on average


def showable_columns(project: Project) -> QuerySet[Column]:
    """Not the target, ids (often in class order), unavailable columns or suspected leaks."""
    suspects = Feature.objects.filter(project=project, column__isnull=False).exclude(
        leak_concern=""
    )
    columns = Column.objects.filter(
        project=project, file="", use__in=[Use.INPUT, Use.GROUP, Use.TIME]
    )
    return columns.exclude(pk__in=suspects.values("column")).defer("profile")


def default_columns(project: Project) -> list[str]:
    inputs = [column for column in showable_columns(project) if column.use == Use.INPUT]
    pictures = [column for column in inputs if column.kind == Kind.IMAGE]
    if item := next(chain(pictures, filter(_is_prose, inputs)), None):
        return [item.name]
    # The accepted columns have been checked for leaks; the owner may have left the others out
    # for a reason.
    accepted = set(project.features.accepted().values_list("column", flat=True))
    chosen = [column for column in inputs if column.pk in accepted] or inputs
    return [column.name for column in chosen[:DEFAULT_FIELDS]]


def _is_prose(column: Column) -> bool:
    """A review is an item in itself. A name or an address is only one of a row's details."""
    from flockstep_platform.projects.store import load_column

    if column.kind != Kind.TEXT:
        return False
    lengths = load_column(column.project, column).dropna().head(1000).str.len()
    return bool(lengths.mean() >= PROSE_LENGTH)


def check_columns(project: Project, names: list[str]) -> None:
    showable = {column.name: column for column in showable_columns(project)}
    if not 0 < len(names) <= MAX_FIELDS:
        raise InputError(f"Choose from 1 to {MAX_FIELDS} columns for participants to see.")
    for name in names:
        if name not in showable:
            raise InputError(
                f"“{name}” can't be shown: it is not a column, or it could give the answer away."
            )
    if sum(showable[name].kind == Kind.IMAGE for name in set(names)) > 1:
        raise InputError("Choose only one column of pictures.")


def shown_columns(study: Study) -> list[Column]:
    """A column drops out as soon as it is marked as unavailable or suspected of leaking."""
    return _named(tuple(study.columns))(study.project_id) if study.columns else []


@lru_cache(maxsize=256)
def _named(names: tuple[str, ...]) -> Prepared[Column]:
    return Prepared(lambda project: showable_columns(project).filter(name__in=names))


def main_column(columns: list[Column]) -> Column | None:
    """The picture, or a text that is shown alone. Otherwise an item is a row."""
    picture = next((column for column in columns if column.kind == Kind.IMAGE), None)
    return picture or (columns[0] if [c.kind for c in columns] == [Kind.TEXT] else None)


def noun_for(columns: list[Column]) -> str:
    main = main_column(columns)
    return "row" if main is None else "picture" if main.kind == Kind.IMAGE else "text"
