"""Some columns' notations, in a single query, since each participant's answer needs them."""

from functools import lru_cache

from flockstep.vocabulary.notation import Notation
from flockstep_explain.vocabulary.loading import notation_of
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.models import Column, Project


def column_notations(project: Project, names: tuple[str, ...]) -> dict[str, Notation]:
    columns = _named(names)(project.pk)
    for column in columns:
        column.project = project
    return {column.name: notation_of(column) for column in columns}


@lru_cache(maxsize=256)
def _named(names: tuple[str, ...]) -> Prepared[Column]:
    named = Column.objects.filter(name__in=names).select_related("entry").defer("profile")
    return Prepared(lambda project: named.filter(project=project))
