"""Naming the aggregates of a related table, each over the events strictly before a row's cutoff.

A feature only names an aggregate, as it would name a column. Flockstep computes it, so no
feature's code ever holds an event.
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

MAX_DAYS = 100_000
OF_NUMBERS = ("sum", "mean", "min", "max")
_HOW_TO_WRITE_WHERE = 'Write where={"kind": "refund"} or where={"kind": ["refund", "return"]}.'
_SEVERAL = "one of "  # and then a JSON array of texts
_NAME = re.compile(
    r"(?P<table>[^:]+): "
    r"(?:(?P<plain>count|days since (?:first|last))|"
    r"(?P<function>sum|mean|min|max|last) of (?P<column>.+?))"
    r"(?: where (?P<on>.+?) is (?P<value>.+?))?"
    r"(?:, last (?P<days>\d+(?:\.\d+)?) days?)?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Link:
    """How a related table joins the main one."""

    key: str  # in the main table
    cutoff: str
    event_key: str  # in the related table
    event_time: str
    whole_days: bool = False  # events have no time of day, so none on the cutoff's day is seen


@dataclass(frozen=True)
class Aggregate:
    """Its name says all that it is: "purchases: sum of price, last 90 days"."""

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
    def wanted(self) -> list[str]:
        """The values that `where` keeps."""
        text = self.where[1] if self.where else ""
        if text.startswith(_SEVERAL + '["'):
            with suppress(ValueError, RecursionError):
                return list(map(str, json.loads(text.removeprefix(_SEVERAL))))
        return [text]

    @classmethod
    def parse(cls, name: str) -> "Aggregate | None":
        if not (found := _NAME.fullmatch(name)):
            return None
        return cls(
            found["table"],
            found["plain"] or found["function"],
            found["column"] or "",
            float(found["days"]) if found["days"] else None,
            (found["on"], found["value"]) if found["on"] else None,
        )


class Events:
    """A related table. Each method gives the name of a column, for a feature's `input`.

    `days` keeps the events of that many days before the cutoff. `where` keeps those with a
    value in one column, `Events("purchases", where={"kind": "refund"})`, or with any of a list of
    values.
    """

    def __init__(self, table: str, where: Mapping[str, Any] | None = None) -> None:
        if where is not None and (not isinstance(where, Mapping) or len(where) != 1):
            raise FeatureError("`where` takes one column.", _HOW_TO_WRITE_WHERE)
        self.table, self.where = table, where
        self._where = next(((on, _spelled(value)) for on, value in (where or {}).items()), None)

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


def _spelled(wanted: Any) -> str:
    """A value or several as text, which is the same whatever their order."""
    several = pd.api.types.is_list_like(wanted) and not isinstance(wanted, Mapping)
    values = list(wanted) if several else [wanted]
    if not values or not all(pd.api.types.is_scalar(v) and pd.notna(v) and v != "" for v in values):
        raise FeatureError(f"`where` can't match {wanted!r}.", _HOW_TO_WRITE_WHERE)
    texts = sorted(set(map(str, values)))
    return texts[0] if len(texts) == 1 else _SEVERAL + json.dumps(texts, ensure_ascii=False)
