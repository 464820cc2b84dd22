"""Queries that are compiled to SQL once and reused, for recording a participant's vote.

There, the ORM would take ten times as long to build the SQL as the database takes to run it. This
uses private parts of Django, so test_prepared.py compares its results with the ORM's.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import connection
from django.db.models import Expression, Model, QuerySet, query

M = TypeVar("M", bound=Model)
Value = int | str | UUID | datetime


class _Argument(Expression):
    """A placeholder among the compiled query's parameters, replaced by a value at each call."""

    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[M]):
    """Decorates a function that builds a queryset. Calling it gives the records, as a list.

    The function runs only once, so it may use its arguments only as values in `filter`.
    """

    def __init__(self, build: Callable[..., QuerySet[M]]) -> None:
        self.build = build

    def __call__(self, *values: Value) -> list[M]:
        sql, parameters, read = self._compiled
        filled = [_plain(values[p.position]) if isinstance(p, _Argument) else p for p in parameters]
        with connection.cursor() as cursor:
            cursor.execute(sql, filled)
            return read(cursor.fetchall())

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], Callable[[Any], list[M]]]:
        queryset = self.build(*map(_Argument, range(len(signature(self.build).parameters))))
        compiler: Any = queryset.query.get_compiler("default")
        sql, parameters = compiler.as_sql()
        columns = [column for column, _, _ in compiler.select]
        converters = compiler.get_converters(columns)
        names = [columns[own].target.attname for own in compiler.klass_info["select_fields"]]
        related = query.get_related_populators(compiler.klass_info, compiler.select, "default")  # type: ignore[call-arg]

        def read(rows: Any) -> list[M]:
            records = []
            for row in compiler.apply_converters(rows, converters):
                records.append(queryset.model.from_db("default", names, row[: len(names)]))
                for relation in related:
                    relation.populate(row, records[-1])
            return records

        return sql, parameters, read


def _plain(value: Value) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value.hex if isinstance(value, UUID) else value
