"""Report an action that the sandbox forbids, at the line of the feature that attempts it.

This only improves the error message. It is not a defence: the kernel blocks these actions anyway.
But some failures are silent (`os.system` only returns an error code), and none says why.
"""

import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from flockstep.errors import FeatureError
from flockstep.loading import FILE_NAME

READABLE: list[str] = []  # set by the fork server
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
ADVICE = (
    "A feature runs confined: it gets its input columns, and no files, network, other processes "
    "or environment. Put any small lookup table in the file itself."
)
ACTS = {
    event: act
    for act, events in {
        "use the network": "socket.__new__ socket.getaddrinfo socket.gethostbyname urllib.Request",
        "start another process": "subprocess.Popen os.system os.exec os.fork os.forkpty "
        "os.posix_spawn",
        "start a thread": "_thread.start_new_thread _thread.start_joinable_thread",
        "send a signal": "os.kill os.killpg signal.pthread_kill",
        "change a file": "os.chmod os.chown os.link os.mkdir os.remove os.rename os.rmdir "
        "os.symlink os.truncate os.utime os.setxattr",
    }.items()
    for event in events.split()
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

# The first attempt. It counts even if the feature catches the error and carries on.
attempts: list[FeatureError] = []


def watch() -> None:
    """Start watching, until the process ends: an audit hook can't be removed."""
    if not is_watching():
        sys.addaudithook(_on_event)
        os.environ.__class__ = _WatchedEnvironment


def is_watching() -> bool:
    return isinstance(os.environ, _WatchedEnvironment)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ACTS:
        _refuse(ACTS[event], _is_standard)
    elif event in ("open", "os.listdir", "os.scandir") and not isinstance(arguments[0], int):
        path = os.fsdecode(arguments[0] or ".")
        if path in (os.devnull, FILE_NAME):
            return
        if event == "open" and arguments[2] & WRITING:
            _refuse(f"write the file “{path}”", _is_standard)
        elif not any(Path(os.path.realpath(path)).is_relative_to(root) for root in READABLE):
            _refuse(f"read “{path}”", _is_standard)


class _WatchedEnvironment(os._Environ):  # type: ignore[type-arg]
    def __getitem__(self, key: str) -> Any:
        _refuse(f"read the environment variable {key}", _is_mapping_code)
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[Any]:
        _refuse("read the environment", _is_mapping_code)
        return super().__iter__()


def _refuse(act: str, acts_for_caller: Callable[[str], bool]) -> None:
    """Raise only if the feature's own code is the caller. Libraries handle a refusal themselves."""
    frame: FrameType | None = sys._getframe(2)
    while frame and acts_for_caller(frame.f_code.co_filename):
        frame = frame.f_back
    if frame and frame.f_code.co_filename == FILE_NAME:
        attempts.append(FeatureError(f"The feature tries to {act}.", ADVICE, frame.f_lineno))
        raise attempts[0]


def _is_standard(file: str) -> bool:
    if file.startswith("<frozen "):
        return "importlib" not in file
    return file.startswith(STANDARD_LIBRARY) and "-packages" not in file


def _is_mapping_code(file: str) -> bool:
    return file.endswith(("<frozen os>", "/os.py", "_collections_abc>", "_collections_abc.py"))
