"""Transactions that exclude each other by name, on any database."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.db import connection, transaction

# SQLite's own waiting is by ever longer sleeps, in which later writers go first.
_turn = threading.RLock()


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
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _turn if queues else nullcontext(), transaction.atomic():
        if connection.vendor == "postgresql":
            locks = [f"SELECT pg_advisory_xact_lock_shared({_key(sharing)})"] if sharing else []
            locks += [f"SELECT pg_advisory_xact_lock({_key(name)})" for name in names]
            if locks:
                connection.cursor().execute(";".join(locks))
        yield


def _key(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
