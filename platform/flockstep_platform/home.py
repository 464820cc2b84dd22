"""The folder that holds all state, and setting it up on first use."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from flockstep.errors import InputError

if TYPE_CHECKING:
    from django.db.backends.base.base import BaseDatabaseWrapper
    from django.db.migrations.executor import MigrationExecutor

KEY_FILE = "secret-key"
MIGRATION_LOCK = 0x466C6F63  # an arbitrary id for a PostgreSQL advisory lock


def open_home() -> Path:
    """Return the home folder. If it is new, create it with access for its owner only."""
    chosen = os.environ.get("FLOCKSTEP_HOME")
    home = Path(chosen).expanduser().resolve() if chosen else user_data_path("flockstep")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    """Return the home's secret key, which is generated on first use."""
    from filelock import FileLock  # slow to import, and `predict` needs only `open_home`

    path = home / KEY_FILE
    with FileLock(home / f"{KEY_FILE}.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def migrate(home: Path) -> None:
    """Create the database or bring it up to date. Several machines may start at once."""
    from django.db import DatabaseError, OperationalError, connections
    from filelock import FileLock

    connection = connections["default"]
    with FileLock(home / "migrate.lock"), alone_on(connection):
        try:
            executor = refuse_newer(connection, "The database")
        except OperationalError:
            raise
        except DatabaseError as error:
            raise InputError(
                f"The database can't be read ({error}). If it is damaged, restore a backup into "
                "an empty FLOCKSTEP_HOME."
            ) from error
        bring_up_to_date(executor)


def bring_up_to_date(executor: "MigrationExecutor") -> None:
    """Give the executor's database this version's tables."""
    from django.core.management import call_command

    if not executor.loader.applied_migrations:
        _create_tables(executor)
    elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
        alias = executor.connection.alias
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def _create_tables(executor: "MigrationExecutor") -> None:
    """Make a new database straight from the models, and record every migration as applied.

    Running the migrations gives the same tables, but rebuilds each of them many times.
    """
    from django.apps import apps
    from django.core.management.sql import emit_post_migrate_signal

    executor.recorder.ensure_schema()
    with executor.connection.schema_editor() as editor:  # one transaction
        for model in apps.get_models():
            editor.create_model(model)
        for app, name in executor.loader.disk_migrations:
            executor.recorder.record_applied(app, name)
    emit_post_migrate_signal(verbosity=0, interactive=False, db=executor.connection.alias)


def refuse_newer(connection: "BaseDatabaseWrapper", what: str) -> "MigrationExecutor":
    """Refuse a database that a newer Flockstep wrote: this one could misread or drop its data."""
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations):
        raise InputError(f"{what} was written by a newer Flockstep. Upgrade this one to open it.")
    return executor


@contextmanager
def alone_on(connection: "BaseDatabaseWrapper") -> Iterator[None]:
    """Hold a PostgreSQL advisory lock, so that one machine at a time creates tables.

    Even two `CREATE TABLE IF NOT EXISTS` statements fail if they run at the same time.
    """
    if connection.vendor != "postgresql":
        yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
