"""Codes such as 00123, which a spreadsheet saves as 123."""

from typing import Any

import pandas as pd


def spelled_as(known: "pd.Series[Any]", values: "pd.Series[Any]") -> "pd.Series[Any]":
    """`values`, with leading zeros added or removed so that codes match those in `known`.

    Either side may have lost its zeros. Nothing changes if two of `known` differ only in them.
    """
    if known.dtype != "str" or values.dtype != "str":
        return values
    if not (known.str.startswith("0").any() or values.str.startswith("0").any()):
        return values
    ours, theirs = _by_number(known), _by_number(values)
    if not ours.index.is_unique:
        return values
    meant = pd.Series(ours.reindex(theirs.index).array, theirs.array).dropna()
    meant = meant[meant != meant.index]
    return values.map(meant).fillna(values) if len(meant) else values


def zeros_matter(codes: "pd.Series[Any]") -> bool:
    """Whether two of them differ only in leading zeros, as 7 and 007 do."""
    return codes.dtype == "str" and not _by_number(codes).index.is_unique


def _by_number(values: "pd.Series[str]") -> "pd.Series[str]":
    """The distinct values that are all digits, indexed by those digits without leading zeros."""
    distinct = values.dropna().drop_duplicates()
    codes = distinct[distinct.str.isdecimal()]
    return codes.set_axis(pd.Index(codes.str.lstrip("0")))
