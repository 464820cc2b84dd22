"""From a file to a project, wholly or not at all."""

from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Membership, Project, Role, User
from flockstep_platform.projects import store
from flockstep_platform.projects.images import image_file
from flockstep_platform.projects.names import free_slug
from flockstep_platform.projects.uploads import (
    discard_upload,
    find_upload,
    local_copy,
    setup_from_json,
)
from flockstep_platform.signals import project_created
from flockstep_platform.storage import delete_folder
from flockstep_platform.tables.prepare import Prepared, prepare
from flockstep_platform.tables.schema import Setup, Use


def create_project(
    *,
    name: str,
    path: Path,
    setup: Setup,
    owner: User | None = None,
    description: str = "",
    is_demo: bool = False,
    run: Run | None = None,
) -> Project:
    """Read the file, freeze its folds and store it. `run` is told of progress."""
    project = Project(
        name=name.strip(), slug=free_slug(name), description=description, is_demo=is_demo
    )
    _report(run, 0.05, "Reading the file")
    prepared = prepare(path, setup)
    try:
        _store_table(project, prepared, run)
        columns = _profile_columns(project, prepared, run)
        with run.fenced() if run else transaction.atomic():
            free_slug(name)  # someone may have taken it meanwhile
            project.save()
            Column.objects.bulk_create(columns)
            project.record_version("Created the project", owner, project.notes)
            if owner:
                Membership.objects.create(project=project, user=owner, role=Role.OWNER)
            pairs = zip(columns, prepared.columns, strict=True)
            baseline = [column for column, plan in pairs if plan.baseline]
            project_created.send(Project, project=project, baseline=baseline)
            if run:
                run.done({"project": project.slug})
    except BaseException:
        if not Project.objects.filter(key=project.key).exists():
            delete_folder(project.folder)
        raise
    return project


def import_upload(run: Run, *, upload: str, name: str, setup: dict[str, Any]) -> None:
    """The job behind the set-up page and the API."""
    staged = find_upload(upload)
    with local_copy(staged) as path:
        create_project(
            name=name, path=path, setup=setup_from_json(setup), owner=staged.user, run=run
        )
    discard_upload(upload=staged)


def _report(run: Run | None, fraction: float, message: str) -> None:
    if run:
        run.progress(fraction, message)


def _store_table(project: Project, prepared: Prepared, run: Run | None) -> None:
    for done, (name, content) in enumerate(prepared.images):
        _report(run, 0.2 + 0.5 * min(done / len(prepared.frame), 1), "Storing the pictures")
        default_storage.save(image_file(project, name), ContentFile(content))
    _report(run, 0.7, "Storing the table")
    named = {plan.use: plan.name for plan in prepared.columns}
    project.target = named[Use.TARGET]
    project.group_column = named.get(Use.GROUP, "")
    project.time_column = named.get(Use.TIME, "")
    project.fold_column = prepared.fold_column
    project.task = prepared.task
    project.classes = list(prepared.classes)
    project.notes = list(prepared.notes)
    store.stage_table(project, prepared.frame, prepared.splits)


def _profile_columns(project: Project, prepared: Prepared, run: Run | None) -> list[Column]:
    rows = store.load_problem(project).rows
    columns = []
    for done, plan in enumerate(prepared.columns):
        _report(run, 0.8 + 0.2 * done / len(prepared.columns), "Profiling the columns")
        values = prepared.frame[plan.name].iloc[rows].reset_index(drop=True)
        profile = store.profile_of(project, values, plan.kind)
        columns.append(
            Column(project=project, name=plan.name, kind=plan.kind, use=plan.use, profile=profile)
        )
    return columns
