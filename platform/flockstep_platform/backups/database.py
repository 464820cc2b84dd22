"""Copying the database to and from an SQLite file.

Every backup uses this format. So the ordinary migrations can upgrade an old backup, and a restore
can move data between SQLite and PostgreSQL.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.models import Model

from flockstep_platform.home import bring_up_to_date, refuse_newer

ARCHIVE = "archive"
BATCH = 2000


def save_database(path: Path) -> None:
    """Save a consistent snapshot of the database, while other processes keep writing to it."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
        return
    with opened(path), transaction.atomic():
        connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        replace_rows(source="default", target=ARCHIVE)


@contextmanager
def opened(path: Path) -> Iterator[None]:
    """Make the file available as the ARCHIVE database, migrated to this version."""
    entry = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections.settings[ARCHIVE] = connections.configure_settings({"default": entry})["default"]
    try:
        bring_up_to_date(refuse_newer(connections[ARCHIVE], "This backup"))
        yield
    finally:
        connections[ARCHIVE].close()
        del connections[ARCHIVE], connections.settings[ARCHIVE]


def replace_rows(*, source: str, target: str) -> None:
    """Make the target hold exactly the source's rows, or leave it as it was."""
    into = connections[target]
    models = apps.get_models(include_auto_created=True)
    tables = [model._meta.db_table for model in models]
    with transaction.atomic(using=target), into.cursor() as cursor:
        for statement in into.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in models:  # in any order: foreign keys are checked at the end
            _copy_table(model, source, target)
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_table(model: type[Model], source: str, target: str) -> None:
    """Copy with raw SQL, because `save()` would reset each row's `created_at` to now."""
    into, fields = connections[target], model._meta.concrete_fields
    quote = into.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({places})"
    stored = model._base_manager.using(source).values_list(*(field.attname for field in fields))
    rows = (
        [field.get_db_prep_save(value, into) for field, value in zip(fields, row, strict=True)]
        for row in stored.iterator(BATCH)
    )
    with into.cursor() as cursor:
        while batch := list(islice(rows, BATCH)):
            cursor.executemany(insert, batch)
