"""The interface between the checks and whatever runs a feature's code."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from flockstep.checks.limits import Limits
from flockstep.compute.priority import lower_thread
from flockstep.errors import FeatureError

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
Item = TypeVar("Item")

# Set while a feature runs in the user's own process, and not in a disposable child.
IN_CALLERS_PROCESS = ContextVar("in the caller's process", default=False)


@dataclass(frozen=True)
class Reply:
    facts: dict[str, Any]
    frame: "pd.DataFrame | None"


class Child(Protocol):
    """A place to run one feature, which remembers nothing of any other run."""

    @property
    def printed(self) -> str:
        """What the last call printed."""

    def call(self, function: Callable[..., Any], *arguments: Any, rows: int = 0) -> Reply:
        """`function` returns some facts, and a frame of this many rows or None."""


class Runner(Protocol):
    def __call__(self, source: str, limits: Limits, work: Callable[[Child], T]) -> T:
        """Do `work` on a feature file in a fresh child."""


class InCallersThread:
    """Marks a runner that must stay in the caller's thread, so that Ctrl-C reaches it."""


def map_runs(
    runner: Runner, work: Callable[[Item], T], items: Iterable[Item], threads: int
) -> list[T]:
    """`[work(item) for item in items]`, in parallel if `runner`, which `work` uses, allows it."""
    if isinstance(runner, InCallersThread):
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(threads, initializer=lower_thread)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def garbled() -> FeatureError:
    return FeatureError(
        "The feature interfered with the way its values are sent back.",
        "Return values from the transformer, and leave file descriptors alone.",
    )


def out_of_memory() -> FeatureError:
    return FeatureError(
        "The feature needs more memory than its limit.",
        "Look for a step that makes a huge array, such as one-hot encoding of an id or a merge "
        "that multiplies rows.",
    )
