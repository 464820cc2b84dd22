"""Add rows, and labels that were missing, to a project's table. A failure changes nothing."""

from flockstep.appending import Current, Uploaded, append_rows
from flockstep.tables.growth import read_new_rows
from flockstep.tables.schema import Kind, ReadOptions, Use
from flockstep_features.data_versions.drafts import Draft
from flockstep_features.related_tables.aggregates import opened
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project
from flockstep_platform.projects import store
from flockstep_platform.projects.images import store_images
from flockstep_platform.projects.leftovers import discard_upload
from flockstep_platform.projects.picture_names import store_picture_names
from flockstep_platform.projects.uploads import find_upload, local_copy
from flockstep_platform.storage.files import save_frame


def add_rows(run: Run, *, upload: str, reading: dict[str, str]) -> None:
    """The job behind the page, the API and `flockstep append`."""
    project, staged = run.job.project, find_upload(upload)
    assert project is not None
    run.progress(0.05, "Reading the file")
    with local_copy(staged) as path:
        new = read_new_rows(
            path,
            ReadOptions(**reading),
            types=store.column_types(project),
            formats=store.column_formats(project),
            target=project.target,
            convert=True,
            progress=lambda share: run.progress(0.05 + 0.1 * share, "Preparing the pictures"),
        )
    # Do this even if no row is new, so that a project with no stored picture paths can get them.
    store_picture_names(project, new.originals)
    grown = append_rows(_current(project), new)
    store_images(project, new.images, lambda _: run.progress(0.15, "Storing the pictures"))
    run.progress(0.25, "Storing the table")
    draft = Draft(run, project)
    draft.project.table_file = save_frame(project.folder, grown.frame)
    store.stage_splits(draft.project, grown.splits)
    draft.publish(grown.summary, grown.notes)
    discard_upload(upload=staged)


def _current(project: Project) -> Current:
    return Current(
        frame=store.load_table(project),
        splits=store.load_splits(project),
        columns=[
            Uploaded(c.name, Kind(c.kind), c.role, available=c.use != Use.UNAVAILABLE)
            for c in project.columns.filter(file="").defer("profile")
        ],
        related=[opened(table) for table in project.related_tables.all()],
        target=project.target,
        classes=tuple(project.classes),
        time_column=project.time_column,
        group_column=project.group_column,
        fold_column=project.fold_column,
    )
