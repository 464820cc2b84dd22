"""Create a project from a file. If any step fails, nothing is stored."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.db import transaction

from flockstep.tables.limits import threads_for
from flockstep.tables.prepare import Planned, Prepared, prepare
from flockstep.tables.schema import Setup, Use, formats_to_json
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Membership, PendingFolder, Project, Role, User
from flockstep_platform.projects import store
from flockstep_platform.projects.images import store_images
from flockstep_platform.projects.leftovers import delete_leftovers, discard_folder, discard_upload
from flockstep_platform.projects.names import free_slug
from flockstep_platform.projects.picture_names import store_picture_names
from flockstep_platform.projects.uploads import (
    find_upload,
    local_copy,
    setup_from_json,
)
from flockstep_platform.signals import project_created
from flockstep_platform.storage.files import save_frame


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
    """Read the file, assign its folds and store it. Progress is reported to `run`."""
    project = Project(
        name=name.strip(), slug=free_slug(name), description=description, is_demo=is_demo
    )
    _report(run, 0.05, "Reading the file")
    prepared = prepare(
        path, setup, lambda share: _report(run, 0.05 + 0.45 * share, "Preparing the pictures")
    )
    delete_leftovers()
    held = {"job": run.job, "claim": run.job.claim} if run else {}
    pending = PendingFolder.objects.create(key=project.key, **held)
    try:
        columns = _store(project, prepared, run)
        with run.fenced() if run else transaction.atomic():
            free_slug(name)  # someone may have taken it meanwhile
            project.save()
            PendingFolder.objects.filter(key=project.key).delete()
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
        discard_folder(pending=pending)
        raise
    return project


def import_upload(run: Run, *, upload: str, name: str, setup: dict[str, Any]) -> None:
    """The import job, which the set-up page and the API start."""
    staged = find_upload(upload)
    with local_copy(staged) as path:
        create_project(
            name=name, path=path, setup=setup_from_json(setup), owner=staged.user, run=run
        )
    discard_upload(upload=staged)


def _report(run: Run | None, fraction: float, message: str) -> None:
    if run:
        run.progress(fraction, message)


def _store(project: Project, prepared: Prepared, run: Run | None) -> list[Column]:
    """Store the files and profile the columns, for the caller to save with the project."""
    n_rows = len(prepared.frame)
    store_images(
        project,
        prepared.images,
        lambda done: _report(run, 0.5 + 0.3 * done / n_rows, "Storing the pictures"),
    )
    store_picture_names(project, prepared.originals)
    _report(run, 0.8, "Storing the table")
    named = {plan.use: plan.name for plan in prepared.columns}
    project.target = named[Use.TARGET]
    project.group_column = named.get(Use.GROUP, "")
    project.time_column = named.get(Use.TIME, "")
    project.fold_column = prepared.fold_column
    project.task = prepared.task
    project.classes = list(prepared.classes)
    project.notes = list(prepared.notes)
    project.formats = formats_to_json(prepared.formats)
    store.stage_splits(project, prepared.splits)
    rows = store.load_problem(project).rows

    def profiled(plan: Planned) -> Column:
        values = prepared.frame[plan.name].iloc[rows].reset_index(drop=True)
        profile = store.profile_of(project, values, plan.kind)
        return Column(
            project=project, name=plan.name, kind=plan.kind, use=plan.use, profile=profile
        )

    columns = []
    with ThreadPoolExecutor(threads_for(n_rows)) as pool:
        table_file = pool.submit(save_frame, project.folder, prepared.frame)
        for column in pool.map(profiled, prepared.columns):
            columns.append(column)
            _report(run, 0.8 + 0.2 * len(columns) / len(prepared.columns), "Profiling the columns")
    project.table_file = table_file.result()
    return columns
