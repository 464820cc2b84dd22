"""A new database is made from the models, and must be the one that the migrations would make."""

import pytest
from django.db.utils import ConnectionHandler

from tests.support.homes import DATABASE, migrated
from tests.support.server import ON_POSTGRES, flockstep


def described(home):
    """Each table's columns, constraints and number of rows. Their order doesn't matter."""
    entry = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / DATABASE}
    database = ConnectionHandler({"default": entry})["default"]
    look, tables = database.introspection, {}
    with database.cursor() as cursor:
        for table in look.table_names(cursor):
            columns = {column.name: column for column in look.get_table_description(cursor, table)}
            constraints = sorted(map(repr, look.get_constraints(cursor, table).values()))
            rows = cursor.execute(f'SELECT count(*) FROM "{table}"').fetchone()
            tables[table] = columns, constraints, rows
        applied = set(cursor.execute("SELECT app, name FROM django_migrations").fetchall())
    database.close()
    return tables, applied


@pytest.mark.skipif(ON_POSTGRES, reason="it reads a home's SQLite file")
def test_a_new_home_has_what_the_migrations_make(db, tmp_path):
    """A migration that adds rows would show here too."""
    flockstep(tmp_path / "by migrations", "migrate").check_returncode()
    tables, applied = described(migrated(tmp_path / "new"))
    assert ("platform", "0001_initial") in applied
    assert (tables, applied) == described(tmp_path / "by migrations")
