"""Use every core by threads: LightGBM, numpy and the numba kernels all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from flockstep.compute.priority import lower_thread

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[work(item) for item in items]`, on a thread per core."""
    with ThreadPoolExecutor(core_count(), initializer=lower_thread) as pool:
        return list(pool.map(work, items))


def take_turns(tasks: Iterable[Iterator[None]]) -> None:
    """Run generators round-robin on all cores, so that five folds keep four cores busy."""
    waiting = deque(tasks)

    def work(_: int) -> None:
        while True:
            try:
                task = waiting.popleft()
            except IndexError:  # every remaining task is on another thread
                return
            with suppress(StopIteration):
                next(task)
                waiting.append(task)

    parallel_map(work, range(min(core_count(), len(waiting))))
