"""Start the fork server, prove its confinement, and hand out children to any thread."""

import atexit
import contextlib
import re
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from flockstep.checks.limits import Limits
from flockstep.errors import FeatureError
from flockstep_features.sandbox import paths, wire
from flockstep_features.sandbox.child import Child
from flockstep_features.sandbox.errors import ConfinementUnavailable, ServerLost
from flockstep_platform.home import open_home

T = TypeVar("T")

PRELOAD = "flockstep_features.sandbox.rehearsal"
START_SECONDS = 180
# A guess that only saves time: a child can import what the server hasn't.
USES_LIBRARIES = re.compile(r"sklearn|scipy|ballet|\beng\b")
# All that the server and its children find in their environment. A child can't start threads.
SETTINGS = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "JOBLIB_MULTIPROCESSING": "0",
    "MKL_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OMP_THREAD_LIMIT": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}


class ForkServer:
    def __init__(self) -> None:
        if sys.platform != "linux":
            raise ConfinementUnavailable("confinement needs Linux. Run Flockstep in a container.")
        private = [open_home(), Path.cwd()]
        readable = paths.readable_paths(private)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._spare: Child | None = None
        self._has_libraries = False
        with theirs, tempfile.TemporaryFile() as log:
            module = "flockstep_features.sandbox.server"
            self.process = subprocess.Popen(
                [sys.executable, "-sPum", module, str(theirs.fileno()), PRELOAD, *readable],
                env={**SETTINGS, "PYTHONPATH": ":".join(_import_path())},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # no terminal, and no Ctrl-C meant for us
            )
            atexit.register(self.stop)
            theirs.close()
            try:
                self._prove(private)
            except ServerLost:
                self.stop()
                log.seek(0)
                last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise ConfinementUnavailable(f"its fork server stopped. {last_words}") from None
            except ConfinementUnavailable:
                self.stop()
                raise

    def take(self, limits: Limits) -> Child:
        """The child that was forked ahead of time. The next is forked while this one works."""
        child = self._spare or Child(self._control)
        self._spare = Child(self._control)
        child.limit(limits)
        return child

    def load_libraries(self) -> None:
        if self._has_libraries:
            return
        if self._spare:
            self._spare.close()
        try:
            self._control.send(wire.LOAD_LIBRARIES)
            self._control.recv(1)
        except OSError as error:
            raise ServerLost from error
        self._spare, self._has_libraries = Child(self._control), True

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self.process.kill()
        self.process.wait()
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
                    f"{child.printed.strip() or error.message}"
                ) from None
        if possible := reply.facts["possible"]:
            raise ConfinementUnavailable(f"confined code could still {', '.join(possible)}.")


_lock = threading.Lock()
_server: ForkServer | None = None


def warm_up(*sources: str) -> None:
    """Get ready, in the background, for these feature files or else for any.

    If the server can't confine, the first run says so.
    """

    def start() -> None:
        with _lock, contextlib.suppress(ConfinementUnavailable, ServerLost):
            server = _running_server()
            if not sources or any(map(USES_LIBRARIES.search, sources)):
                server.load_libraries()

    threading.Thread(target=start, name="fork server start", daemon=True).start()


def with_child(source: str, limits: Limits, work: Callable[[Child], T]) -> T:
    """Work on a feature file in a fresh child, and kill it. If the server dies, try again."""
    for _ in range(2):
        server = None
        try:
            with _lock:
                server = _running_server()
                if USES_LIBRARIES.search(source):
                    server.load_libraries()
                child = server.take(limits)
            with contextlib.closing(child):
                return work(child)
        except ServerLost:
            with _lock:
                if server:
                    server.stop()
    raise ConfinementUnavailable("its fork server keeps stopping. Is the machine out of memory?")


def _running_server() -> ForkServer:
    global _server
    if _server and _server.process.poll() is not None:
        _server.stop()
        _server = None
    _server = _server or ForkServer()
    return _server


def _import_path() -> list[str]:
    """Our own packages, wherever they lie, then the libraries. Never the working directory."""
    specs = map(find_spec, ("flockstep", "flockstep_features", "flockstep_platform"))
    ours = [str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin]
    return [*ours, *paths.package_folders()]
