"""Errors that the kit raises with a message meant for the contributor."""


class FlockstepError(Exception):
    """Something to put right, said in a whole sentence."""


class FeatureError(FlockstepError):
    """A feature breaks the contract. `advice` says what to do about it."""

    def __init__(self, message: str, advice: str = "", line: int | None = None) -> None:
        super().__init__(f"{message} {advice}".strip())
        self.message = message
        self.advice = advice
        self.line = line


class ReleaseError(FlockstepError):
    """A release can't be opened, or can't take these rows."""


class ModelUnavailable(FlockstepError):
    """An embedding model is not on this machine, and can't be downloaded."""
