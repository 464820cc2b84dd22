"""Adding a related table, replacing its events, or removing it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from django.core.files.storage import default_storage

from flockstep.errors import InputError
from flockstep.events import Link
from flockstep.tables.kinds import kind_of
from flockstep.tables.reading import find_column, match_columns
from flockstep.tables.schema import Kind, ReadOptions
from flockstep.tables.uploads import read_upload
from flockstep.tables.wording import count, quote, some
from flockstep_features.data_versions.drafts import Draft
from flockstep_features.data_versions.services import excluded_from, find_related
from flockstep_features.related_tables.aggregates import keyed_like
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project, RelatedTable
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
    with local_copy(staged) as path:
        events, joined, notes = _read_events(project, path, Link(**link), ReadOptions(**reading))
    own = {joined.event_key, joined.event_time}
    known = excluded_from(project, name)  # these need not be in the file any more
    exclude = [n if n in known else find_column(n, events.columns) for n in exclude]
    events = events.drop(columns=list({*match_columns(exclude, events.columns).values()} - own))
    notes += _coverage(project, joined, events)

    run.progress(0.2, "Storing the events")
    draft = Draft(run, project)
    table = next((table for table in draft.tables if table.name == name), None)
    summary = f"{'Replaced' if table else 'Added'} the related table “{name}”"
    if table is None:
        draft.tables.append(table := RelatedTable(project=project, name=name))
    replaced, table.excluded = table.file, exclude
    table.link, table.file = asdict(joined), save_frame(f"{project.folder}/related", events)
    table.columns = [
        {"name": column, "kind": kind_of(events[column])} for column in events if column not in own
    ]
    # What is cached by the name of the splits may have read the old events.
    store.stage_splits(draft.project, store.load_splits(project))
    draft.publish(summary, notes)
    discard_upload(upload=staged)
    if replaced:
        default_storage.delete(replaced)


def remove_table(run: Run, *, name: str) -> None:
    """Its aggregates go with it, and features that read them become invalid."""
    project = run.job.project
    assert project is not None
    table, draft = find_related(project, name), Draft(run, project)
    draft.remove(table)
    draft.publish(f"Removed the related table “{name}”", [])
    default_storage.delete(table.file)


def _read_events(
    project: Project, path: Path, typed: Link, options: ReadOptions
) -> tuple[pd.DataFrame, Link, list[str]]:
    """The events, with their key of the table's type; and the link, by the columns' real names."""
    types = store.column_types(project)
    key, cutoff = find_column(typed.key, types), find_column(typed.cutoff, types)
    if project.target in (key, cutoff) or types[key] not in (Kind.NUMBER, Kind.CATEGORY, Kind.TEXT):
        raise InputError(f"{quote(key)} can't be the key. Choose an id, such as a customer's.")
    if types[cutoff] is not Kind.DATE:
        raise InputError(f"The cutoff {quote(cutoff)} must hold dates.")
    chosen = {typed.event_key: types[key], typed.event_time: Kind.DATE}
    table = read_upload(path, options, target="", convert=False, types=chosen).table
    events = table.frame
    event_key, time = (find_column(n, events.columns) for n in (typed.event_key, typed.event_time))
    if event_key == time:
        raise InputError(f"{quote(time)} cannot be both the key and the time.")
    for name in events.select_dtypes("float"):
        events[name] = events[name].replace([np.inf, -np.inf], np.nan)
    times = events[time].dropna()
    link = Link(key, cutoff, event_key, time, whole_days=times.equals(times.dt.floor("D")))
    return events, link, list(table.notes)


def _coverage(project: Project, link: Link, events: pd.DataFrame) -> list[str]:
    rows = store.load_table(project)
    keys, times = keyed_like(link, rows, events)[link.event_key], events[link.event_time]
    belongs = keys.isin(rows[link.key].dropna())
    if not belongs.any():
        unsealed = rows[link.key].iloc[store.load_problem(project).rows]
        theirs, ours = (some(list(k.dropna().unique()[:3])) for k in (keys, unsealed))
        raise InputError(
            f"No event belongs to a row: {quote(link.event_key)} holds values like {theirs}, and "
            f"the table's {quote(link.key)} values like {ours}."
        )
    if not times.count():
        raise InputError(f"The time {quote(link.event_time)} is empty in every row.")
    unplaced = rows[[link.key, link.cutoff]].isna().any(axis=1)
    found = [
        (len(events), "event", f"read, from {quote(times.min())} to {quote(times.max())}"),
        ((~belongs).sum(), "event", "with a key that no row has yet"),
        (times.isna().sum(), "event", "without a time, which no row sees"),
        (unplaced.sum(), "row", "without a key or a cutoff, where aggregates are missing"),
    ]
    return [f"{count(int(n), noun)} {which}." for n, noun, which in found if n]
