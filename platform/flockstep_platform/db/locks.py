"""Transactions that exclude each other by name, on any database."""

import hashlib
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from django.conf import settings
from django.db import connection, transaction

_threads = threading.Lock()


def writing(project_id: int | None) -> AbstractContextManager[None]:
    """A transaction in which what is read of the project stays true until the end.

    Its lock is always the first one taken, so writers can't deadlock.
    """
    return locking(*([] if project_id is None else [f"project {project_id}"]))


@contextmanager
def locking(*names: str, sharing: str = "") -> Iterator[None]:
    """A transaction that shares one name with others, and then has `names` to itself.

    SQLite's transactions exclude each other anyway. PostgreSQL's advisory locks queue fairly,
    whereas a shared row lock would let every newcomer go first.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with ExitStack() as turn:
            turn.enter_context(_sqlite_turn())
            with transaction.atomic():
                transaction.on_commit(turn.close)  # before whatever else waits for the commit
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
    """SQLite's own waiting is by ever longer sleeps, in which later writers go first."""
    with _threads, (settings.HOME / "writers.lock").open("ab", buffering=0) as processes:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(processes, fcntl.LOCK_EX)
        yield


def _key(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
