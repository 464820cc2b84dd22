"""Check that a feature gives the same values on another day, machine or process.

A release will run there, so the checks simulate each of these.
"""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pandas as pd

from flockstep.checks import elsewhere
from flockstep.checks.behaviour import Fitted, check_same_twice, noting
from flockstep.checks.runners import IN_CALLERS_PROCESS

_one_at_a_time = threading.Lock()  # the clock and the time zone are the whole process's


@dataclass(frozen=True)
class Circumstance:
    what: str
    where: str
    advice: str
    suspects: str  # a pattern of the calls that usually cause it, to point at a line
    enter: Callable[[], AbstractContextManager[object]]
    reaches_other_threads: bool = False


_clock = partial(
    Circumstance,
    "today's date or the time",
    "on another day",
    "A release would predict differently as time passes. Count from a column of dates, or from "
    'a fixed day such as pd.Timestamp("2025-01-01"). Read a bare time of day with a `format`.',
    r"now\b|\btoday\b|time(_ns)?\(\)|to_datetime|parse\(",
)
_zone = partial(
    Circumstance,
    "the machine's time zone",
    "in another zone",
    "A release would predict differently on another machine. Name the zone, as in "
    '`fromtimestamp(seconds, UTC)`, or use `pd.to_datetime(seconds, unit="s")` and `.dt`.',
    r"timestamp\b|astimezone|localtime|mktime|ctime|tzlocal|gettz|timezone|tzname|altzone",
    reaches_other_threads=True,
)
HASHES = Circumstance(
    "`hash()`",
    "in another process",
    "Python hashes text differently each time that it starts. Use `zlib.crc32(text.encode())`, "
    "or return the text itself: a category needs no encoding.",
    r"\bhash\b|__hash__\(\)",
    partial(elsewhere.switched_on, elsewhere.OTHER_HASHES),
)
SET_ORDER = Circumstance(
    "the order of a set",
    "in another process",
    "Python orders a set of text differently each time that it starts. Put it in `sorted()`.",
    r"set\b|\{[^:]*\}",
    partial(elsewhere.switched_on, elsewhere.OTHER_SET_ORDER),
)
# One date and zone is far ahead and the other far behind, to cross any threshold in the feature.
FOR_A_NEW_FIT = (
    _clock(partial(elsewhere.at_time, datetime(2093, 12, 20, 16, 43, 51, tzinfo=UTC))),
    _zone(partial(elsewhere.in_zone, 13.75)),
    HASHES,
)
# A release stores what `fit` learned, so a set's order is harmless there. Only `transform` is
# tested.
FOR_THE_SAME_FIT = (
    _clock(partial(elsewhere.at_time, datetime(1987, 6, 9, 4, 17, 23, tzinfo=UTC))),
    _zone(partial(elsewhere.in_zone, -11.5)),
    HASHES,
    SET_ORDER,
)


def check_same_everywhere(first: Fitted, fit_again: Callable[[], pd.DataFrame]) -> None:
    """`first` was loaded by `load_imitated`. `fit_again` does the same, with other random seeds."""
    with _one_at_a_time:
        _check(first, fit_again, FOR_A_NEW_FIT)
        _check(first, partial(first.transform, first.inputs), FOR_THE_SAME_FIT)


def _check(
    first: Fitted, compute: Callable[[], pd.DataFrame], circumstances: Sequence[Circumstance]
) -> None:
    """Try all the circumstances at once. If values differ, add them one by one to find why."""
    # The time zone affects the user's other threads, so change it only if the source may use it.
    if IN_CALLERS_PROCESS.get():
        circumstances = [
            one
            for one in circumstances
            if not one.reaches_other_threads or re.search(one.suspects, first.source)
        ]

    def mismatch(changed: Sequence[Circumstance]) -> tuple[str, str, str] | None:
        with ExitStack() as stack:
            for circumstance in changed:
                stack.enter_context(circumstance.enter())
            values = compute()
        return first.mismatch(np.arange(len(values)), values)

    with suppress(Exception):
        if not mismatch(circumstances):
            return
    check_same_twice(first, compute())
    for count, cause in enumerate(circumstances, 1):
        with noting(f"{cause.where}, since it depends on {cause.what}", cause.advice):
            found = mismatch(circumstances[:count])
        if found:
            row, here, there = found
            raise first.fail(
                f"The values depend on {cause.what}: {row} gives {here}, and {there} "
                f"{cause.where}.",
                cause.advice,
                cause.suspects,
            )
