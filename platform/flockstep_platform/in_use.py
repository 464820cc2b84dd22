"""Locks that stop a restore from running at the same time as any other Flockstep process.

Each command holds a shared lock on its home, and each PostgreSQL connection holds one on the
database. A restore takes both locks exclusively, and a process that starts meanwhile waits.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper

from flockstep.errors import InputError
from flockstep_platform.home import MIGRATION_LOCK

DATABASE_LOCK = MIGRATION_LOCK + 1
IN_USE = "Flockstep is running here. Stop the server, the workers and other commands first."


@contextmanager
def using_home(*, alone: bool) -> Iterator[None]:
    with (settings.HOME / "in-use.lock").open("a+b") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
            except BlockingIOError:
                raise InputError(IN_USE) from None
        if alone and connection.vendor == "postgresql":
            _take_database()
        yield


def share_database(opened: BaseDatabaseWrapper) -> None:
    opened.connection.execute("SELECT pg_advisory_lock_shared(%s)", [DATABASE_LOCK])


def _take_database() -> None:
    """Take the exclusive lock until the connection closes. Its own shared lock doesn't block it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [DATABASE_LOCK])
        if not cursor.fetchone()[0]:
            raise InputError(IN_USE)
