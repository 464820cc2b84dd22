"""The Huey queues, which carry job ids to the workers."""

from enum import StrEnum
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection, connections

from flockstep_platform.home import alone_on


class Lane(StrEnum):
    """A lane is a queue with its own worker threads, so that long work never delays a verdict."""

    QUICK = "quick"
    SLOW = "slow"
    SPARE = "spare"  # low-priority work that nobody is waiting for


# In each worker. One project may use half of them, so it can't hold up the others.
THREADS = {Lane.QUICK: 4, Lane.SLOW: 4, Lane.SPARE: 2}


@cache
def task_of(lane: Lane) -> Any:
    """The lane's only Huey task. Its `huey` attribute is the queue."""
    from huey import PostgresHuey, SqliteHuey

    shared = {"immediate": False, "results": False}
    if connection.vendor == "postgresql":
        with alone_on(connections["default"]):
            huey = PostgresHuey(lane.value, connection=_connect, **shared)
    else:  # in a file of its own, so that polling never waits for the main database
        huey = SqliteHuey(
            lane.value, filename=settings.HOME / "queue.sqlite3", fsync=False, **shared
        )
    return huey.task(name="run_job")(_run)


def announce(lane: Lane, job_id: int) -> None:
    task_of(lane)(job_id)


def _run(job_id: int) -> None:
    from flockstep_platform.jobs.isolation import run_in_worker

    try:
        run_in_worker(job_id)
    finally:
        connection.close()  # so that idle threads don't use up the database's connections


def _connect() -> Any:
    return connection.get_new_connection(connection.get_connection_params())
