"""Run features in the caller's own process: for a user's own code, on any operating system.

There is no sandbox and no time limit, but Ctrl-C works. Global state that a run changes, such as
random seeds, is restored.
"""

import copy
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from flockstep.checks.elsewhere import switched_on
from flockstep.checks.limits import Limits
from flockstep.checks.printing import captured
from flockstep.checks.runners import IN_CALLERS_PROCESS, Child, InCallersThread, Reply
from flockstep.loading import MODULE_NAME
from flockstep.plain import plain_columns

T = TypeVar("T")

_one_at_a_time = threading.RLock()  # random seeds and stdout are global


class InProcess(InCallersThread):
    """A `Runner`. Each call loads the file afresh, and works on a copy of its rows."""

    def __call__(self, source: str, limits: Limits, work: Callable[[Child], T]) -> T:
        return work(_Here())


class _Here:
    printed = ""

    def call(self, function: Callable[..., Any], *arguments: Any, rows: int = 0) -> Reply:
        with _one_at_a_time, _as_a_child(), captured() as printed:
            facts, frame = function(*copy.deepcopy(arguments))
        self.printed = printed.getvalue()
        return Reply(facts, None if frame is None else plain_columns(frame))


@contextmanager
def _as_a_child() -> Iterator[None]:
    """Isolate a run as a child process would. The caller's warning filters must not matter."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    try:
        with (
            switched_on(IN_CALLERS_PROCESS),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        sys.modules.pop(MODULE_NAME, None)
