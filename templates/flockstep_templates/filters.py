"""Filters and tags that every template can use."""

import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

from flockstep_platform.advice import for_pages

register = template.Library()
register.filter(for_pages)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    """0.123 as 12%. It also serves as a CSS width."""
    return "" if share is None else f"{share:.{digits}%}"


@register.filter
def share_of(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@register.filter
def with_code(text: str) -> SafeString:
    """Plain text in which `backticks` mark code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
