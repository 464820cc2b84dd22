"""Read a table of reasons that were collected elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from flockstep.errors import InputError
from flockstep.tables.reading import find_column, fold, match_columns, read_table
from flockstep.tables.schema import ReadOptions
from flockstep.tables.wording import quote, some
from flockstep.vocabulary.notation import TRUTHS, label_key

MAX_BYTES = 2_000_000
MAX_REASONS = 20_000
MAX_LENGTH = 2000
# Each field's headers, in order of preference.
_HEADERS = {
    "reason": ("reason", "reasons", "why", "explanation", "phrase", "text"),
    "person": ("person", "participant", "writer", "worker", "worker id"),
    "class": ("class",),
    "correct": ("correct",),
}
_VERDICTS = TRUTHS | {"right": True, "correct": True, "wrong": False, "incorrect": False}


@dataclass(frozen=True)
class Written:
    text: str
    writer: int | None
    item_class: str
    correct: bool | None


def read_reasons(
    path: Path, options: ReadOptions, *, text: str, classes: Mapping[str, Sequence[str]]
) -> list[Written]:
    """`text` names the columns of reasons, with commas. `classes` has each class's names."""
    expected = text.partition(",")[0] or "reason"
    table = read_table(path, options, as_text=True, expected=expected, limit=MAX_BYTES)
    names = list(table.columns)
    found = {
        field: next(iter(match_columns(headers, names).values()), "")
        for field, headers in _HEADERS.items()
    }
    columns = _reason_columns(text, names, found["reason"])
    if found["class"] and len(columns) > 1:
        raise InputError("With a “class” column, name only one column of reasons.")
    by_name = {_key(name): own for own, known in classes.items() for name in known}
    by_name |= {_key(own): own for own in classes}
    writers: dict[str, int] = {}
    reasons = []
    for number, row in enumerate(table.to_dict("records"), 1):
        person, item_class, correct = (
            row.get(found[field], "").strip() for field in ("person", "class", "correct")
        )
        for reason in filter(None, (row[column].strip() for column in columns)):
            if "\0" in reason:
                raise InputError(f"Row {number}: the reason holds a NUL character. Remove it.")
            if len(reason) > MAX_LENGTH:
                raise InputError(
                    f"Row {number}: a reason can have up to {MAX_LENGTH:,} characters."
                )
            if item_class and _key(item_class) not in by_name:
                raise InputError(
                    f"Row {number}: {quote(item_class)} is not a class. Use {some(list(classes))}."
                )
            if correct and _key(correct) not in _VERDICTS:
                raise InputError(
                    f"Row {number}: “correct” must be yes or no, not {quote(correct)}."
                )
            writer = writers.setdefault(person, len(writers) + 1) if person else None
            own = by_name[_key(item_class)] if item_class else ""
            reasons.append(Written(reason, writer, own, _VERDICTS.get(_key(correct))))
        if len(reasons) > MAX_REASONS:
            raise InputError(f"A file can hold up to {MAX_REASONS:,} reasons.")
    if not reasons:
        raise InputError(f"There are no reasons under {some(columns)}.")
    return reasons


def _reason_columns(text: str, names: list[str], usual: str) -> list[str]:
    if text:
        wanted = [text] if match_columns([text], names) else text.split(",")
        return list(dict.fromkeys(find_column(name.strip(), names) for name in wanted))
    if not usual:
        raise InputError(
            f"No column is called “reason”. Say which of {some(names, 12)} holds the reasons."
        )
    return [usual]


def _key(cell: str) -> str:
    return fold(label_key(cell))
