"""Server errors whose messages are shown to users."""

from django.utils.translation import gettext as _

from flockstep.errors import InputError


class TableChanged(InputError):
    """The data got a new version between two reads. Reading it again will succeed."""

    def __init__(self) -> None:
        super().__init__(_("The project's data has just got a new version. Try again."))


class StorageError(OSError):
    """File storage (a folder or S3) failed. Nothing is lost, and a later retry may work."""

    def __init__(self, action: str, cause: str) -> None:
        super().__init__(f"Could not {action}: {cause}.")
