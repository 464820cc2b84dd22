"""Rate limits for people without an account."""

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext as _

from flockstep.errors import InputError

MINUTES = 10


def limit_by_address(request: HttpRequest, action: str, *, most: int) -> None:
    """Count an `action` from this IP address, and refuse more than `most` in ten minutes.

    Each web server keeps its own counts, in memory.
    """
    key = f"limit:{action}:{request.META['REMOTE_ADDR']}"
    cache.add(key, 0, timeout=60 * MINUTES)
    if cache.incr(key) > most:
        message = _("Too many requests came from your network. Wait %(minutes)s minutes.")
        raise InputError(message % {"minutes": MINUTES})
