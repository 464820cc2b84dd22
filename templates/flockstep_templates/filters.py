"""Filters and tags that every template can use."""

from django import template

register = template.Library()


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    """0.123 as 12%. It also serves as a CSS width."""
    return "" if share is None else f"{share:.{digits}%}"


@register.filter
def share_of(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
