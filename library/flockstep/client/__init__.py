"""Work on a server's project from a notebook or a script."""

from flockstep.client.project import Client

__all__ = ["Client"]
