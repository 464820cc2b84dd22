"""Search a project's features, and find the columns and questions that nobody has built on."""

from collections import defaultdict
from dataclasses import dataclass

from flockstep.tables.schema import Kind, Use
from flockstep_features.models import Feature, Origin, Status
from flockstep_platform.models import Column, Project

PROMISING_STRENGTH = 0.1


@dataclass(frozen=True)
class ColumnUse:
    column: Column
    readers: list[Feature]  # every listed feature that reads it and passed its checks
    may_leak: bool

    @property
    def in_model(self) -> bool:
        return any(reader.status == Status.ACCEPTED for reader in self.readers)

    @property
    def worked_on(self) -> list[Feature]:
        return [reader for reader in self.readers if reader.origin == Origin.CODE]


def search(project: Project, *, text: str = "", status: str = "") -> list[Feature]:
    """Newest first. Every word must occur in the name, description, columns or author."""
    features = project.features.listed().select_related("job").defer("source", "printed", "profile")
    features = features.filter(status=status) if status else features
    words = text.casefold().split()

    def matches(feature: Feature) -> bool:
        haystack = " ".join(
            [feature.name, feature.description, feature.marked_credit, *feature.inputs]
        )
        return all(word in haystack.casefold() for word in words)

    return [feature for feature in features.order_by("baseline", "-pk") if matches(feature)]


def column_uses(project: Project) -> list[ColumnUse]:
    readers = defaultdict(list)
    for feature in search(project):
        if feature.status != Status.INVALID:
            for name in feature.inputs:
                readers[name].append(feature)
    doubted = doubted_columns(project)
    return [ColumnUse(c, readers[c.name], c.name in doubted) for c in project.columns.all()]


def doubted_columns(project: Project) -> set[str]:
    """The columns that are the only input of a feature that is flagged as a leak."""
    features = project.features.listed().exclude(flags=[]).values_list("inputs", "flags")
    return {inputs[0] for inputs, flags in features if "leak" in flags and len(inputs) == 1}


def retired_suspects(project: Project) -> set[str]:
    """The columns that left the model while they were flagged as leaks."""
    retired = project.features.filter(status=Status.RETIRED, column__isnull=False)
    return {name for name, flags in retired.values_list("column__name", "flags") if "leak" in flags}


def promising(uses: list[ColumnUse]) -> list[ColumnUse]:
    """Columns related to the target that no code feature reads, those outside the model first.

    A text column is always included, since its strength measures only the text's length.
    """
    untried = [
        use
        for use in uses
        if use.column.use in (Use.INPUT, Use.TIME, Use.GROUP)
        and not use.column.file
        and not use.worked_on
        and not use.may_leak
        and (use.column.kind == Kind.TEXT or use.column.profile["strength"] >= PROMISING_STRENGTH)
    ]
    return sorted(untried, key=lambda use: (use.in_model, -use.column.profile["strength"]))


def codable_questions(project: Project) -> list[Feature]:
    """Accepted crowd questions that nobody has rewritten as code.

    The list is empty if pictures are the only input, since code can't read those.
    """
    material = project.columns.filter(use=Use.INPUT, file="").exclude(kind=Kind.IMAGE)
    if not material.exists():
        return []
    rewritten = project.features.filter(forked_from__isnull=False).values("forked_from")
    return list(project.features.filter(origin=Origin.CROWD).exclude(pk__in=rewritten).accepted())
