"""The response to a request that failed because of the server."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from flockstep_platform.errors import StorageError


def server_error(request: HttpRequest) -> HttpResponse:
    """Respond 503 if the database or the storage is down, so that clients retry; otherwise 500."""
    outage = _outage(sys.exception())
    status, headers = (503, {"Retry-After": "2"}) if outage else (500, {})
    if request.path.startswith("/api/"):
        body = {"detail": outage or "Something went wrong. The server's log has the details."}
        return JsonResponse(body, status=status, headers=headers)
    page = render_to_string("500.html", {"outage": outage})
    return HttpResponse(page, status=status, headers=headers)


def _outage(error: BaseException | None) -> str:
    if isinstance(error, InterfaceError | OperationalError):
        return "The database is busy or unreachable. Try again in a moment."
    return str(error) if isinstance(error, StorageError) else ""
