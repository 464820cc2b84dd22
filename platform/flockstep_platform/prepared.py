"""Queries for the path of a vote, where writing the SQL would cost ten times as much as running it.

This uses parts of Django that are not public, so test_prepared.py compares it with the ORM.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import connection
from django.db.models import Expression, Model, QuerySet, query

M = TypeVar("M", bound=Model)


class _Argument(Expression):
    """It stands among the compiled query's parameters until there is a value."""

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

    def __call__(self, *values: int | str | UUID) -> list[M]:
        sql, parameters, read = self._compiled
        plain = [value.hex if isinstance(value, UUID) else value for value in values]
        filled = [plain[p.position] if isinstance(p, _Argument) else p for p in parameters]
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


def save_fields(record: Model, *names: str, add: Mapping[str, int] | None = None) -> None:
    """Like `save(update_fields=names)`. `add` raises counters, in the row and in the record."""
    update_rows(type(record), [record.pk], {n: record.serializable_value(n) for n in names}, add)
    for name, amount in (add or {}).items():
        setattr(record, name, getattr(record, name) + amount)


def save_each(records: Sequence[Model], *names: str) -> None:
    """Like `bulk_update(records, names)`, which takes a millisecond a record to write its SQL."""
    if records:
        meta, quote = records[0]._meta, connection.ops.quote_name
        fields: list[Any] = [meta.get_field(name) for name in (*names, "id")]
        changes = ", ".join(f"{quote(field.column)} = %s" for field in fields[:-1])
        rows = [
            [f.get_db_prep_save(getattr(r, f.attname), connection) for f in fields] for r in records
        ]
        with connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {quote(meta.db_table)} SET {changes} WHERE id = %s", rows)


def update_rows(
    model: type[Model],
    ids: Sequence[int],
    values: Mapping[str, object],
    add: Mapping[str, int] | None = None,
) -> None:
    """Like `filter(pk__in=ids).update(**values)`."""
    quote, add = connection.ops.quote_name, add or {}
    fields: list[Any] = [model._meta.get_field(name) for name in values]
    changes = [f"{quote(field.column)} = %s" for field in fields]
    changes += [f"{quote(name)} = {quote(name)} + %s" for name in add]
    stored = [field.get_db_prep_save(values[field.name], connection) for field in fields]
    rows = f"id IN ({', '.join(['%s'] * len(ids))})"
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {quote(model._meta.db_table)} SET {', '.join(changes)} WHERE {rows}",
            [*stored, *add.values(), *ids],
        )
