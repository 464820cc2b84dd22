"""Adding a related table, replacing its events, or removing it."""

from dataclasses import asdict
from typing import Any

from django.core.files.storage import default_storage

from flockstep.events import Link
from flockstep.related.reading import read_related
from flockstep.tables.schema import ReadOptions, formats_to_json
from flockstep_features.data_versions.drafts import Draft
from flockstep_features.data_versions.services import excluded_from, find_related
from flockstep_features.related_tables.aggregates import opened
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import RelatedTable
from flockstep_platform.projects import store
from flockstep_platform.projects.leftovers import discard_upload
from flockstep_platform.projects.uploads import find_upload, local_copy
from flockstep_platform.storage.files import save_frame


def relate_table(
    run: Run,
    *,
    upload: str,
    name: str,
    link: dict[str, Any],
    exclude: list[str],
    reading: dict[str, str],
) -> None:
    """The job behind the page, the API and `flockstep relate`."""
    project, staged = run.job.project, find_upload(upload)
    assert project is not None
    run.progress(0.05, "Reading the file")
    earlier = project.related_tables.filter(name=name).first()
    with local_copy(staged) as path:
        read, exclude, notes = read_related(
            path,
            ReadOptions(**reading),
            name=name,
            link=Link(**link),
            rows=store.load_table(project),
            splits=store.load_splits(project),
            types=store.column_types(project),
            target=project.target,
            ordered=bool(project.time_column),
            exclude=exclude,
            excluded_before=excluded_from(project, name),
            formats=store.column_formats(project),
            replacing=opened(earlier) if earlier else None,
        )

    run.progress(0.2, "Storing the table")
    draft = Draft(run, project)
    table = next((table for table in draft.tables if table.name == name), None)
    summary = f"{'Replaced' if table else 'Added'} the related table “{name}”"
    if table is None:
        draft.tables.append(table := RelatedTable(project=project, name=name))
    replaced, table.excluded = table.file, exclude
    table.link, table.file = asdict(read.link), save_frame(f"{project.folder}/related", read.load())
    table.columns = [{"name": column, "kind": kind} for column, kind in read.kinds.items()]
    table.formats = formats_to_json(read.formats)
    # Save the splits under a new name. Caches are keyed by that name, and may hold results from the
    # old events.
    store.stage_splits(draft.project, store.load_splits(project))
    draft.publish(summary, notes)
    discard_upload(upload=staged)
    if replaced:
        default_storage.delete(replaced)


def remove_table(run: Run, *, name: str) -> None:
    """Remove a related table and its aggregates. Features that read them become invalid."""
    project = run.job.project
    assert project is not None
    table, draft = find_related(project, name), Draft(run, project)
    draft.remove(table)
    draft.publish(f"Removed the related table “{name}”", [])
    default_storage.delete(table.file)
