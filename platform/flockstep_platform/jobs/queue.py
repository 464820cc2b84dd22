"""The Huey queues, which carry job ids to the workers."""

from enum import StrEnum
from functools import cache
from typing import Any

from django.conf import settings
from django.db import close_old_connections, connection


class Lane(StrEnum):
    """Each lane has its own threads, so long work never delays a verdict."""

    QUICK = "quick"
    SLOW = "slow"
    SPARE = "spare"  # refinements that nobody is waiting for


@cache
def task_of(lane: Lane) -> Any:
    """The lane's only Huey task. Its `huey` attribute is the queue."""
    from huey import PostgresHuey, SqliteHuey

    shared = {"immediate": False, "results": False}
    if connection.vendor == "postgresql":
        huey = PostgresHuey(lane.value, connection=_connect, **shared)
    else:  # in a file of its own, so that polling never waits for the main database
        huey = SqliteHuey(
            lane.value, filename=settings.HOME / "queue.sqlite3", fsync=False, **shared
        )
    return huey.task(name="run_job")(_run)


def announce(lane: Lane, job_id: int) -> None:
    task_of(lane)(job_id)


def _run(job_id: int) -> None:
    from flockstep_platform.jobs.runner import run_job

    close_old_connections()
    run_job(job_id)


def _connect() -> Any:
    return connection.get_new_connection(connection.get_connection_params())
