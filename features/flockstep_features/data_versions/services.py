"""Starting the jobs that make a new version of the data. Pages, the API and commands share it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from flockstep.errors import InputError
from flockstep.related import links
from flockstep.related.links import Link, table_name
from flockstep.tables.schema import ReadOptions
from flockstep_features.job_kinds import ADD_ROWS, MAKE_POSITIVE, RELATE, UNRELATE
from flockstep_features.signals import positive_changing
from flockstep_platform.models import Job, Project, RelatedTable, Upload, User


def start_adding_rows(*, project: Project, upload: Upload, reading: ReadOptions) -> Job:
    return ADD_ROWS.start(
        f"Adding the rows of {upload}",
        project=project,
        user=upload.user,
        upload=str(upload.pk),
        reading=asdict(reading),
    )


def start_relating(
    *,
    project: Project,
    upload: Upload,
    name: str,
    link: dict[str, Any],
    exclude: Sequence[str] | None,
    reading: ReadOptions,
) -> Job:
    """Start the job that adds a related table, or replaces the one with this name.

    `link` comes from `complete_link`. If `exclude` is None, the replaced table's exclusions apply.
    """
    if exclude is None:
        exclude = excluded_from(project, table_name(name))
    return RELATE.start(
        f"Joining {upload}",
        project=project,
        user=upload.user,
        upload=str(upload.pk),
        name=table_name(name),
        link=link,
        exclude=list(filter(None, exclude)),
        reading=asdict(reading),
    )


def excluded_from(project: Project, name: str) -> list[str]:
    known = project.related_tables.filter(name=name).first()
    return known.excluded if known else []


def start_unrelating(*, project: Project, name: str, user: User | None) -> Job:
    name = find_related(project, name).name
    return UNRELATE.start(f"Removing “{name}”", project=project, user=user, name=name)


def find_related(project: Project, name: str) -> RelatedTable:
    tables = {table.name: table for table in project.related_tables.all()}
    if name not in tables:
        hint = f"The related tables are: {', '.join(tables)}." if tables else "There are none."
        raise InputError(f"There is no related table “{name}”. {hint}")
    return tables[name]


def start_changing_positive(*, project: Project, label: str, user: User | None) -> Job:
    if len(project.classes) != 2:
        raise InputError("Only a target with two classes has a positive one.")
    negative, positive = project.classes
    if label.strip().casefold() == positive.casefold():
        raise InputError(f"“{positive}” is the positive class already.")
    if label.strip().casefold() != negative.casefold():
        raise InputError(f"The positive class is “{negative}” or “{positive}”, not “{label}”.")
    positive_changing.send(Project, project=project)
    title = f"Making “{negative}” the positive class"
    return MAKE_POSITIVE.start(title, project=project, user=user, label=negative)


def complete_link(project: Project, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in the join options missing from `given` with those of the table being replaced."""
    known = project.related_tables.filter(name=table_name(name)).first()
    return asdict(links.complete_link(given, Link(**known.link) if known else None))
