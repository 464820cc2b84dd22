"""One confined child, seen from outside. Nothing that it sends is trusted."""

import json
import os
import re
import selectors
import signal
import socket
import time
from collections.abc import Callable
from typing import Any

from flockstep.checks.limits import (
    MAX_COLUMNS,
    MAX_PRINTED_BYTES,
    SHOWN_PRINTED_BYTES,
    Limits,
    size_text,
)
from flockstep.checks.runners import Reply, garbled, out_of_memory
from flockstep.errors import FeatureError
from flockstep_features.sandbox import wire
from flockstep_features.sandbox.errors import ServerLost

GRACE_SECONDS = 2  # for the child's own alarm to ring first, and name the line
PIPE_BYTES = 2**16


class Child:
    """Runs calls, one at a time, until it is closed. A forbidden end raises `FeatureError`."""

    def __init__(self, control: socket.socket) -> None:
        ours, theirs = zip(socket.socketpair(), _pipe(), _pipe(), socket.socketpair(), strict=True)
        self._channel, self._printing, self._trace, self._lifeline = self._ends = ours
        self._limits = Limits()
        self._unsent = b""
        self._printed = bytearray()
        self._printed_size = 0
        try:
            socket.send_fds(control, [wire.FORK], [end.fileno() for end in theirs])
        except OSError as error:
            self.close()
            raise ServerLost from error
        finally:
            for end in theirs:
                end.close()

    def close(self) -> None:
        """Kills the child."""
        for end in self._ends:
            end.close()

    def limit(self, limits: Limits) -> None:
        """Once, before the first call."""
        self._limits = limits
        self._unsent = wire.pack_request(limits)

    @property
    def printed(self) -> str:
        """What the last call printed."""
        text = self._printed.decode(errors="replace")
        left_out = self._printed_size - len(self._printed)
        return f"{text}\n… and {left_out:,} more bytes" if left_out else text

    def call(self, function: Callable[..., Any], *arguments: Any, rows: int = 0) -> Reply:
        """`function` returns some facts, and a frame of this many rows or None."""
        request, self._unsent = self._unsent + wire.pack_request((function, arguments)), b""
        self._printed, self._printed_size = bytearray(), 0
        self._deadline = time.monotonic() + self._limits.seconds + GRACE_SECONDS
        with selectors.DefaultSelector() as self._selector:
            self._selector.register(self._channel, selectors.EVENT_READ)
            self._selector.register(self._printing, selectors.EVENT_READ)
            try:
                self._channel.settimeout(self._time_left())
                self._channel.sendall(request)
                header, body = self._read_reply()
            except TimeoutError:
                raise self._too_slow(None) from None
            except (ConnectionError, EOFError):
                raise self._cause_of_death() from None
            finally:
                self._read_printed()
        return _decode(header, body, rows)

    def _read_reply(self) -> tuple[bytearray, bytearray]:
        header_size, body_size = wire.REPLY_SIZES.unpack(self._read(wire.REPLY_SIZES.size))
        if header_size > wire.MAX_JSON_BYTES:
            raise garbled()
        if body_size > self._limits.output:
            raise FeatureError(
                f"The output takes {size_text(body_size)}; the limit is "
                f"{size_text(self._limits.output)}.",
                "Return fewer columns, or shorter text.",
            )
        return self._read(header_size), self._read(body_size)

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        unfilled = memoryview(data)
        while unfilled:
            for key, _ in self._selector.select(self._time_left()):
                if key.fileobj is self._printing:
                    self._read_printed()
                elif count := self._channel.recv_into(unfilled):
                    unfilled = unfilled[count:]
                else:
                    raise EOFError
            if self._printed_size > MAX_PRINTED_BYTES:
                raise FeatureError(
                    f"The feature prints more than {size_text(MAX_PRINTED_BYTES)}.",
                    "Print less: a few rows tell as much.",
                )
        return data

    def _read_printed(self) -> None:
        chunk = self._printing.read(PIPE_BYTES)
        if chunk == b"" and self._printing in self._selector.get_map():
            self._selector.unregister(self._printing)
        if chunk:
            self._printed += chunk[: SHOWN_PRINTED_BYTES - len(self._printed)]
            self._printed_size += len(chunk)

    def _time_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left

    def _cause_of_death(self) -> Exception:
        self._lifeline.settimeout(max(self._deadline - time.monotonic(), GRACE_SECONDS))
        try:
            status = self._lifeline.recv(16)
        except TimeoutError:  # it lives on, with its channel closed
            return garbled()
        except ConnectionError:
            return ServerLost()
        if not status:
            return ServerLost()
        place = re.search(rb'"<feature>", line (\d{1,7})', self._trace.read(PIPE_BYTES) or b"")
        line, code = int(place[1]) if place else None, int(status)
        if code == -signal.SIGALRM:
            return self._too_slow(line)
        if code == wire.OUT_OF_MEMORY:
            return out_of_memory()
        if code >= 0:
            return FeatureError(
                f"The feature ended its own process, with exit code {code}.",
                "Return values rather than exiting.",
            )
        return FeatureError(
            f"The feature crashed the interpreter ({signal.strsignal(-code)}).",
            "Look for native code that is misused, or for a step that takes too much memory.",
            line,
        )

    def _too_slow(self, line: int | None) -> FeatureError:
        return FeatureError(
            f"The feature was still running at the time limit of {self._limits.seconds:g} seconds.",
            "Look for a loop that never ends, or work on whole columns rather than row by row.",
            line,
        )


def _pipe() -> tuple[Any, Any]:
    """Reading from the first end never waits: it gives None while there is nothing."""
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    return os.fdopen(reading, "rb", buffering=0), os.fdopen(writing, "wb", buffering=0)


def _decode(header: bytearray, body: bytearray, rows: int) -> Reply:
    try:
        message = json.loads(header)
        facts, layout = dict(message["facts"]), message["columns"]
        if layout is None:
            return Reply(facts, None)
        if not 0 < len(layout) <= MAX_COLUMNS:
            raise garbled()
        from flockstep_features.sandbox.columns import unpack_frame  # start-up needs no pandas

        return Reply(facts, unpack_frame(layout, body, rows))
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
        raise garbled() from None
