"""Show a new link or token once, on a page that is safe to reload.

The secret is carried across the redirect in a signed cookie, so the database only ever holds its
hash.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

COOKIE = "flockstep_once"
SECONDS = 120

View = Callable[..., HttpResponse]


def redirect_with_secret(request: HttpRequest, path: str, secret: str) -> HttpResponse:
    response = redirect(path)
    response.set_signed_cookie(
        COOKIE,
        secret,
        salt=f"{request.user.pk} {unquote(path)}",
        max_age=SECONDS,
        httponly=True,
        secure=settings.HTTPS,
        samesite="Lax",
    )
    return response


def shows_secret(view: View) -> View:
    """Pass the view `secret`: the one that was sent to this user and page, or "" if none was."""

    @wraps(view)
    def with_secret(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        salt = f"{request.user.pk} {request.path}"
        secret = request.get_signed_cookie(COOKIE, "", salt=salt, max_age=SECONDS)
        response = view(request, secret=secret, **kwargs)
        if secret and COOKIE not in response.cookies:
            response.delete_cookie(COOKIE, samesite="Lax")
        return response

    return never_cache(with_secret)
