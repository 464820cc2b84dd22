"""One writer at a time for each project, on any database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

from flockstep_platform.models import Project

_LOCK = f"SELECT 1 FROM {Project._meta.db_table} WHERE id = %s FOR NO KEY UPDATE"
# SQLite's own waiting is by ever longer sleeps, in which later writers go first.
_turn = threading.RLock()


@contextmanager
def writing(project_id: int | None) -> Iterator[None]:
    """A transaction in which what is read of the project stays true until the end.

    SQLite's transactions already exclude each other. On PostgreSQL the project's row is the
    lock, and since it is always the first one taken, writers can't deadlock.
    """
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _turn if queues else nullcontext(), transaction.atomic():
        if project_id is not None and connection.features.has_select_for_update:
            connection.cursor().execute(_LOCK, [project_id])
        yield
