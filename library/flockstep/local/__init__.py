"""A project in this process, with no server. Start reading at `project`."""

from flockstep.local.project import Local

__all__ = ["Local"]
