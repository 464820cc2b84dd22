"""Stored estimates, as {"value", "error"}, written with their 95% intervals."""

from django import template

from flockstep.stats.estimates import Estimate
from flockstep.stats.rounding import estimate_text, measure_text
from flockstep_explain.releases.wording import NO_HOLDOUT

register = template.Library()

Stored = dict[str, float]


@register.filter
def estimate(stored: Stored) -> str:
    return estimate_text(Estimate(**stored))


@register.filter
def change(stored: Stored) -> str:
    return estimate_text(Estimate(**stored), signed=True) if any(stored.values()) else "none"


@register.filter
def gain(stored: Stored) -> str:
    return " ± ".join(measure_text("gain", Estimate(**stored)))


@register.simple_tag
def no_holdout() -> str:
    return NO_HOLDOUT


@register.inclusion_tag("releases/intervals.html")
def intervals(scores: dict[str, Stored], before: str, after: str) -> dict[str, object]:
    """The baseline and the score on one axis, as shares of its width."""
    pair = {before: scores["baseline"], after: scores["score"]}
    lines = [(label, stored, Estimate(**stored)) for label, stored in pair.items()]
    low, high = min(e.low for *_, e in lines), max(e.high for *_, e in lines)

    def place(value: float) -> float:
        return 0.05 + 0.9 * (value - low) / (high - low) if high > low else 0.5

    return {
        "lines": [
            (label, stored, place(e.low), place(e.high) - place(e.low), place(e.value))
            for label, stored, e in lines
        ]
    }
