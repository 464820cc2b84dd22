"""Start the fork server, test its confinement, and provide children to any thread.

With --unconfined there is no fork server, and the children are ordinary subprocesses.
"""

import atexit
import contextlib
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from flockstep.checks import runners
from flockstep.checks.limits import Limits
from flockstep.eng import light_modules
from flockstep.errors import FeatureError
from flockstep_features.sandbox import interpreter, paths, wire
from flockstep_features.sandbox.child import Child
from flockstep_features.sandbox.errors import ConfinementUnavailable, ServerLost
from flockstep_features.sandbox.interpreter import START_SECONDS
from flockstep_features.sandbox.plain import with_plain_child
from flockstep_platform.home import open_home
from flockstep_platform.unconfined import is_unconfined

T = TypeVar("T")

PRELOAD = "flockstep_features.sandbox.rehearsal"
LIBRARIES = ""  # a special module name that means scikit-learn and all of `flockstep.eng`
DYING_SECONDS = 5  # how long a failing server gets to write its error


class ForkServer:
    def __init__(self) -> None:
        if sys.platform != "linux":
            raise ConfinementUnavailable("confinement needs Linux, which a container can give.")
        private = [open_home(), Path.cwd()]
        readable = paths.readable_paths(private)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._spare: Child | None = None
        self._loaded: set[str] = set()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._stop_reason = ""
        with theirs:
            module = "flockstep_features.sandbox.server"
            self.process = subprocess.Popen(
                [sys.executable, "-sPum", module, str(theirs.fileno()), PRELOAD, *readable],
                env=interpreter.environment(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # no terminal, and no Ctrl-C meant for us
            )
            atexit.register(self.stop)
            theirs.close()
            try:
                self._prove(private)
            except ServerLost:
                raise ConfinementUnavailable(f"its fork server stopped. {self.bury()}") from None
            except ConfinementUnavailable:
                self.stop()
                raise

    def take(self, limits: Limits) -> Child:
        """Return the child that was forked in advance, and fork the next while this one works."""
        child = self._spare or Child(self._control)
        self._spare = Child(self._control)
        child.limit(limits)
        return child

    def load_for(self, source: str) -> None:
        """Have the server import what this feature file probably needs, so that no child has to."""
        modules = light_modules(source)
        for module in [LIBRARIES] if modules is None else modules:
            self.load(module)

    def load(self, module: str) -> None:
        if self._loaded & {module, LIBRARIES}:
            return
        if self._spare:
            self._spare.close()
        try:
            self._control.send(wire.LOAD + module.encode())
            self._control.recv(wire.LONGEST_ORDER)
        except OSError as error:
            raise ServerLost from error
        self._spare = Child(self._control)
        self._loaded.add(module)

    def bury(self) -> str:
        """Clean up after the server has died, and return the reason."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(DYING_SECONDS)
        self.stop()
        return self._stop_reason

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self.process.kill()
        self.process.wait()
        if not self._log.closed:
            with self._log:
                self._stop_reason = interpreter.why_it_stopped(self.process.returncode, self._log)
        self._control.close()
        if self._spare:
            self._spare.close()

    def _prove(self, private: list[Path]) -> None:
        from flockstep_features.sandbox.proof import try_forbidden_acts  # imports only on Unix

        limits = Limits(seconds=START_SECONDS)
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.closing(self.take(limits)) as child,
        ):
            canary = Path(folder, "canary")
            canary.write_text("private")
            try:
                reply = child.call(try_forbidden_acts, canary, private, limits.memory)
            except FeatureError as error:
                raise ConfinementUnavailable(
                    "it needs Linux 5.13 or later with Landlock and seccomp enabled. "
                    f"{(child.printed.strip() or error.message).rstrip('.')}."
                ) from None
        if possible := reply.facts["possible"]:
            raise ConfinementUnavailable(f"confined code could still {', '.join(possible)}.")


_lock = threading.Lock()
_server: ForkServer | None = None


def warm_up(*sources: str) -> None:
    """Start the fork server in the background, with the imports for `sources` (by default, all).

    If code can't be confined here, the first run reports that.
    """
    if is_unconfined():
        return

    def start() -> None:
        with _lock, contextlib.suppress(ConfinementUnavailable, ServerLost):
            server = _running_server()
            if not sources:
                server.load(LIBRARIES)
            for source in sources:
                server.load_for(source)

    threading.Thread(target=start, name="fork server start", daemon=True).start()


def with_child(source: str, limits: Limits, work: Callable[[runners.Child], T]) -> T:
    """Call `work` with a new child for this feature file. Retry once if the fork server dies."""
    if is_unconfined():
        return with_plain_child(source, limits, work)
    why = ""
    for _ in range(2):
        server = None
        try:
            with _lock:
                server = _running_server()
                server.load_for(source)
                child = server.take(limits)
            with contextlib.closing(child):
                return work(child)
        except ServerLost:
            with _lock:
                if server:
                    why = server.bury()
    raise ConfinementUnavailable(f"its fork server keeps stopping. {why}")


def _running_server() -> ForkServer:
    global _server
    if _server and _server.process.poll() is not None:
        _server.stop()
        _server = None
    _server = _server or ForkServer()
    return _server
