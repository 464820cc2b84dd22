"""Name the columns that a related table adds: aggregates of its rows, or looked-up values.

A feature only names an aggregate, as it would name a column. Flockstep computes it, so the
feature's code never sees the events themselves.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import FeatureError
from flockstep.related.links import Link as Link

MAX_DAYS = 100_000
OF_NUMBERS = ("sum", "mean", "min", "max", "spread")
OF_TIMES = ("last", "days since first", "days since last")
_HOW_TO_WRITE_WHERE = 'Write where={"kind": "refund"} or where={"kind": ["refund", "return"]}.'
_SEVERAL = "one of "  # and then a JSON array of texts
_NAME = re.compile(
    r"(?P<table>[^:]+): "
    r"(?:(?P<plain>count|days since (?:first|last))|"
    r"(?P<function>sum|mean|min|max|spread|last|distinct count|commonest value) of (?P<column>.+?))"
    r"(?: where (?P<on>.+?) is (?P<value>.+?))?"
    r"(?:, last (?P<days>\d+(?:\.\d+)?) days?)?",
    re.DOTALL,
)
_LOOKED_UP = re.compile(r"(?P<table>[^:]+): value of (?P<column>.+)", re.DOTALL)
_METHODS = {"distinct count": "distinct", "commonest value": "commonest"}


@dataclass(frozen=True)
class Aggregate:
    """An aggregate, which its name fully describes: "purchases: sum of price, last 90 days"."""

    table: str
    function: str
    column: str = ""
    days: float | None = None
    where: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        of = f" of {self.column}" if self.column else ""
        where = " where {} is {}".format(*self.where) if self.where else ""
        window = ""
        if self.days is not None:
            days = np.format_float_positional(self.days, trim="-")
            window = f", last {days} day{'' if self.days == 1 else 's'}"
        return f"{self.table}: {self.function}{of}{where}{window}"

    @property
    def code(self) -> str:
        """The Python expression that gives this aggregate's name."""
        arguments = [_literal(self.column)] if self.column else []
        arguments += [f"days={self.days:.17g}"] if self.days is not None else []
        source = [_literal(self.table)]
        if self.where:
            wanted = self.wanted
            source += ["where=" + _literal({self.where[0]: wanted if wanted[1:] else wanted[0]})]
        kind = "Lookup" if self.function == "value" else "Events"
        method = _METHODS.get(self.function, self.function.replace(" ", "_"))
        return f"{kind}({', '.join(source)}).{method}({', '.join(arguments)})"

    @property
    def wanted(self) -> list[str]:
        """The values that `where` keeps."""
        text = self.where[1] if self.where else ""
        if text.startswith(_SEVERAL + '["'):
            with suppress(ValueError, RecursionError):
                return list(map(str, json.loads(text.removeprefix(_SEVERAL))))
        return [text]

    @classmethod
    def parse(cls, name: str) -> "Aggregate | None":
        if found := _LOOKED_UP.fullmatch(name):
            return cls(found["table"], "value", found["column"])
        if not (found := _NAME.fullmatch(name)):
            return None
        return cls(
            found["table"],
            found["plain"] or found["function"],
            found["column"] or "",
            float(found["days"]) if found["days"] else None,
            (found["on"], found["value"]) if found["on"] else None,
        )


class Lookup:
    """A related table with one row for each key, such as a catalogue of products.

    Parameters
    ----------
    table : str
        The related table's name in the project.

    Examples
    --------
    >>> Lookup("products").value("brand")
    'products: value of brand'
    """

    def __init__(self, table: str) -> None:
        self.table = table

    def value(self, column: str) -> str:
        """The name of the column that holds each row's match, for a feature's `input`."""
        return Aggregate(self.table, "value", column).name


class Events:
    """A related table with many rows for each key, dated or not.

    Each method gives the name of a column, for a feature's `input`. `days` keeps the events of
    that many days before the cutoff.

    Parameters
    ----------
    table : str
        The related table's name in the project.
    where : dict, optional
        Keep the events with a value, or with any of a list of values, in one column.

    Examples
    --------
    >>> Events("orders", where={"kind": "refund"}).sum("price", days=90)
    'orders: sum of price where kind is refund, last 90 days'
    """

    def __init__(self, table: str, where: Mapping[str, Any] | None = None) -> None:
        if where is not None and (not isinstance(where, Mapping) or len(where) != 1):
            raise FeatureError("`where` takes one column.", _HOW_TO_WRITE_WHERE)
        self.table, self.where = table, where
        self._where = next(((on, _spelled(value)) for on, value in (where or {}).items()), None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In a release made by 0.2.0, columns are named by the plain text of `where`'s value."""
        plain = next(((on, str(value)) for on, value in (state["where"] or {}).items()), None)
        vars(self).update({"_where": plain} | state)

    def count(self, *, days: float | None = None) -> str:
        return self._name("count", "", days)

    def sum(self, column: str, *, days: float | None = None) -> str:
        return self._name("sum", column, days)

    def mean(self, column: str, *, days: float | None = None) -> str:
        return self._name("mean", column, days)

    def min(self, column: str, *, days: float | None = None) -> str:
        return self._name("min", column, days)

    def max(self, column: str, *, days: float | None = None) -> str:
        return self._name("max", column, days)

    def spread(self, column: str, *, days: float | None = None) -> str:
        """The standard deviation, as pandas' `std` gives it."""
        return self._name("spread", column, days)

    def distinct(self, column: str, *, days: float | None = None) -> str:
        """How many different values there are."""
        return self._name("distinct count", column, days)

    def commonest(self, column: str, *, days: float | None = None) -> str:
        """The most frequent value. In a tie, the one that sorts first."""
        return self._name("commonest value", column, days)

    def last(self, column: str, *, days: float | None = None) -> str:
        return self._name("last", column, days)

    def days_since_first(self, *, days: float | None = None) -> str:
        return self._name("days since first", "", days)

    def days_since_last(self, *, days: float | None = None) -> str:
        return self._name("days since last", "", days)

    def _name(self, function: str, column: str, days: float | None) -> str:
        if days is not None and not 0 < days <= MAX_DAYS:
            raise FeatureError(
                f"`days` is {days!r}.", f"Give a number above 0, and at most {MAX_DAYS:,}."
            )
        return Aggregate(self.table, function, column, days, self._where).name


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _spelled(wanted: Any) -> str:
    """One or several values as text, sorted so that their order doesn't matter."""
    several = pd.api.types.is_list_like(wanted) and not isinstance(wanted, Mapping)
    values = list(wanted) if several else [wanted]
    if not values or not all(pd.api.types.is_scalar(v) and pd.notna(v) and v != "" for v in values):
        raise FeatureError(f"`where` can't match {wanted!r}.", _HOW_TO_WRITE_WHERE)
    texts = sorted(set(map(str, values)))
    return texts[0] if len(texts) == 1 else _SEVERAL + _literal(texts)
