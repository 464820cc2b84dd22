"""Capture what a feature prints, without affecting other threads' output."""

import io
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

from flockstep.checks.limits import SHOWN_PRINTED_BYTES


@contextmanager
def captured() -> Iterator[io.StringIO]:
    """The start of what this thread prints."""
    kept = io.StringIO()
    with redirect_stdout(_Fork(kept, sys.stdout)), redirect_stderr(_Fork(kept, sys.stderr)):
        yield kept


class _Fork(io.TextIOBase):
    def __init__(self, kept: io.StringIO, others: TextIO) -> None:
        self.kept, self.others, self.thread = kept, others, threading.get_ident()

    def write(self, text: str) -> int:
        if threading.get_ident() != self.thread:
            return self.others.write(text)
        self.kept.write(text[: SHOWN_PRINTED_BYTES - self.kept.tell()])
        return len(text)
