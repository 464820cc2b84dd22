"""The project's own names, units and value labels, for what a study shows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from flockstep_features.signals import notations_wanted
from flockstep_platform.models import Project

if TYPE_CHECKING:
    from flockstep.vocabulary.notation import Notation


def notations_of(project: Project, names: Iterable[str]) -> "dict[str, Notation]":
    """By the column's name. It takes one query, so an edit of the dictionary shows at once."""
    [(_, notations)] = notations_wanted.send(Project, project=project, names=tuple(names))
    return cast("dict[str, Notation]", notations)


def class_names(project: Project) -> tuple[str, list[str]]:
    """What people call the target, and its classes in the order of their codes."""
    from flockstep.vocabulary.notation import label_key

    target = notations_of(project, [project.target])[project.target]
    return target.name, [target.labels.get(label_key(one), one) for one in project.classes]


def known_names(project: Project) -> list[list[str]]:
    """For each class, the names that a reason may call it by: as stored, and as shown."""
    return [list(pair) for pair in zip(project.classes, class_names(project)[1], strict=True)]


def target_values(project: Project) -> Any:
    """For each row of the table, its number or the code of its class."""
    from flockstep_platform.projects.store import load_splits

    return load_splits(project)["y"].to_numpy()
