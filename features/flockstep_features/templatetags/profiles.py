"""Drawing a column's stored profile."""

import math
from dataclasses import dataclass
from typing import Any

from django import template

from flockstep.tables.schema import Task

register = template.Library()


@dataclass(frozen=True)
class DrawnBar:
    label: str
    count: int
    height: float  # the count, as a share of the largest
    target: str
    level: float  # the target, on a scale from 0 to 1 that includes zero


@register.filter
def drawn_bars(profile: dict[str, Any], task: str) -> list[DrawnBar]:
    bars = profile["bars"]
    most = max((bar["count"] for bar in bars), default=1)
    targets = [bar["target"] for bar in bars]
    low, high = (min([0, *targets]), max([0, *targets])) if task == Task.NUMERIC else (0, 1)
    span = (high - low) or 1
    style = f",.{max(0, 2 - math.floor(math.log10(span)))}f" if task == Task.NUMERIC else ".0%"
    return [
        DrawnBar(
            label=bar["label"],
            count=bar["count"],
            height=bar["count"] / most,
            target=format(bar["target"], style),
            level=(bar["target"] - low) / span,
        )
        for bar in bars
    ]


@register.filter
def rare_percent(share: float) -> str:
    """Format a share that is above zero, without ever rounding it to 0%."""
    return "under 0.1%" if share < 0.001 else f"{share:.1%}"
