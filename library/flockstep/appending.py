"""Add rows, or labels that were missing, to a project's table. Nothing is stored here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep.related.columns import RelatedTable
from flockstep.related.keys import keyed_like
from flockstep.tables.folds import extend_splits
from flockstep.tables.growth import NewRows, export_stamps, late_labels, typed_like, unseen_rows
from flockstep.tables.limits import check_shape
from flockstep.tables.prepare import ungrouped
from flockstep.tables.schema import BESIDE_THE_INPUTS, Kind, Use
from flockstep.tables.targets import label_new_rows
from flockstep.tables.wording import count, quote


@dataclass(frozen=True)
class Uploaded:
    """A column of the table."""

    name: str
    kind: Kind
    role: str  # its `Use`, or the one that it would have if it were available
    available: bool


@dataclass(frozen=True)
class Current:
    """A project's data before the new rows."""

    frame: pd.DataFrame
    splits: pd.DataFrame
    columns: Sequence[Uploaded]
    related: Sequence[RelatedTable]
    target: str
    classes: tuple[str, ...]
    time_column: str
    group_column: str
    fold_column: str  # rows with equal values in this column share a fold; empty if none


@dataclass(frozen=True)
class Grown:
    frame: pd.DataFrame  # old rows keep their positions
    splits: pd.DataFrame
    summary: str
    notes: list[str]


def append_rows(old: Current, new: NewRows) -> Grown:
    """Add the new rows and the late labels of old rows, and assign both to folds."""
    notes, n_old = list(new.notes), len(old.frame)
    table, relabelled = _merged(old, new.frame, notes)
    labels, added = table[old.target], table.iloc[n_old:]
    target = label_new_rows(added[old.target].reset_index(drop=True), labels, old.classes)
    splits = old.splits.copy()
    splits.loc[relabelled, "y"] = label_new_rows(labels[relabelled], labels, old.classes).y
    by = _fold_column(old)
    splits, fold_notes = extend_splits(
        splits,
        target,
        table[by] if by else None,
        ordered=bool(old.time_column),
        inputs=table[[c.name for c in old.columns if _is_input(c) or c.name == old.group_column]],
    )
    notes += [*target.notes, *fold_notes, *_stale_events(old, added), *_unmatched(old, added)]
    if old.group_column:
        notes += ungrouped(added[old.group_column])
    counts = [(len(added), "row"), (len(relabelled), "label")]
    summary = "Added " + " and ".join(count(n, noun) for n, noun in counts if n)
    return Grown(table, splits, summary, notes)


def model_needs(feature: str, failure: str) -> InputError:
    """The error for an accepted feature that fails on a new version of the data."""
    return InputError(
        f"Nothing was changed, because the model needs {quote(feature)}. {failure} "
        "Retire it, or have a new version of it accepted."
    )


def _merged(
    current: Current, new: pd.DataFrame, notes: list[str]
) -> tuple[pd.DataFrame, "pd.Index[int]"]:
    """The combined table, and the positions of the old rows that have now got a label."""
    old, target, n_old = current.frame, current.target, len(current.frame)
    new = new.assign(
        **{name: typed_like(old[name], new[name]) for name in old.columns.drop(target)}
    )
    # Normalise the classes' spelling first, so that a repeated row is recognised.
    spelled = label_new_rows(new[target], old[target], current.classes).column
    both = pd.concat([old, new.assign(**{target: spelled})], ignore_index=True)
    for name in old.select_dtypes("int64"):
        if both[name].dtype.kind == "f" and old[name].abs().max() > 2**53:
            raise InputError(
                f"The integers in {quote(name)} are too long for any to be missing: as floats, "
                "they would lose digits. Fill in the empty cells."
            )
    ids = _identity(current)
    excluded = [c.name for c in current.columns if _is_excluded(c) and c.name not in ids]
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


def _stale_events(old: Current, added: pd.DataFrame) -> Iterator[str]:
    for related in _dated(old):
        last = related.load()[related.link.event_time].max()
        if late := int((added[related.link.cutoff] > last + pd.Timedelta(days=1)).sum()):
            yield (
                f"The events of {quote(related.name)} end at {quote(last)}, before the cutoff of "
                f"{count(late, 'new row')}. If there are later ones, upload that table again."
            )


def _unmatched(old: Current, added: pd.DataFrame) -> Iterator[str]:
    for related in old.related:
        if not (link := related.link).is_dated:
            keys = keyed_like(link, added, related.load())[link.event_key]
            if alone := int((~added[link.key].dropna().isin(keys)).sum()):
                yield (
                    f"{quote(related.name)} has nothing for {count(alone, 'new row')}. If it "
                    "should match them, upload that table again."
                )


def _dated(old: Current) -> list[RelatedTable]:
    return [table for table in old.related if table.link.is_dated]


def _is_input(column: Uploaded) -> bool:
    return column.available and column.role not in BESIDE_THE_INPUTS


def _is_excluded(column: Uploaded) -> bool:
    """An unavailable id, group or time isn't excluded here, since it still identifies rows."""
    return not column.available and column.role == Use.INPUT


def _identity(old: Current) -> list[str]:
    """The columns that identify a row. A related table's key may repeat with a later cutoff."""
    pictures = [c for c in old.columns if c.kind == Kind.IMAGE and len(old.columns) <= 2]
    column = next(iter([c for c in old.columns if c.role == Use.ID] or pictures), None)
    if column is None:
        return []
    links = [table.link for table in _dated(old)]
    return [column.name, *{link.cutoff for link in links if link.key == column.name}]


def _fold_column(old: Current) -> str:
    """The column whose equal values share a fold: the project's, or one that may now repeat."""
    keys = [table.link.key for table in _dated(old)]
    others = [c for c in old.columns if c.kind == Kind.IMAGE]
    others += [c for c in old.columns if c.role == Use.ID]
    return old.fold_column or next(iter([*keys, *(column.name for column in others)]), "")
