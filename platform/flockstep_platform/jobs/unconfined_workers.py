"""Tell the web servers that a worker is unconfined, by a timestamp in Huey's key-value store."""

import time
from contextlib import suppress
from functools import lru_cache

from flockstep_platform.jobs.queue import Lane, task_of
from flockstep_platform.unconfined import is_unconfined

KEY = "unconfined worker seen at"
REMEMBERED_SECONDS = 60
SECONDS_BETWEEN_LOOKS = 5


def report_if_unconfined() -> None:
    if is_unconfined():
        task_of(Lane.QUICK).huey.put(KEY, time.time())


def any_unconfined() -> bool:
    """Whether this process runs features unconfined, or some worker did in the last minute."""
    if is_unconfined():
        return True
    now = time.time()
    return now - _last_seen(now // SECONDS_BETWEEN_LOOKS) < REMEMBERED_SECONDS


@lru_cache(maxsize=1)
def _last_seen(period: float) -> float:
    """Read the timestamp. `period` is only a cache key, so that it is read once per period."""
    queue = task_of(Lane.QUICK).huey
    with suppress(Exception):  # after a database restart, the first query fails and Huey reconnects
        return float(queue.get(KEY, peek=True) or 0)
    return float(queue.get(KEY, peek=True) or 0)
