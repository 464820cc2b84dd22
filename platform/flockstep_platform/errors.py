"""The server's own errors that users are meant to read."""

from django.utils.translation import gettext as _

from flockstep.errors import InputError


class TableChanged(InputError):
    """The data got a new version between two reads of it. Reading afresh succeeds."""

    def __init__(self) -> None:
        super().__init__(_("The project's data has just got a new version. Try again."))


class StorageError(OSError):
    """The folder or the bucket failed. Nothing is lost, and trying again later may work."""

    def __init__(self, action: str, cause: str) -> None:
        super().__init__(f"Could not {action}: {cause}.")
