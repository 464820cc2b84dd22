"""From the target column to a task, its classes and a label for each row."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from flockstep.errors import InputError
from flockstep.tables.columns import Table
from flockstep.tables.kinds import kind_of
from flockstep.tables.reading import fold
from flockstep.tables.schema import Kind, Setup, Task
from flockstep.tables.texts import stray_text
from flockstep.tables.wording import count, quote, some, spell

MAX_TARGET = 1e30
MAX_CLASSES = 100
_YES = re.compile(r"(yes|y|true|t|pos|positive|success|ja|oui|s[ií]|1)\b|>")
_NO = re.compile(r"(no|not|non|n|false|neg|negative|nein|0)\b|<")


@dataclass(frozen=True)
class Target:
    task: Task
    classes: tuple[str, ...]
    y: NDArray[np.float64]  # class codes or numbers; NaN where a row has no label
    column: pd.Series  # with one spelling for each class
    notes: tuple[str, ...]


def read_target(table: Table, name: str, setup: Setup) -> Target:
    values = table.frame[name]
    if setup.task is Task.NUMERIC and kind_of(values) not in (Kind.DATE, Kind.NUMBER):
        values = _as_numbers(name, values)
    kind = kind_of(values)
    if not values.count():
        raise InputError(f"The target {quote(name)} is empty in every row.")
    if kind is Kind.DATE:
        raise InputError(f"The target {quote(name)} holds dates. Choose classes or numbers.")
    if kind is Kind.NUMBER:
        _check_range(name, values)
    notes = []
    if missing := int(values.isna().sum()):
        notes.append(f"No {quote(name)} in {count(missing, 'row')}: left out of scoring.")
    if kind is Kind.NUMBER and values.min() < values.max():
        guess = setup.task is None
        if setup.task is Task.NUMERIC or (guess and not _are_class_codes(values)):
            if setup.positive:
                raise InputError(f"--positive is for two classes, and {quote(name)} is numeric.")
            return Target(Task.NUMERIC, (), values.to_numpy(np.float64), values, tuple(notes))
        if guess and (n := values.nunique()) > 2:
            notes.append(
                f"{quote(name)} is read as {n} classes. "
                "For amounts, make the project with --task numeric."
            )
    return _read_classes(name, values, table.spellings.get(name, {}), setup, notes)


def _check_range(name: str, values: pd.Series) -> None:
    """The model holds labels as float32."""
    if (rows := np.flatnonzero(values.abs() > MAX_TARGET)).size:
        size = "infinite" if np.isinf(values.iloc[rows[0]]) else f"beyond ±{MAX_TARGET:g}"
        raise InputError(f"The target {quote(name)} is {size} in row {rows[0] + 1:,}.")


def label_new_rows(values: pd.Series, old: pd.Series, classes: tuple[str, ...]) -> Target:
    """Labels for new rows of a target whose earlier values are `old`. A new class is refused."""
    name, notes = str(old.name), []
    if missing := int(values.isna().sum()):
        notes.append(f"No {quote(name)} in {count(missing, 'new row')}: left out of scoring.")
    if not classes:
        _check_range(name, values)
        return Target(Task.NUMERIC, (), values.to_numpy(np.float64), values, tuple(notes))
    known = {_key(spell(value)): value for value in old.dropna().unique()}
    codes, distinct = pd.factorize(values)
    keys = [_key(spell(value)) for value in distinct]
    if new := [value for value, key in zip(distinct, keys, strict=True) if key not in known]:
        raise InputError(
            f"In the new rows, {quote(name)} holds {some(new)}, but the project's classes are "
            f"{some(classes, 12)}. Correct those rows, or make a new project for new classes."
        )
    code = {_key(label): float(i) for i, label in enumerate(classes)}
    y = np.array([*(code.get(key, np.nan) for key in keys), np.nan])[codes]
    if pd.api.types.is_string_dtype(old):
        spellings = pd.array([known[key] for key in keys], dtype="str")
        values = pd.Series(spellings.take(codes, allow_fill=True))
    task = Task.BINARY if len(classes) == 2 else Task.MULTICLASS
    return Target(task, classes, y, values, tuple(notes))


def _as_numbers(name: str, values: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce").astype(np.float64)
    if (words := values[numbers.isna()].dropna()).size:
        raise _not_a_number(name, words.iloc[0])
    return numbers


def _not_a_number(name: str, value: str) -> InputError:
    return InputError(
        f"The target {quote(name)} holds {quote(value)}, which is not a number. "
        "Correct it, or use --task multiclass if the values are classes."
    )


def _are_class_codes(values: pd.Series) -> bool:
    """Whether numbers look like class codes.

    They do if there are two values, up to ten integers that lie close together, or up to 30
    consecutive integers of which none is rare.
    """
    counts = values.value_counts()
    codes = counts.index.to_numpy()
    if len(codes) == 2:
        return True
    if len(codes) > 30 or counts.sum() < 3 * len(codes) or (codes % 1).any():
        return False
    span = codes.max() - codes.min() + 1
    if len(codes) <= 10:
        return bool(span <= 1.5 * len(codes) and np.median(counts) >= 3)
    return bool(span == len(codes) and codes.min() in (0, 1) and counts.min() >= counts.max() / 3)


def _read_classes(
    name: str, values: pd.Series, spellings: dict[bool, str], setup: Setup, notes: list[str]
) -> Target:
    codes, distinct = pd.factorize(values, sort=True)
    sizes = np.bincount(codes[codes >= 0])
    labels = [spellings.get(value) or spell(value) for value in distinct]
    is_text = pd.api.types.is_string_dtype(values)
    if is_text and not setup.task and len(labels) > 10 and (stray := stray_text(pa.array(labels))):
        raise _not_a_number(name, stray)
    spelling: dict[str, str] = {}  # each class's commonest spelling
    for i in np.argsort(-sizes, kind="stable"):
        spelling.setdefault(_key(labels[i]), labels[i])
    if len(spelling) < len(labels):
        merged = [label for label in labels if spelling[_key(label)] != label]
        notes.append(f"Merged with the class of the same name: {some(merged)}.")
    labels = [spelling[_key(label)] for label in labels]
    rows = pd.Series(sizes, index=labels).groupby(level=0, sort=False).sum()
    if is_text:
        rows = rows.loc[sorted(rows.index, key=_key)]
        values = pd.Series(pd.array(labels, dtype="str").take(codes, allow_fill=True))
    classes = _usable_classes(name, rows, notes)
    if len(classes) == 2:
        positive = _positive(classes, rows, setup.positive, is_text=is_text)
        classes.sort(key=lambda label: label == positive)
    elif setup.task is Task.BINARY or setup.positive:
        raise InputError(f"The target {quote(name)} has more than two classes: {some(classes)}.")
    code = {label: float(i) for i, label in enumerate(classes)}
    y = np.array([*(code.get(label, np.nan) for label in labels), np.nan])[codes]
    task = Task.BINARY if len(classes) == 2 else Task.MULTICLASS
    return Target(task, tuple(classes), y, values, tuple(notes))


def _usable_classes(name: str, rows: pd.Series, notes: list[str]) -> list[str]:
    if len(rows) == 1:
        raise InputError(
            f"The target {quote(name)} has only one class, {quote(rows.index[0])}. "
            "It needs at least two different values."
        )
    if MAX_CLASSES < len(rows) <= rows.sum() / 2:
        raise InputError(
            f"The target {quote(name)} has {len(rows):,} classes, and the limit is {MAX_CLASSES}. "
            "Merge the rare ones into one, or keep the rows of the commonest."
        )
    if len(rows) > max(2, rows.sum() / 2):
        raise InputError(
            f"The target {quote(name)} has {len(rows):,} different values in {rows.sum():,} rows, "
            f"like an id or free text. Choose numbers, or up to {MAX_CLASSES} classes that repeat."
        )
    classes, lone = list(rows.index[rows > 1]), list(rows.index[rows == 1])
    if len(classes) < 2:
        raise InputError(
            f"In the target {quote(name)}, only one row is {some(lone)}. "
            "A class needs a row to learn from and another to be tested on."
        )
    if lone:
        notes.append(f"Left out of scoring, as a class needs more than one row: {some(lone)}.")
    return classes


def _positive(classes: list[str], rows: pd.Series, chosen: str, *, is_text: bool) -> str:
    """The positive class: the chosen one, or the one meaning yes, the larger number
    or the rarer.
    """
    if chosen:
        for label in classes:
            if _key(label) == _key(chosen):
                return label
        raise InputError(f"--positive is one of {some(classes)}, not {quote(chosen)}.")
    if not is_text:
        return classes[-1]
    return max(
        reversed(classes),
        key=lambda c: (bool(_YES.match(_key(c))) - bool(_NO.match(_key(c))), -rows[c]),
    )


def _key(label: str) -> str:
    """One key for all spellings of a class: "Yes", " yes" and "yes."."""
    return fold(label).removesuffix(".")
