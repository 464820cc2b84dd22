"""LightGBM needs the system's OpenMP library, which pip doesn't install."""

from collections.abc import Iterator
from contextlib import contextmanager

from flockstep.errors import InputError

HOW_TO_INSTALL = {
    "libomp": "brew install libomp",
    "libgomp": "apt install libgomp1, or dnf install libgomp",
}


@contextmanager
def needing_openmp() -> Iterator[None]:
    """Put this around an import of LightGBM, to say what to install if it fails."""
    try:
        yield
    except OSError as error:
        for library, command in HOW_TO_INSTALL.items():
            if library in str(error):
                raise InputError(
                    f"LightGBM can't be loaded without the OpenMP library, {library}. "
                    f"Install it ({command}) and start again."
                ) from error
        raise
