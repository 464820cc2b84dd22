"""Plain writes, for where the ORM would spend ten times as long on the SQL as the database does.

They send no signals and call no `save()`.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connections
from django.db.models import Model

ROWS_TO_AN_INSERT = 500


def save_fields(record: Model, *names: str, add: Mapping[str, int] | None = None) -> None:
    """Like `save(update_fields=names)`. `add` raises counters, in the row and in the record."""
    save_each([record], *names, add=add)


def save_each(records: Sequence[Model], *names: str, add: Mapping[str, int] | None = None) -> None:
    """Like `bulk_update(records, names)`."""
    if not records:
        return
    database, meta, add = connections["default"], records[0]._meta, add or {}
    quote = database.ops.quote_name
    fields: list[Any] = [meta.get_field(name) for name in names]
    changes = [f"{quote(field.column)} = %s" for field in fields]
    changes += [f"{quote(name)} = {quote(name)} + %s" for name in add]
    sql = f"UPDATE {quote(meta.db_table)} SET {', '.join(changes)} WHERE id = %s"
    rows = []
    for record in records:
        stored = (f.get_db_prep_save(getattr(record, f.attname), database) for f in fields)
        rows.append([*stored, *add.values(), record.pk])
        for name, amount in add.items():
            setattr(record, name, getattr(record, name) + amount)
    with database.cursor() as cursor:
        if len(rows) == 1:  # which spares PostgreSQL a pipeline
            cursor.execute(sql, rows[0])
        else:
            cursor.executemany(sql, rows)


def insert_copies(original: Model, names: Sequence[str], numbers: Iterable[Sequence[int]]) -> None:
    """Insert an unsaved record once for each row of `numbers`, which go in the named fields."""
    database, meta = connections["default"], original._meta
    quote = database.ops.quote_name
    varied: list[Any] = [meta.get_field(name) for name in names]
    same: list[Any] = [f for f in meta.concrete_fields if f not in varied and not f.primary_key]
    stored = [f.get_db_prep_save(getattr(original, f.attname), database) for f in same]
    columns = ", ".join(quote(field.column) for field in (*varied, *same))
    places = f"({', '.join(['%s'] * (len(varied) + len(same)))})"
    rows = [(*row, *stored) for row in numbers]
    with database.cursor() as cursor:
        for start in range(0, len(rows), ROWS_TO_AN_INSERT):
            some = rows[start : start + ROWS_TO_AN_INSERT]
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({columns}) "
                f"VALUES {', '.join([places] * len(some))}",
                list(chain.from_iterable(some)),
            )


def analyse_table(model: type[Model]) -> None:
    """After many inserts. Until it next looks, PostgreSQL would sort them in every query."""
    database = connections["default"]
    if database.vendor == "postgresql":
        table = database.ops.quote_name(model._meta.db_table)
        database.cursor().execute(f"ANALYZE (SKIP_LOCKED) {table}")
