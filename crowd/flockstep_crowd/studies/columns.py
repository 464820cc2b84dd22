"""Which columns participants may see."""

from functools import lru_cache
from itertools import chain

from django.db.models import Q, QuerySet

from flockstep.errors import InputError
from flockstep.tables.schema import Kind, Use
from flockstep_crowd.models import ColumnCheck, Study
from flockstep_features.judging.leaky_columns import leaky_columns
from flockstep_features.models import Feature
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.models import Column, Project

DEFAULT_FIELDS = 8
MAX_FIELDS = 30
PROSE_LENGTH = 45  # characters, on average


def showable_columns(project: Project) -> list[Column]:
    """Not the target, ids (often in class order), unavailable columns or suspected leaks."""
    if _candidates(project.pk).exclude(crowd_check__version=project.version).exists():
        _check_for_leaks(project)
    return list(_not_leaky(project.pk))


def _candidates(project_id: int) -> QuerySet[Column]:
    uses = [Use.INPUT, Use.GROUP, Use.TIME]
    return Column.objects.filter(project=project_id, file="", use__in=uses).defer("profile")


def _check_for_leaks(project: Project) -> None:
    """This reads the whole table, so the results are stored."""
    columns, leaky = list(_candidates(project.pk)), leaky_columns(project)
    ColumnCheck.objects.bulk_create(
        [ColumnCheck(column=c, version=project.version, leaky=c.name in leaky) for c in columns],
        update_conflicts=True,
        unique_fields=["column"],
        update_fields=["version", "leaky"],
    )


def _not_leaky(project_id: int) -> QuerySet[Column]:
    """A reviewer who accepts a suspected column as a feature overrules the check."""
    features = Feature.objects.filter(project=project_id, column__isnull=False)
    vouched_for = features.accepted().filter(reviewed=True).values("column")
    return (
        _candidates(project_id)
        .exclude(pk__in=features.exclude(leak_concern="").values("column"))
        .filter(Q(crowd_check=None) | Q(crowd_check__leaky=False) | Q(pk__in=vouched_for))
        .select_related("crowd_check")
    )


def default_columns(project: Project) -> list[str]:
    inputs = [column for column in showable_columns(project) if column.use == Use.INPUT]
    pictures = [column for column in inputs if column.kind == Kind.IMAGE]
    if item := next(chain(pictures, filter(_is_prose, inputs)), None):
        return [item.name]
    # The owner may have left the others out of the model for a reason.
    accepted = set(project.features.accepted().values_list("column", flat=True))
    chosen = [column for column in inputs if column.pk in accepted] or inputs
    return [column.name for column in chosen[:DEFAULT_FIELDS]]


def _is_prose(column: Column) -> bool:
    """Long text, such as a review, is shown alone. A name or an address is shown in its row."""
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
    """A column drops out as soon as it is marked as unavailable or suspected of leaking.

    This runs for every answer, so it uses the stored leak checks where they exist.
    """
    chosen = _named(tuple(study.columns))(study.project_id) if study.columns else []
    if all(hasattr(column, "crowd_check") for column in chosen):
        return chosen
    return [column for column in showable_columns(study.project) if column in chosen]


@lru_cache(maxsize=256)
def _named(names: tuple[str, ...]) -> Prepared[Column]:
    return Prepared(lambda project: _not_leaky(project).filter(name__in=names))


def main_column(columns: list[Column]) -> Column | None:
    """The picture, or a text that is shown alone. Otherwise an item is a row."""
    picture = next((column for column in columns if column.kind == Kind.IMAGE), None)
    return picture or (columns[0] if [c.kind for c in columns] == [Kind.TEXT] else None)


def noun_for(columns: list[Column]) -> str:
    main = main_column(columns)
    return "row" if main is None else "picture" if main.kind == Kind.IMAGE else "text"
