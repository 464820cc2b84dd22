"""Save a short command the second that LightGBM spends importing scikit-learn."""

import importlib
import sys

from flockstep.compute.openmp import needing_openmp


def import_lightgbm_alone() -> None:
    """Import LightGBM as if scikit-learn, which is optional to it, were not installed.

    Its scikit-learn wrappers, which Flockstep never uses, are then unusable in this process.
    Call this only at the start of a command, before any other thread might import scikit-learn.
    """
    if "sklearn" in sys.modules:
        return
    sys.modules["sklearn"] = None  # type: ignore[assignment]  # makes its import fail
    try:
        with needing_openmp():
            importlib.import_module("lightgbm")
    finally:
        del sys.modules["sklearn"]
