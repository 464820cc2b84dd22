"""How an interpreter for features' code is set up, confined or not, and why one stopped."""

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
    """Imports find our own packages and the libraries, and never the working directory."""
    specs = map(find_spec, ("flockstep", "flockstep_features", "flockstep_platform"))
    ours = [str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin]
    return SETTINGS | {"PYTHONPATH": os.pathsep.join([*ours, *paths.package_folders()])}


def last_words(exit_code: int, log: IO[bytes]) -> str:
    """The last line of its traceback, or else how it ended."""
    log.seek(0)
    line = log.read().decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
    if exit_code >= 0:
        return f"{line}." if line else f"Its exit code was {exit_code}."
    hint = " Is the machine out of memory?" if exit_code == -signal.SIGKILL else ""
    return f"It was ended by a signal ({signal.strsignal(-exit_code)}).{hint}"
