"""Errors whose messages are meant for users."""


class FlockstepError(Exception):
    """The base of all errors whose message is meant for the user.

    Examples
    --------
    >>> try:
    ...     Local(houses, target="prise")
    ... except FlockstepError as error:
    ...     print(error)
    There is no column “prise”. Did you mean “price”?
    """


class InputError(FlockstepError):
    """Bad input. Pages, the API, commands and jobs show the message as it is.

    Write a whole sentence that names the bad value and, where there is one, the fix.
    """


class FeatureError(FlockstepError):
    """A feature fails, or breaks one of the rules for features. `advice` says how to fix it."""

    def __init__(self, message: str, advice: str = "", line: int | None = None) -> None:
        super().__init__(f"{message} {advice}".strip())
        self.message = message
        self.advice = advice
        self.line = line


class ReleaseError(FlockstepError):
    """A release can't be opened, or can't take these rows."""


class ModelUnavailable(FlockstepError):
    """An embedding model is not on this machine, and can't be downloaded."""
