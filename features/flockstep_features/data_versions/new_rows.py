"""Adding rows, and labels that were missing, to a project's table, wholly or not at all."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep.related.keys import keyed_like
from flockstep.tables.folds import extend_splits
from flockstep.tables.growth import (
    export_stamps,
    late_labels,
    read_new_rows,
    typed_like,
    unseen_rows,
)
from flockstep.tables.limits import check_shape
from flockstep.tables.prepare import ungrouped
from flockstep.tables.schema import BESIDE_THE_INPUTS, Kind, ReadOptions, Use
from flockstep.tables.targets import label_new_rows
from flockstep.tables.wording import count, quote
from flockstep_features.data_versions.drafts import Draft
from flockstep_features.related_tables.aggregates import load_events, opened
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Project, RelatedTable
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
    # Even if no row is new: this is how pictures that were stored without their names get them.
    store_picture_names(project, new.originals)
    notes, classes = list(new.notes), tuple(project.classes)
    table, relabelled = _merged(project, new.frame, notes)
    labels, n_old = table[project.target], project.n_rows
    target = label_new_rows(labels.iloc[n_old:].reset_index(drop=True), labels, classes)
    splits = store.load_splits(project).copy()
    splits.loc[relabelled, "y"] = label_new_rows(labels[relabelled], labels, classes).y
    by = _fold_column(project)
    splits, fold_notes = extend_splits(
        splits,
        target,
        table[by] if by else None,
        ordered=bool(project.time_column),
        inputs=table[[c.name for c in _uploaded(project) if _is_input(project, c)]],
    )

    store_images(project, new.images, lambda _: run.progress(0.15, "Storing the pictures"))
    run.progress(0.25, "Storing the table")
    draft = Draft(run, project)
    draft.project.table_file = save_frame(project.folder, table)
    store.stage_splits(draft.project, splits)
    added = [(len(table) - n_old, "row"), (len(relabelled), "label")]
    summary = "Added " + " and ".join(count(n, noun) for n, noun in added if n)
    notes += [*target.notes, *fold_notes, *_stale_events(project, table.iloc[n_old:])]
    notes += _unmatched(project, table.iloc[n_old:])
    if project.group_column:
        notes += ungrouped(table[project.group_column].iloc[n_old:])
    draft.publish(summary, notes)
    discard_upload(upload=staged)


def _merged(
    project: Project, new: pd.DataFrame, notes: list[str]
) -> tuple[pd.DataFrame, "pd.Index[int]"]:
    """The new table, and which of its old rows have got their label."""
    old, target, n_old = store.load_table(project), project.target, project.n_rows
    new = new.assign(
        **{name: typed_like(old[name], new[name]) for name in old.columns.drop(target)}
    )
    # Classes get their usual spelling first, so that a row is known however it is spelled.
    spelled = label_new_rows(new[target], old[target], tuple(project.classes)).column
    both = pd.concat([old, new.assign(**{target: spelled})], ignore_index=True)
    for name in old.select_dtypes("int64"):
        if both[name].dtype.kind == "f" and old[name].abs().max() > 2**53:
            raise InputError(f"The numbers in {quote(name)} are too long for any to be missing.")
    ids = _identity(project)
    excluded = [c.name for c in _uploaded(project) if _is_excluded(c) and c.name not in ids]
    stamps = export_stamps(both, n_old, excluded)
    late = late_labels(both.drop(columns=stamps), n_old, target)
    both.loc[late.index, target] = both[target].array[late.to_numpy()]
    added = np.setdiff1d(n_old + unseen_rows(both, n_old, ids, stamps, notes), late)
    if not len(added) and late.empty:
        raise InputError("There is nothing to add: the table has all of these rows already.")
    if skipped := len(new) - len(added) - len(late):
        notes.append(f"Skipped {count(skipped, 'row')} that the table has already.")
    check_shape(n_old + len(added), both.shape[1])
    return both.take(np.r_[:n_old, added]).reset_index(drop=True), late.index


def _stale_events(project: Project, added: pd.DataFrame) -> Iterator[str]:
    for related in _dated(project):
        last = load_events(related)[related.link["event_time"]].max()
        if late := int((added[related.link["cutoff"]] > last + pd.Timedelta(days=1)).sum()):
            yield (
                f"The events of {quote(related)} end at {quote(last)}, before the cutoff of "
                f"{count(late, 'new row')}. If there are later ones, upload that table again."
            )


def _unmatched(project: Project, added: pd.DataFrame) -> Iterator[str]:
    for related in map(opened, project.related_tables.all()):
        if not (link := related.link).is_dated:
            keys = keyed_like(link, added, related.load())[link.event_key]
            if alone := int((~added[link.key].dropna().isin(keys)).sum()):
                yield (
                    f"{quote(related.name)} has nothing for {count(alone, 'new row')}. If it "
                    "should, upload that table again."
                )


def _dated(project: Project) -> list[RelatedTable]:
    return [table for table in project.related_tables.all() if table.link["cutoff"]]


def _uploaded(project: Project) -> list[Column]:
    return list(project.columns.filter(file="").defer("profile"))


def _is_input(project: Project, column: Column) -> bool:
    return column.use not in BESIDE_THE_INPUTS or column.name == project.group_column


def _is_excluded(column: Column) -> bool:
    """An id, a group or a time still says which row is which, when features may not read it."""
    return column.use == Use.UNAVAILABLE and column.role == Use.INPUT


def _identity(project: Project) -> list[str]:
    """The columns that say which row is which. A key may come again with a later cutoff."""
    uploaded = _uploaded(project)
    pictures = [c for c in uploaded if c.kind == Kind.IMAGE and len(uploaded) <= 2]
    column = next(iter([c for c in uploaded if c.role == Use.ID] or pictures), None)
    if column is None:
        return []
    links = [table.link for table in _dated(project)]
    return [column.name, *{link["cutoff"] for link in links if link["key"] == column.name}]


def _fold_column(project: Project) -> str:
    """What held rows together from the start, or else what may begin to repeat now."""
    keys = [table.link["key"] for table in _dated(project)]
    uploaded = _uploaded(project)
    others = [c for c in uploaded if c.kind == Kind.IMAGE]
    others += [c for c in uploaded if c.role == Use.ID]
    return project.fold_column or next(iter([*keys, *(column.name for column in others)]), "")
