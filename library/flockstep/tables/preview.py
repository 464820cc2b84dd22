"""A first look at an upload, with a suggested use for each column, before a project exists."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from flockstep.errors import InputError
from flockstep.tables.columns import Table
from flockstep.tables.kinds import is_id, related_rows
from flockstep.tables.reading import DEFAULTS, NO_TYPES, fold
from flockstep.tables.schema import Kind, ReadOptions, Setup, Use
from flockstep.tables.targets import MAX_CLASSES, read_target
from flockstep.tables.uploads import CLASS_COLUMN, read_upload
from flockstep.tables.wording import shorten, spell

_TARGET_NAMES = ("target", "label", "class", "outcome", "y", "response", "survived", "churn")


@dataclass(frozen=True)
class ColumnPreview:
    name: str
    kind: Kind
    use: Use
    examples: tuple[str, ...]
    # Its two classes, if it could be a binary target. The default positive class is last.
    classes: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    rows: int
    columns: tuple[ColumnPreview, ...]
    notes: tuple[str, ...]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """The inverse of `asdict`."""
        columns = tuple(
            ColumnPreview(
                c["name"], Kind(c["kind"]), Use(c["use"]), tuple(c["examples"]), tuple(c["classes"])
            )
            for c in data["columns"]
        )
        return cls(data["rows"], columns, tuple(data["notes"]))


def preview(
    path: Path,
    options: ReadOptions = DEFAULTS,
    types: Mapping[str, Kind] = NO_TYPES,
    limit: int | None = None,
) -> Preview:
    """Suggests at most one target, one id, and one group or time."""
    upload = read_upload(
        path, options, target=CLASS_COLUMN, convert=False, types=types, limit=limit
    )
    frame = upload.table.frame
    uses = _suggest(frame, upload.kinds)
    return Preview(
        rows=len(frame),
        columns=tuple(
            ColumnPreview(
                name,
                kind,
                uses.get(name, Use.INPUT),
                _examples(frame[name]),
                _two_classes(upload.table, name),
            )
            for name, kind in upload.kinds.items()
        ),
        notes=upload.table.notes,
    )


def _suggest(frame: pd.DataFrame, kinds: dict[str, Kind]) -> dict[str, Use]:
    ids = [name for name, kind in kinds.items() if is_id(name, frame[name], kind)]
    uses = dict.fromkeys(ids[:1], Use.ID)
    if related := related_rows(frame, kinds):
        uses.update([related])
    # The target is the column that is named like one, or else the last that could be one.
    candidates = [name for name in reversed(kinds) if name not in uses and name not in ids]
    candidates.sort(key=lambda name: fold(name) not in _TARGET_NAMES)
    for name in candidates:
        most = {Kind.NUMBER: len(frame), Kind.BOOLEAN: 2, Kind.CATEGORY: MAX_CLASSES}
        if 2 <= frame[name].nunique() <= most.get(kinds[name], 0):
            return uses | {name: Use.TARGET}
    return uses


def _two_classes(table: Table, name: str) -> tuple[str, ...]:
    if table.frame[name].head(1_000).nunique() > 10:  # too many, however they are spelled
        return ()
    try:
        classes = read_target(table, name, Setup(name)).classes
    except InputError:
        return ()
    return classes if len(classes) == 2 else ()


def _examples(values: pd.Series) -> tuple[str, ...]:
    distinct = values.dropna().head(10_000).drop_duplicates()
    return tuple(shorten(spell(_brief(value))) for value in distinct.head(4))


def _brief(value: object) -> object:
    return float(f"{value:.7g}") if isinstance(value, float) and abs(value) < 1e5 else value
