"""The answer to a request that failed through no fault of its own."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string


def server_error(request: HttpRequest) -> HttpResponse:
    """While the database is away it is a 503, which tells a client to send the same again."""
    away = isinstance(sys.exception(), InterfaceError | OperationalError)
    status, headers = (503, {"Retry-After": "2"}) if away else (500, {})
    if request.path.startswith("/api/"):
        detail = "The database is busy or away. Try again." if away else "Something went wrong."
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    return HttpResponse(render_to_string("500.html"), status=status, headers=headers)
