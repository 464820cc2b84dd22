"""Filters and tags that every template can use."""

import re
from collections.abc import Mapping
from typing import Any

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
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """For keys that users choose: in a template, `.items` would find a key named "items"."""
    return list(mapping.items())


@register.filter
def with_code(text: str) -> SafeString:
    """Plain text in which `backticks` mark code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
