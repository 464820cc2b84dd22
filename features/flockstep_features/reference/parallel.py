"""Use every core by threads: LightGBM, numpy and the numba kernels all release the GIL."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[work(item) for item in items]`, on a thread per core."""
    with ThreadPoolExecutor(core_count(), initializer=_give_way) as pool:
        return list(pool.map(work, items))


def _give_way() -> None:
    """In a process of lowered priority, as a worker is, these threads take only idle cores.

    The job's own thread keeps its priority, since votes wait while it holds the project's lock.
    """
    if sys.platform == "linux" and os.nice(0) > 0:
        with suppress(OSError):  # some container runtimes refuse it
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
