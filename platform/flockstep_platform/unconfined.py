"""Whether the owner of the machine has chosen to run features' code unconfined."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

# In the environment, so that the choice reaches the worker that `serve` starts.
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
