"""The parent's side of one confined child process. Nothing that the child sends is trusted."""

import os
import selectors
import signal
import socket
import time
from collections.abc import Callable
from typing import Any

from flockstep.checks.limits import SHOWN_PRINTED_BYTES, Limits
from flockstep.checks.runners import Reply, garbled
from flockstep_features.sandbox import replies, wire
from flockstep_features.sandbox.errors import ServerLost
from flockstep_features.sandbox.replies import GRACE_SECONDS

PIPE_BYTES = 2**16


class Child:
    """Runs calls one at a time until it is closed. A crash or a timeout raises `FeatureError`."""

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
        """Set the child's limits. Call this once, before the first call."""
        self._limits = limits
        self._unsent = wire.pack_request(limits)

    @property
    def printed(self) -> str:
        """What the last call printed."""
        return replies.printed_text(self._printed, self._printed_size)

    def call(self, function: Callable[..., Any], *arguments: Any, rows: int = 0) -> Reply:
        """Run `function` in the child.

        It returns a JSON dict, and a frame of `rows` rows or None.
        """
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
                raise replies.too_slow(self._limits) from None
            except (ConnectionError, EOFError):
                raise self._cause_of_death() from None
            finally:
                self._read_printed()
        return replies.decode(header, body, rows)

    def _read_reply(self) -> tuple[bytearray, bytearray]:
        header_size, body_size = replies.sizes_in(self._read(wire.REPLY_SIZES.size), self._limits)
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
            replies.check_printed(self._printed_size)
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
        except TimeoutError:  # the child is still running, but has closed its channel
            return garbled()
        except ConnectionError:
            return ServerLost()
        if not status:
            return ServerLost()
        line, code = replies.line_in(self._trace.read(PIPE_BYTES) or b""), int(status)
        if code == -signal.SIGALRM:
            return replies.too_slow(self._limits, line)
        return replies.ended(code, line)


def _pipe() -> tuple[Any, Any]:
    """A pipe whose reading end doesn't block: `read` returns None if there is no data yet."""
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    return os.fdopen(reading, "rb", buffering=0), os.fdopen(writing, "wb", buffering=0)
