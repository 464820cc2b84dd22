"""A project in this process, with no server. Start reading at `project`."""

from importlib.util import find_spec

if not (find_spec("numba") and find_spec("time_machine")):  # or a feature would get the blame
    raise ModuleNotFoundError("Local needs more packages: install the kit with its `local` extra.")

from flockstep.local.project import Local

__all__ = ["Local"]
