"""The one error that users are meant to read."""


class InputError(Exception):
    """Bad input. Pages, the API, commands and jobs show the message as it is.

    Write a whole sentence that names the bad value and, where there is one, the fix.
    """
