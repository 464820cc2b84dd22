"""A release predicts on later days, on other machines and in other processes. Its features must
give the same values there, so they are run in imitations of those."""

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
    suspects: str  # the calls that are most often to blame, for pointing at a line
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
# One of each on either side, so that a threshold is crossed whichever way it lies.
FOR_A_NEW_FIT = (
    _clock(partial(elsewhere.at_time, datetime(2093, 12, 20, 16, 43, 51, tzinfo=UTC))),
    _zone(partial(elsewhere.in_zone, 13.75)),
    HASHES,
)
# A release keeps what `fit` learned, so an order that was taken from a set there does no harm.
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
    """One run changes them all. Only if it differs are they added one by one, to find the cause."""
    if IN_CALLERS_PROCESS.get():  # its other threads are disturbed only for a file that gives cause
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
