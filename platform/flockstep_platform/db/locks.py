"""Transactions with named locks, on SQLite and PostgreSQL."""

import hashlib
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from django.conf import settings
from django.db import connection, transaction

_threads = threading.Lock()


def writing(project_id: int | None) -> AbstractContextManager[None]:
    """A transaction that holds the project's lock, so no other writer changes what it has read.

    This lock is always taken before any other, so writers can't deadlock.
    """
    return locking(*([] if project_id is None else [f"project {project_id}"]))


@contextmanager
def locking(*names: str, sharing: str = "") -> Iterator[None]:
    """A transaction that takes a shared lock on `sharing`, then an exclusive lock on each name.

    SQLite runs one write transaction at a time anyway, so it ignores the names. PostgreSQL uses
    advisory locks, which are granted in order. With row locks, a stream of shared holders could
    starve an exclusive one.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with ExitStack() as turn:
            turn.enter_context(_sqlite_turn())
            with transaction.atomic():
                transaction.on_commit(turn.close)  # release the lock before other commit hooks run
                yield
        return
    locks = [f"SELECT pg_advisory_xact_lock_shared({_key(sharing)})"] if sharing else []
    locks += [f"SELECT pg_advisory_xact_lock({_key(name)})" for name in names]
    with transaction.atomic():
        if locks and connection.vendor == "postgresql":
            connection.cursor().execute(";".join(locks))
        yield


@contextmanager
def _sqlite_turn() -> Iterator[None]:
    """Queue for SQLite's write lock.

    SQLite itself retries with ever longer sleeps, which lets later writers overtake earlier ones.
    """
    with _threads, (settings.HOME / "writers.lock").open("ab", buffering=0) as processes:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(processes, fcntl.LOCK_EX)
        yield


def _key(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
