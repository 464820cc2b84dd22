"""Give new rows the types that a release's features were fitted on."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from flockstep.errors import ReleaseError
from flockstep.events import Aggregate, Link
from flockstep.plain import SPACES
from flockstep.related.keys import keyed_like, repeated_keys
from flockstep.release.encoding import as_text
from flockstep.release.manifest import Input, Manifest
from flockstep.timelines import Timelines, as_first_meant

Column = pd.Series

READY = {"integer": "int64", "number": "float64", "date": "datetime64[us]"}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# In any letter case, these are gaps among answers, numbers and dates.
UNKNOWN_WORDS = (
    *("can't tell", "can’t tell", "cant tell", "cannot tell", "unsure", "not sure", "unresolved"),
    *("don't know", "don’t know", "unknown", "missing", "?"),
)


def conform(
    table: pd.DataFrame, inputs: list[Input], manifest: Manifest, what: str = "The rows"
) -> pd.DataFrame:
    """These inputs, in their order and with a fresh index. Other columns are left out."""
    names = [column.name for column in inputs]
    if missing := [n for n in names if n not in table.columns and n not in manifest.optional]:
        listed = ", ".join(f"“{name}”" for name in missing)
        columns = f"column{'s' * (len(missing) > 1)} {listed}"
        raise ReleaseError(f"{what} lack the {columns}, which this release needs.")
    if repeated := [name for name in table.columns[table.columns.duplicated()] if name in names]:
        raise ReleaseError(f"More than one column is named “{repeated[0]}”.")
    given = table.loc[:, table.columns.isin(names)].reindex(columns=names).reset_index(drop=True)
    return pd.DataFrame(
        {c.name: _typed(given[c.name], c, manifest.missing_words) for c in inputs},
        index=given.index,
        copy=False,
    )


def add_aggregates(
    rows: pd.DataFrame, related: Mapping[str, pd.DataFrame], manifest: Manifest
) -> pd.DataFrame:
    """Of dated events, each row sees only those before its cutoff, whatever else they hold."""
    for table in manifest.related:
        if table.name not in related:
            raise ReleaseError(
                f"This release also needs the related table “{table.name}”, with what it holds "
                "for the new rows."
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
    """Compute apart the rows with a gap or a fraction where the fitted rows had none.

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


def _typed(values: "Column[Any]", column: Input, missing_words: list[str]) -> "Column[Any]":
    if column.type == "picture" or str(values.dtype) == READY.get(column.type):
        return values
    if values.dtype.kind == "O":
        values = _tidied(values.astype("str"), missing_words)
        values = values if column.type == "text" else values.mask(says_unknown(values))
    if column.options:
        given = as_text(values.mask(says_unknown(values)))
        chosen = given.str.casefold().map({option.casefold(): option for option in column.options})
        _check(given, chosen, column, f"none of its options ({', '.join(column.options)})")
        return chosen.astype("str")
    if column.type == "text":
        if column.padded and not column.digits and is_numeric_dtype(values) and values.count():
            raise ReleaseError(
                f"The column “{column.name}” holds numbers, but it was codes with leading zeros, "
                "which numbers lose. Save it and read it as text."
            )
        return with_zeros(as_text(values), column)
    if column.type == "boolean":
        truths = as_text(values).str.lower().map(TRUTHS).astype("boolean")
        _check(values, truths, column, "neither yes nor no")
        return truths if column.had_gaps or truths.hasnans else truths.astype("bool")
    if column.type == "date":
        spelled = values if values.dtype.kind == "M" else as_text(values)
        dates = pd.to_datetime(spelled, format="ISO8601", utc=True, errors="coerce")
        _check(values, dates, column, "not a date such as 2024-03-31")
        return dates.dt.tz_localize(None).dt.as_unit("us")
    numbers = pd.to_numeric(as_text(values) if values.dtype.kind in "Mm" else values, "coerce")
    _check(values, numbers, column, "not a number")
    is_integer = column.type == "integer" and _is_whole(numbers).all()
    return numbers.astype("int64" if is_integer else "float64")


def _tidied(texts: "Column[str]", missing_words: list[str]) -> "Column[str]":
    """As a project's table was: without stray spaces, and with one spelling of each accent."""
    texts = texts.str.strip(SPACES)
    if not texts.dropna().str.isascii().all():
        texts = texts.str.replace("\xa0", " ").str.normalize("NFC")
    return texts.mask(texts.isin(missing_words))


def _is_whole(values: "Column[Any]") -> Any:
    numbers = values.to_numpy(np.float64, na_value=np.nan)
    return (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**63)


def _check(given: "Column[Any]", read: "Column[Any]", column: Input, fault: str) -> None:
    if len(lost := np.flatnonzero(read.isna() & given.notna())):
        raise ReleaseError(
            f"In row {lost[0] + 1:,}, the column “{column.name}” holds "
            f"“{given.iloc[lost[0]]!s:.60}”, which is {fault}."
        )
