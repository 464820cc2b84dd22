"""Give new rows the types that a release's features were fitted on.

Text is read by the reader of projects' tables, in the formats that the release recorded.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

from flockstep.errors import InputError, ReleaseError
from flockstep.events import Aggregate, Link
from flockstep.plain import SPACES
from flockstep.related.keys import keyed_like, repeated_keys
from flockstep.release.encoding import as_text
from flockstep.release.manifest import Input, Manifest
from flockstep.tables.arrays import storable
from flockstep.tables.columns import Table, text_columns, type_columns
from flockstep.tables.layout import Cells, table_of
from flockstep.tables.schema import Kind, ReadOptions
from flockstep.timelines import Timelines, as_first_meant

Column = pd.Series

READY = {"integer": "int64", "number": "float64", "date": "datetime64[us]"}
KINDS = {"integer": Kind.NUMBER, "number": Kind.NUMBER, "boolean": Kind.BOOLEAN, "date": Kind.DATE}
# In any letter case, these mean "missing" in a column of answers, numbers or dates.
UNKNOWN_WORDS = (
    *("can't tell", "can’t tell", "cant tell", "cannot tell", "unsure", "not sure", "unresolved"),
    *("don't know", "don’t know", "unknown", "missing", "?"),
)


def read_inputs(
    cells: Cells, inputs: list[Input], manifest: Manifest, options: ReadOptions
) -> Table:
    """`cells` has some of these inputs, by their names. No type is guessed.

    Among a crowd's answers, "can't tell" is kept as written, because a stand-in fills only blanks.
    """
    table = cells.table
    given = {column.name: column for column in inputs if column.name in table.column_names}
    types = {name: KINDS.get(column.type, Kind.CATEGORY) for name, column in given.items()}
    answers = text_columns(Cells(table.select([n for n in given if n in manifest.optional])))
    for i, field in enumerate(cells.table.schema):
        if types[field.name] is not Kind.CATEGORY and not pa.types.is_duration(field.type):
            column = _without_unknowns(storable(table.column(i)))
            table = table.set_column(i, field.with_type(column.type), column)
    formats = {name: column.format for name, column in given.items()}
    read = type_columns(replace(cells, table=table), options, types, formats)
    kept = {
        name: read.frame[name].astype(object).mask(says_unknown(written), written)
        for name, written in answers.items()
    }
    return replace(read, frame=read.frame.assign(**kept))  # type: ignore[arg-type]


def read_frame(frame: pd.DataFrame, inputs: list[Input], manifest: Manifest) -> Table:
    """Like `read_inputs`, for a DataFrame. Columns that already have their type are skipped."""
    _check_names(frame, inputs)
    frame = frame.reset_index(drop=True)
    unread = [c for c in inputs if c.name in frame.columns and not _is_read(frame[c.name], c)]
    if not unread:
        return Table(frame)
    given = [frame[c.name].astype("str") if c.type == "text" else frame[c.name] for c in unread]
    values = [
        np.where(column.isna(), np.array(None), column.astype(object)).tolist() for column in given
    ]
    try:
        cells = Cells(table_of([column.name for column in unread], values))
        read = read_inputs(cells, unread, manifest, ReadOptions())
    except InputError as error:
        raise ReleaseError(str(error)) from None
    return replace(read, frame=frame.assign(**{c.name: read.frame[c.name] for c in unread}))


def conform(
    table: pd.DataFrame, inputs: list[Input], manifest: Manifest, what: str = "The rows"
) -> pd.DataFrame:
    """The `inputs` columns of a parsed table, in order, in their types and with a fresh index."""
    names = [column.name for column in inputs]
    if missing := [n for n in names if n not in table.columns and n not in manifest.optional]:
        listed = ", ".join(f"“{name}”" for name in missing)
        columns = f"column{'s' * (len(missing) > 1)} {listed}"
        raise ReleaseError(f"{what} lack the {columns}, which this release needs.")
    given = table.loc[:, table.columns.isin(names)].reindex(columns=names).reset_index(drop=True)
    return pd.DataFrame(
        {c.name: _typed(given[c.name], c) for c in inputs},
        index=given.index,
        copy=False,
    )


def add_aggregates(
    rows: pd.DataFrame, related: Mapping[str, pd.DataFrame], manifest: Manifest
) -> pd.DataFrame:
    """Add the related tables' aggregates. A row sees only the events before its cutoff."""
    for table in manifest.related:
        if table.name not in related:
            raise ReleaseError(
                f"This release also needs the related table “{table.name}”, with the rows that "
                "belong to the new data."
            )
        link = Link(**table.link)
        what = f"The “{table.name}” {'events' if link.is_dated else 'rows'}"
        events = conform(related[table.name], table.inputs, manifest, what)
        if not table.zeros_matter:
            events = keyed_like(link, rows, events)
        if link.lookup and (why := repeated_keys(table.name, link, events)):
            raise ReleaseError(why)
        is_old = "lookup" not in table.link  # made by 0.2.0 or before
        timelines = Timelines(link, rows, events)
        computed = {
            column.name: timelines.aggregate(
                as_first_meant(aggregate, events) if is_old else aggregate
            )
            for column in table.aggregates
            if (aggregate := Aggregate.parse(column.name))
        }
        rows = rows.join(conform(pd.DataFrame(computed), table.aggregates, manifest))
    return rows


