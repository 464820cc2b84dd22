"""The contributor's kit: write a `Feature`, and send it to a project with `Client`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flockstep.client import Client
    from flockstep.errors import FlockstepError
    from flockstep.events import Events, Lookup
    from flockstep.feature import Feature
    from flockstep.release.estimators import load_release

__all__ = ["Client", "Events", "Feature", "FlockstepError", "Lookup", "load_release"]

# Names load on first use, so that `import flockstep` costs nothing.
_HOMES = {
    "Client": "client",
    "Events": "events",
    "Feature": "feature",
    "FlockstepError": "errors",
    "Lookup": "events",
    "load_release": "release.estimators",
}


def __getattr__(name: str) -> Any:
    if name == "eng":
        return import_module("flockstep.eng")
    if name not in _HOMES:
        raise AttributeError(f"module 'flockstep' has no attribute {name!r}")
    return getattr(import_module(f"flockstep.{_HOMES[name]}"), name)
