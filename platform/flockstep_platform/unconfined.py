"""Whether `--unconfined` was given, to run features' code outside the sandbox."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

# The choice is an environment variable, so that the worker that `serve` starts inherits it.
VARIABLE = "FLOCKSTEP_UNCONFINED"


def is_unconfined() -> bool:
    return os.environ.get(VARIABLE) == "1"


@contextmanager
def unconfined_if(chosen: bool) -> Iterator[None]:
    if not chosen or is_unconfined():
        yield
        return
    os.environ[VARIABLE] = "1"
    try:
        yield
    finally:
        del os.environ[VARIABLE]
