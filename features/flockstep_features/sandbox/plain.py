"""Run a feature unconfined, in a plain child process with a time limit, on any system."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from flockstep.checks.limits import SHOWN_PRINTED_BYTES, Limits
from flockstep.checks.runners import Reply, garbled
from flockstep.eng import light_modules
from flockstep.errors import FeatureError, InputError
from flockstep_features.sandbox import interpreter, replies, wire

T = TypeVar("T")

MAIN = "flockstep_features.sandbox.plain_main"
# What Python and its libraries need to start. The server's secrets are not handed on.
INHERITED = (
    *("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("SYSTEMROOT", "USERPROFILE", "TEMP", "TMP"),
)
# How `faulthandler` starts the traceback that it adds to what was printed.
TRACE = re.compile(rb"Timeout \(\d+:[\d:.]+\)!|Fatal Python error: |Windows fatal exception: ")
TRACE_BYTES = 2**16
SECONDS_BETWEEN_LOOKS = 0.05


def with_plain_child(source: str, limits: Limits, work: Callable[["PlainChild"], T]) -> T:
    """Call `work` with a new child process for this feature file, then kill the child."""
    with closing(PlainChild(limits)) as child:
        child.get_ready(uses_libraries=light_modules(source) is None)
        return work(child)


class PlainChild:
    """Runs calls, one at a time, until it is closed. Its memory has no limit."""

    def __init__(self, limits: Limits) -> None:
        self.printed = ""
        self._limits = limits
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._talker: threading.Thread | None = None
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self._process = subprocess.Popen(
            [sys.executable, "-sPum", MAIN],
            env=inherited | interpreter.environment(),
            cwd=Path.cwd().anchor,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
        )

    def get_ready(self, *, uses_libraries: bool) -> None:
        """Wait for its imports, which don't count towards the time limit."""
        try:
            self._exchange((self._limits.seconds, uses_libraries), interpreter.START_SECONDS)
        except (OSError, EOFError, FeatureError):
            self._end()
            why = interpreter.why_it_stopped(self._process.returncode, self._log)
            raise InputError(f"The process that runs features did not start. {why}") from None

    def call(self, function: Callable[..., Any], *arguments: Any, rows: int = 0) -> Reply:
        """Run `function` in the child.

        It returns a JSON dict, and a frame of `rows` rows or None.
        """
        self._log.seek(0)  # the child writes at this same position
        self._log.truncate()
        seconds = self._limits.seconds + replies.GRACE_SECONDS
        try:
            header, body = self._exchange((function, arguments), seconds)
        except (OSError, EOFError):
            raise self._cause_of_death() from None
        except FeatureError:
            self._kill()
            self._keep_printed(self._log_size())
            raise
        self._keep_printed(self._log_size())
        replies.check_printed(self._log_size())
        return replies.decode(header, body, rows)

    def close(self) -> None:
        self._kill()
        if self._talker:
            self._talker.join(replies.GRACE_SECONDS)
        for stream in (self._process.stdin, self._process.stdout, self._log):
            assert stream is not None
            stream.close()

    def _exchange(self, request: object, seconds: float) -> tuple[bytearray, bytearray]:
        """Send a request and read the reply, in a thread: Windows has no timeouts on pipes."""
        reply: Future[tuple[bytearray, bytearray]] = Future()

        def talk() -> None:
            try:
                self._write(wire.pack_request(request))
                header, body = replies.sizes_in(self._read(wire.REPLY_SIZES.size), self._limits)
                reply.set_result((self._read(header), self._read(body)))
            except Exception as error:
                reply.set_exception(error)

        self._talker = threading.Thread(target=talk, daemon=True)
        self._talker.start()
        deadline = time.monotonic() + seconds
        while not wait([reply], SECONDS_BETWEEN_LOOKS).done:
            replies.check_printed(self._log_size())
            if time.monotonic() > deadline:
                raise replies.too_slow(self._limits)
        return reply.result()

    def _write(self, data: bytes) -> None:
        assert self._process.stdin is not None
        unsent = memoryview(data)
        while unsent:
            unsent = unsent[self._process.stdin.write(unsent) :]

    def _read(self, size: int) -> bytearray:
        assert self._process.stdout is not None
        data = bytearray()
        while len(data) < size:
            if not (chunk := self._process.stdout.read(min(size - len(data), 2**20))):
                raise EOFError
            data += chunk
        return data

    def _cause_of_death(self) -> FeatureError:
        had_ended = self._end()
        size = self._log_size()
        self._log.seek(max(size - TRACE_BYTES, 0))
        tail = self._log.read()
        trace = tail[found.start() :] if (found := TRACE.search(tail)) else b""
        self._keep_printed(size - len(trace))
        if trace.startswith(b"Timeout"):
            return replies.too_slow(self._limits, replies.line_in(trace))
        if not had_ended:  # it was still running, but had closed its pipes
            return garbled()
        return replies.ended(self._process.returncode, replies.line_in(trace))

    def _end(self) -> bool:
        """Wait briefly for the child to exit, then kill it. Returns whether it exited by itself."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(replies.GRACE_SECONDS)
            return True
        self._kill()
        return False

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _log_size(self) -> int:
        return os.fstat(self._log.fileno()).st_size

    def _keep_printed(self, size: int) -> None:
        self._log.seek(0)
        self.printed = replies.printed_text(self._log.read(min(size, SHOWN_PRINTED_BYTES)), size)
