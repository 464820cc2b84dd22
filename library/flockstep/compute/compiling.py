"""Compile numba kernels that release the GIL, and cache them on disk."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event
from numba.cpython.unsafe import numbers

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Fused multiply-adds only: the other fast-math flags would lose track of NaN.
OPTIONS = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}

# The index of an integer's lowest set bit. It can be called only inside a kernel.
trailing_zeros = cast(Callable[[Any], int], numbers.trailing_zeros)


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first call.

    numba caches in NUMBA_CACHE_DIR, beside the source or in the user's cache folder, whichever
    it can first write to. With none of them it refuses, and gets a private temporary folder.
    """
    compile_cached = numba.njit(cache=True, **OPTIONS)  # type: ignore[call-overload]
    try:
        compiled = compile_cached(function)
    except RuntimeError:
        numba.config.CACHE_DIR = tempfile.mkdtemp(prefix="flockstep-kernels-")  # type: ignore[attr-defined]
        compiled = compile_cached(function)
    return cast(Callable[Arguments, Result], compiled)


@contextmanager
def telling_of_compiling(tell: Callable[[str], None]) -> Iterator[None]:
    """Explain the wait, once, if a kernel is not in the cache."""
    untold = ["Compiling the measures for this machine. It takes a few seconds, this time only."]

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            if untold:  # numba compiles under a lock
                tell(untold.pop())

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
