"""Run a command on one thread, and count the processor time of all that it starts (Linux)."""

import contextlib
import ctypes
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


class Failed(Exception):
    """A contender's command ended in an error."""


def run(command: Sequence[str | Path], folder: Path, *, output: str = "output.txt") -> float:
    """Run it in `folder`, which also holds its Flockstep home, and return processor seconds."""
    environment = {
        **os.environ,
        **ONE_THREAD,
        "FLOCKSTEP_HOME": str(folder / "home"),
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    # A child's time is counted only when it is waited for. So that a command can't leave
    # work uncounted, this process adopts whatever outlives it, and waits for that too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = _childrens_seconds()
    with (folder / output).open("w") as out:
        done = subprocess.run(
            command, cwd=folder, env=environment, stdout=out, stderr=subprocess.PIPE, text=True
        )
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    if done.returncode:
        said = done.stderr.strip()[-2000:]
        raise Failed(f"`{' '.join(map(str, command))}` ended with {done.returncode}:\n{said}")
    return _childrens_seconds() - start


def _childrens_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
