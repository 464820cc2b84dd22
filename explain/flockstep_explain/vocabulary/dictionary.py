"""Read a data dictionary: a table with a row for each column, or for each coded value."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pyarrow as pa

from flockstep.errors import InputError
from flockstep.tables.limits import MAX_REQUEST_BYTES
from flockstep.tables.numbers import NO_NUMBER, readings
from flockstep.tables.reading import find_column, fold, read_table
from flockstep.tables.wording import quote, some
from flockstep.vocabulary.notation import label_key

MAX_ROWS = 50_000
MAX_LABELS_LENGTH = 200_000
# The headers that each field may have, in order of preference.
HEADERS = {
    "column": ("column", "column name", "variable", "variable name", "field", "feature", "name"),
    "label": ("label", "readable name", "display name", "variable label", "title"),
    "description": ("description", "definition", "meaning"),
    "unit": ("unit", "units"),
    "scale": ("scale", "multiplier"),
    "value_labels": ("values", "value labels", "codes", "key"),
    "value": ("value", "code"),
    "value_label": ("value label",),
}
FIELDS = ("label", "description", "unit", "scale", "value_labels")
_EQUALS = r"(?<![<>])="  # "<=50K" is a value
_SPREADSHEET_GUARD = re.compile(r"^'(?=[=+\-@])")


@dataclass(frozen=True)
class Dictionary:
    entries: dict[str, dict[str, Any]]  # by column, the FIELDS that the file fills
    unknown: list[str]  # names that match no column of the table


def read_dictionary(path: Path, columns: Sequence[str]) -> Dictionary:
    frame = read_table(path, as_text=True, limit=MAX_REQUEST_BYTES)
    if len(frame) > MAX_ROWS:
        raise InputError(f"A dictionary can have {MAX_ROWS:,} rows, and this has {len(frame):,}.")
    headers = _headers(list(frame.columns))
    keys = set(map(fold, columns))
    entries: dict[str, dict[str, Any]] = {}
    unknown: dict[str, None] = {}
    name = ""
    for cells in frame[list(headers.values())].itertuples(index=False):
        row = {key: _clean(cell) for key, cell in zip(headers, cells, strict=True)}
        # A list of codes often names its column once, on the first of its rows.
        name = row["column"] or (name if row.get("value") else "")
        if fold(name) in keys:
            with in_row_of(name):
                _add(entries.setdefault(find_column(name, columns), {}), row)
        elif name:
            unknown[name] = None
    if not entries:
        raise InputError(
            f"The dictionary names none of this table's columns, which are {some(columns, 8)}."
        )
    return Dictionary(entries, list(unknown))


@contextmanager
def in_row_of(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the row of {quote(name)}: {error}") from None


def parse_value_labels(text: str) -> dict[str, str]:
    """Parse "1 = poor; 2 = fair". Newlines, `|` or `,` may replace `;`, and `:` may replace `=`."""
    if not text.strip():
        return {}
    if len(text) > MAX_LABELS_LENGTH:
        raise InputError(
            f"The value labels are over the limit of {MAX_LABELS_LENGTH:,} characters."
        )
    joint = _EQUALS if re.search(_EQUALS, text) else ":"
    for mark in "\n;|,":
        pairs = re.split(rf"[{mark}](?=[^{mark}]*?{joint})", text.strip())
        if len(pairs) > 1:
            break
    labels: dict[str, str] = {}
    for pair in pairs:
        value, *label = (part.strip(" \t\r\n;,") for part in re.split(joint, pair, maxsplit=1))
        if not (value and label and label[0]):
            raise InputError(f"Write value labels as “1 = poor; 2 = fair”, not {quote(pair)}.")
        _set_once(labels, label_key(value), label[0], f"The value {quote(value)}")
    return labels


def write_value_labels(labels: Mapping[str, str]) -> str:
    return "\n".join(f"{value} = {label}" for value, label in labels.items())


def parse_scale(text: str) -> float:
    text = normalize("NFKC", text)
    found = {mark: float(read[0].as_py()) for mark, read in readings(pa.array([text]))[0].items()}
    if len(set(found.values())) > 1 and ("," in text or text.endswith("0")):
        either = " or ".join(f"{number:g}" for number in found.values())
        raise InputError(f"The scale {quote(text)} could be {either}. Write it as one of those.")
    scale = next(iter(found.values()), math.nan)
    if not 0 < scale < math.inf:
        raise InputError(f"The scale must be a number above 0, such as 1000, not {quote(text)}.")
    return scale


def _clean(cell: str) -> str:
    return _SPREADSHEET_GUARD.sub("", cell.strip())


def _headers(names: list[str]) -> dict[str, str]:
    by_key = {fold(name.replace("_", " ")): name for name in names}
    found = {}
    for field, keys in HEADERS.items():
        if key := next((key for key in keys if key in by_key), None):
            found[field] = by_key[key]
    if "column" not in found or len(found) < 2:
        raise InputError(
            "A dictionary needs the header “column”, and any of “label”, “description”, “unit”, "
            f"“scale” and “values”. This file has {some(names, 8)}."
        )
    return found


def _add(entry: dict[str, Any], row: dict[str, str]) -> None:
    labels = {}
    for field in ("unit", "scale", "value_labels"):
        if row.get(field, "").lower() in NO_NUMBER:
            row[field] = ""
    if row.get("value"):
        holder = next((key for key in ("value_label", "label", "description") if key in row), "")
        if label := row.pop(holder, ""):
            labels[label_key(row["value"])] = label
    labels |= parse_value_labels(row["value_labels"])
    for value, label in labels.items():
        _set_once(entry.setdefault("value_labels", {}), value, label, f"The value {quote(value)}")
    for field in FIELDS[:-1]:
        if cell := row.get(field):
            _set_once(entry, field, parse_scale(cell) if field == "scale" else cell, f"The {field}")


def _set_once(known: dict[str, Any], key: str, value: Any, what: str) -> None:
    if known.setdefault(key, value) != value:
        raise InputError(f"{what} is given twice, as {quote(known[key])} and {quote(value)}.")
