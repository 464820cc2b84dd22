"""Refuse large requests from anyone who is not signed in.

This is done inside waitress, because waitress buffers a whole body before Django sees it.
"""

from collections.abc import Mapping

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from flockstep_platform.accounts.tokens import user_of_token

MOST_FROM_A_STRANGER = 4 * 1024**2


class _NotSignedIn(Error):  # type: ignore[misc]
    code, reason = 401, "Unauthorized"


class _Request(HTTPRequestParser):  # type: ignore[misc]
    admitted = False

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        size = max(self.content_length, self.body_bytes_received)
        if size > MOST_FROM_A_STRANGER and not self.admitted:
            self.admitted = _is_from_member(self.headers)
            if not self.admitted:
                self.error = _NotSignedIn("Sign in, or send a valid token, to upload this much.")
                self.completed, self.expect_continue = True, False
        return consumed


class AdmittingChannel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Request


def _is_from_member(headers: Mapping[str, str]) -> bool:
    keyword, _, token = headers.get("AUTHORIZATION", "").partition(" ")
    session = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    try:
        if keyword.lower() == "bearer":
            return user_of_token(token.strip()) is not None
        return SESSION_KEY in SessionStore(session)
    finally:
        connection.close()  # Django doesn't manage this thread's connection, so it could go stale