def in_fitted_types(
    rows: pd.DataFrame, inputs: list[Input], compute: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """Compute separately the rows with a missing value or a fraction in an integer column.

    One such row would turn its column into floats, and so change every other row's `str(x)`.
    """
    strict = {
        column.name: "int64" if column.type == "integer" else "bool"
        for column in inputs
        if column.always_whole
    }
    loose = {name: dtype for name, dtype in strict.items() if rows[name].dtype != dtype}
    if not loose:
        return compute(rows)
    whole = np.logical_and.reduce([_is_whole(rows[name]) for name in loose])
    if not whole.any():
        return compute(rows)
    if whole.all():
        return compute(rows.astype(loose))
    parts = [compute(rows[whole].astype(loose)), compute(rows[~whole])]
    places = np.argsort(np.argsort(~whole, kind="stable"))
    return pd.concat(parts, ignore_index=True).iloc[places].reset_index(drop=True)


def says_unknown(values: "Column[Any]") -> "Column[bool]":
    return values.astype("str").str.strip(SPACES).str.lower().isin(UNKNOWN_WORDS)


def with_zeros(texts: "Column[str]", column: Input) -> "Column[str]":
    """Give back the leading zeros that a spreadsheet has dropped from codes of one length."""
    if not column.digits:
        return texts
    short = texts.str.isdecimal() & (texts.str.len() < column.digits)
    return texts.mask(short, texts.str.zfill(column.digits)) if short.any() else texts


def _check_names(frame: pd.DataFrame, inputs: list[Input]) -> None:
    names = {column.name for column in inputs}
    if repeated := [name for name in frame.columns[frame.columns.duplicated()] if name in names]:
        raise ReleaseError(f"More than one column is named “{repeated[0]}”.")


def _is_read(values: "Column[Any]", column: Input) -> bool:
    if column.type in ("picture", "text"):
        return column.type == "picture" or values.dtype.kind != "O"
    kinds = {"boolean": "b", "date": "M"}.get(column.type, "iufb")
    return values.dtype.kind in kinds and column.format.unit != "%"


def _without_unknowns(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type != pa.large_string():
        return column
    words = pc.utf8_lower(pc.utf8_trim_whitespace(column))
    return pc.if_else(pc.is_in(words, pa.array(UNKNOWN_WORDS, column.type)), None, column)


def _typed(values: "Column[Any]", column: Input) -> "Column[Any]":
    if column.type == "picture" or str(values.dtype) == READY.get(column.type):
        return values
    if values.dtype.kind == "O" and column.type != "text":
        values = values.astype(object).mask(says_unknown(values))
    if column.options:
        given = as_text(values.mask(says_unknown(values)))
        chosen = given.str.casefold().map({option.casefold(): option for option in column.options})
        _check(given, chosen, column, f"none of its options ({', '.join(column.options)})")
        return chosen.astype("str")
    if column.type == "text":
        if column.padded and not column.digits and is_numeric_dtype(values) and values.count():
            raise ReleaseError(
                f"The column “{column.name}” holds numbers, but in training it held codes with "
                "leading zeros, which numbers lose. Save it and read it as text."
            )
        return with_zeros(as_text(values), column)
    if column.type == "boolean":
        truths = values.astype("boolean")
        return truths if column.had_gaps or truths.hasnans else truths.astype("bool")
    if column.type == "date":
        return pd.to_datetime(values, utc=True).dt.tz_localize(None).dt.as_unit("us")
    numbers = pd.to_numeric(values)
    is_integer = column.type == "integer" and _is_whole(numbers).all()
    return numbers.astype("int64" if is_integer else "float64")


def _is_whole(values: "Column[Any]") -> Any:
    numbers = values.to_numpy(np.float64, na_value=np.nan)
    return (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**63)


def _check(given: "Column[Any]", read: "Column[Any]", column: Input, fault: str) -> None:
    if len(lost := np.flatnonzero(read.isna() & given.notna())):
        raise ReleaseError(
            f"In row {lost[0] + 1:,}, the column “{column.name}” holds "
            f"“{given.iloc[lost[0]]!s:.60}”, which is {fault}."
        )
