"""Writes in raw SQL, for hot paths where the ORM would take ten times as long as the database.

They send no signals and call no `save()`.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connections
from django.db.models import Model

ROWS_TO_A_STATEMENT = 500


def save_fields(record: Model, *names: str, add: Mapping[str, int] | None = None) -> None:
    """Like `save(update_fields=names)`. `add` increments counters, in the database and `record`."""
    database, fields, add = connections["default"], _fields(record, names), add or {}
    changes = [f'"{field.column}" = %s' for field in fields]
    changes += [f'"{name}" = "{name}" + %s' for name in add]
    with database.cursor() as cursor:
        cursor.execute(
            f'UPDATE "{record._meta.db_table}" SET {", ".join(changes)} WHERE id = %s',
            [*_stored(record, fields, database), *add.values(), record.pk],
        )
    for name, amount in add.items():
        setattr(record, name, getattr(record, name) + amount)


def save_each(records: Sequence[Model], *names: str) -> None:
    """Like `bulk_update(records, names)`."""
    if records:
        fields = _fields(records[0], [*names, "id"])
        rows = [_stored(record, fields, connections["default"]) for record in records]
        update_rows(type(records[0]), names, rows)


def update_rows(
    model: type[Model],
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
    *,
    matching: Sequence[str] = (),
) -> None:
    """`save_each` without records. A row has the stored values of `names`, `matching` and `id`.

    It is skipped if its `matching` fields have changed.
    """
    database, table = connections["default"], model._meta.db_table
    fields = _fields(model, [*names, *matching, "id"])
    pairs = []
    for number, field in enumerate(fields, 1):
        value = f"new.column{number}"
        if database.vendor == "postgresql":
            value = f"CAST({value} AS {field.cast_db_type(database)})"
        pairs.append(f'"{field.column}" = {value}')
    changes, conditions = ", ".join(pairs[: len(names)]), " AND ".join(pairs[len(names) :])
    _send(f'UPDATE "{table}" SET {changes} FROM (VALUES {{}}) AS new WHERE {conditions}', rows)


def insert_copies(original: Model, names: Sequence[str], numbers: Iterable[Sequence[int]]) -> None:
    """Insert a copy of `original` for each row of `numbers`, which fills the fields `names`."""
    meta, varied = original._meta, _fields(original, names)
    same = [f for f in meta.concrete_fields if f not in varied and not f.primary_key]
    stored = _stored(original, same, connections["default"])
    columns = ", ".join(f'"{field.column}"' for field in (*varied, *same))
    rows = [[*row, *stored] for row in numbers]
    _send(f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {{}}', rows)


def analyse_table(model: type[Model]) -> None:
    """Update PostgreSQL's planner statistics after many inserts, or it would choose slow plans."""
    database = connections["default"]
    if database.vendor == "postgresql":
        database.cursor().execute(f'ANALYZE (SKIP_LOCKED) "{model._meta.db_table}"')


def _fields(record: Model | type[Model], names: Sequence[str]) -> list[Any]:
    return [record._meta.get_field(name) for name in names]


def _stored(record: Model, fields: Sequence[Any], database: Any) -> list[Any]:
    return [field.get_db_prep_save(getattr(record, field.attname), database) for field in fields]


def _send(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    """Send many rows in each statement.

    `executemany` would wait for the GIL after every row, while holding the database's locks.
    """
    with connections["default"].cursor() as cursor:
        for start in range(0, len(rows), ROWS_TO_A_STATEMENT):
            some = rows[start : start + ROWS_TO_A_STATEMENT]
            places = f"({', '.join(['%s'] * len(some[0]))})"
            cursor.execute(sql.format(", ".join([places] * len(some))), list(chain(*some)))
