"""How a confined run goes wrong."""

from flockstep.errors import FeatureError
from flockstep_platform.errors import InputError


class ConfinementUnavailable(InputError):
    """This machine can't confine code, so none is run."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"This server can't run feature code safely, so it runs none: {reason}")


class ServerLost(Exception):
    """The fork server died under a run, through no fault of the code being run."""


def garbled() -> FeatureError:
    return FeatureError(
        "The feature interfered with the way its values are sent back.",
        "Return values from the transformer, and leave file descriptors alone.",
    )


def out_of_memory() -> FeatureError:
    return FeatureError(
        "The feature needs more memory than its limit.",
        "Look for a step that makes a huge array, such as one-hot encoding of an id or a merge "
        "that multiplies rows.",
    )
