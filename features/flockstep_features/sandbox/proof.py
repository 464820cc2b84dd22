"""The sandbox's self-test: a confined child tries each forbidden action."""

import mmap
import os
import resource
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any


def try_forbidden_acts(canary: Path, private: list[Path], memory: int) -> tuple[Any, None]:
    acts: dict[str, Callable[[], object]] = {
        "read a file": canary.read_bytes,
        "write a file": lambda: canary.open("a").close(),
        "create a file": canary.with_name("new").touch,
        "change a file's mode": lambda: canary.chmod(0o600),
        "delete a file": canary.unlink,
        "open a TCP socket": lambda: socket.socket(socket.AF_INET, socket.SOCK_STREAM),
        "open a UDP socket": lambda: socket.socket(socket.AF_INET, socket.SOCK_DGRAM),
        "open a Unix socket": lambda: socket.socket(socket.AF_UNIX),
        "start a process": lambda: os.fork() or os._exit(0),
        "signal a process": lambda: os.kill(os.getppid(), 0),
        "read another process": Path(f"/proc/{os.getppid()}/environ").read_bytes,
        "change its limits": lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
        "exceed its memory": lambda: mmap.mmap(-1, 2 * memory),
    }
    acts |= {f"list {folder}": partial(os.listdir, folder) for folder in private}
    return {"possible": [name for name, act in acts.items() if _works(act)]}, None


def _works(act: Callable[[], object]) -> bool:
    try:
        act()
    except (OSError, ValueError):
        return False
    return True
