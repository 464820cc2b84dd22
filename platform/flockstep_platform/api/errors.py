from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from flockstep.errors import InputError
from flockstep_platform.advice import for_api


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Bad input is a 400 whose `detail` is its message."""
    return exception_handler(
        ParseError(for_api(str(error))) if isinstance(error, InputError) else error, context
    )
