"""The sandbox's errors."""

from flockstep.errors import InputError


class ConfinementUnavailable(InputError):
    """This machine can't confine code, so none is run."""

    def __init__(self, reason: str) -> None:
        self.refusal = f"This machine can't run feature code safely, so it runs none: {reason}"
        super().__init__(
            f"{self.refusal} If you trust everyone who can submit code, start the command or the "
            "server with --unconfined."
        )


class ServerLost(Exception):
    """The fork server died during a run. The feature's code is not at fault."""
