"""Write a `Feature`, and have it judged: here by `Local`, or on a server through `Client`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flockstep.client import Client
    from flockstep.errors import FlockstepError
    from flockstep.events import Events, Lookup
    from flockstep.feature import Feature
    from flockstep.local import Local
    from flockstep.release.estimators import load_release

__all__ = ["Client", "Events", "Feature", "FlockstepError", "Local", "Lookup", "load_release"]

# Names are imported on first use, so that `import flockstep` is fast.
_HOMES = {
    "Client": "client",
    "Events": "events",
    "Feature": "feature",
    "FlockstepError": "errors",
    "Local": "local",
    "Lookup": "events",
    "load_release": "release.estimators",
}


def __getattr__(name: str) -> Any:
    if name == "eng":
        return import_module("flockstep.eng")
    if name not in _HOMES:
        raise AttributeError(f"module 'flockstep' has no attribute {name!r}")
    return getattr(import_module(f"flockstep.{_HOMES[name]}"), name)
