"""From an upload and the owner's choices to everything that a new project stores."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from flockstep.errors import InputError
from flockstep.tables.folds import make_splits
from flockstep.tables.kinds import is_id, related_rows
from flockstep.tables.reading import find_column
from flockstep.tables.schema import BESIDE_THE_INPUTS, Formats, Kind, Setup, Task, Use
from flockstep.tables.targets import read_target
from flockstep.tables.uploads import Contents, Progress, read_upload, unheeded
from flockstep.tables.wording import count, quote, some

_ROLES = {
    Use.TARGET: "the target",
    Use.ID: "the id",
    Use.GROUP: "the group",
    Use.TIME: "the time",
    Use.UNAVAILABLE: "excluded",
}


@dataclass(frozen=True)
class Planned:
    """A column's type and role in the new project, and whether it is in the baseline."""

    name: str
    kind: Kind
    use: Use
    baseline: bool


@dataclass(frozen=True)
class Prepared:
    frame: pd.DataFrame
    columns: tuple[Planned, ...]
    task: Task
    classes: tuple[str, ...]  # in code order; of two, the positive one is last
    splits: pd.DataFrame  # as build_problem reads them
    fold_column: str  # rows with equal values in this column share a fold; empty if none
    notes: tuple[str, ...]
    images: Iterable[tuple[str, bytes]]  # opaque name and JPEG
    originals: tuple[tuple[str, str], ...]  # each image's opaque name, and its file's path
    formats: Formats

    @property
    def ordered(self) -> bool:
        return any(column.use is Use.TIME for column in self.columns)


def prepare(path: Path, setup: Setup, progress: Progress = unheeded) -> Prepared:
    """Read and check everything. It writes nothing, so an InputError leaves nothing half made."""
    if not setup.target.strip():
        raise InputError("Name the column to predict, with --target.")
    if setup.group and setup.time:
        raise InputError("Folds follow either a group or the time. Use --group or --time.")
    upload = read_upload(
        path,
        setup.reading,
        target=setup.target.strip(),
        convert=True,
        progress=progress,
        types=setup.types,
    )
    frame, kinds = upload.table.frame, upload.kinds
    for name in setup.types:
        find_column(name, kinds)
    uses = _chosen_uses(upload, setup)
    named = {use: name for name, use in uses.items()}
    target = read_target(upload.table, named[Use.TARGET], setup)
    if len(frame.columns) == 1:
        raise InputError(f"The table has no column but the target, {quote(named[Use.TARGET])}.")
    notes = [*upload.table.notes, *target.notes]
    by = _fold_column(upload, named, notes)

    chosen = None if setup.baseline is None else _chosen_baseline(upload, setup.baseline, uses)
    free = [name for name in frame.columns if name not in uses and name not in (chosen or ())]
    if ids := [name for name in free if is_id(name, frame[name], kinds[name])]:
        uses |= dict.fromkeys(ids, Use.ID)
        notes.append(f"Taken for ids, and left out of the baseline: {some(ids)}.")
    inputs = frame[[name for name in frame.columns if uses.get(name) not in BESIDE_THE_INPUTS]]
    splits, fold_notes = make_splits(
        target, frame[by] if by else None, ordered=Use.TIME in named, inputs=inputs
    )
    if not by and (related := related_rows(frame, {n: kinds[n] for n in free if n not in ids})):
        notes.append(
            "Rows are assigned to folds at random. If they are related through "
            f"{quote(related[0])}, scores will be too high: make the project with --{related[1]}."
        )
    if chosen is None:
        chosen = [name for name in free if name not in uses and _is_usable(upload, name)]
    return Prepared(
        frame=frame.assign(**{named[Use.TARGET]: target.column}),
        columns=tuple(
            Planned(name, kinds[name], uses.get(name, Use.INPUT), name in chosen) for name in kinds
        ),
        task=target.task,
        classes=target.classes,
        splits=splits,
        fold_column=by,
        notes=(*notes, *fold_notes),
        images=upload.images,
        originals=upload.originals,
        formats=upload.table.formats,
    )


def _chosen_uses(upload: Contents, setup: Setup) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    for typed, use in (
        (setup.target, Use.TARGET),
        (setup.id, Use.ID),
        (setup.group, Use.GROUP),
        (setup.time, Use.TIME),
        *((name, Use.UNAVAILABLE) for name in setup.exclude),
    ):
        if typed:
            name = find_column(typed, upload.kinds)
            if uses.setdefault(name, use) is not use:
                roles = f"{_ROLES[uses[name]]} and {_ROLES[use]}"
                raise InputError(f"{quote(name)} cannot be both {roles}.")
    return uses


def _chosen_baseline(upload: Contents, typed: tuple[str, ...], uses: dict[str, Use]) -> list[str]:
    names = [find_column(name, upload.kinds) for name in typed]
    for name in names:
        if uses.get(name) in (Use.TARGET, Use.UNAVAILABLE):
            raise InputError(
                f"{quote(name)} is {_ROLES[uses[name]]}, so it cannot be in the baseline."
            )
        if upload.kinds[name] is Kind.IMAGE:
            raise InputError(f"{quote(name)} holds images, so it cannot be in the baseline.")
    return names


def _is_usable(upload: Contents, name: str) -> bool:
    is_item = upload.kinds[name] in (Kind.TEXT, Kind.IMAGE)
    return not is_item and bool(upload.table.frame[name].count())


def ungrouped(groups: pd.Series) -> list[str]:
    """A note on the rows that have no group, if there are any."""
    if not (missing := int(groups.isna().sum())):
        return []
    return [
        f"No {quote(groups.name)} in {count(missing, 'row')}: each is a group of its own. "
        "If they belong together or to other rows, scores will be too high."
    ]


def _fold_column(upload: Contents, named: dict[Use, str], notes: list[str]) -> str:
    """The column whose equal values share a fold: the time, the group, or a repeated id or item."""
    frame = upload.table.frame
    if time := named.get(Use.TIME):
        if upload.kinds[time] not in (Kind.DATE, Kind.NUMBER):
            raise InputError(
                f"The time column {quote(time)} must hold only dates or only numbers, but it "
                f"holds text: {some(list(frame[time].dropna().unique()), 3)}."
            )
        return time
    if Use.GROUP in named:
        notes += ungrouped(frame[named[Use.GROUP]])
        return named[Use.GROUP]
    for name in (named.get(Use.ID), upload.item):
        if name and not frame[name].dropna().is_unique:
            notes.append(f"Rows with the same {quote(name)} are kept in the same fold.")
            return name
    return ""
