"""The environment of a process that runs features, confined or not, and why such a process died."""

import os
import signal
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from flockstep_features.sandbox import paths

START_SECONDS = 180
# A confined child can't start threads, and every child must give the same values.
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


def environment() -> dict[str, str]:
    """The child's environment.

    It can import installed packages, but not from the working folder.
    """
    specs = map(find_spec, ("flockstep", "flockstep_features", "flockstep_platform"))
    ours = [str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin]
    return SETTINGS | {"PYTHONPATH": os.pathsep.join([*ours, *paths.package_folders()])}


def why_it_stopped(exit_code: int, log: IO[bytes]) -> str:
    """The last line of the process's log, or else its exit code or signal."""
    log.seek(0)
    line = log.read().decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
    if exit_code >= 0:
        return f"{line}." if line else f"Its exit code was {exit_code}."
    hint = " Is the machine out of memory?" if exit_code == -signal.SIGKILL else ""
    return f"It was ended by a signal ({signal.strsignal(-exit_code)}).{hint}"
