"""Pieces that several figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.urls import reverse

from flockstep_explain.workbench.bench import Bench
from flockstep_platform.tables.wording import shorten

Figure = dict[str, Any]

BLUE, ORANGE, GREY, INK = (
    "var(--from-code)",
    "var(--from-crowd)",
    "var(--from-column)",
    "var(--text)",
)
NAME_WIDTH = 22


def amount_axis(bench: Bench, title: str, *, change: bool = False) -> Figure:
    """For predictions or, with `change`, for differences between them."""
    title, target = shorten(title[:1].upper() + title[1:], 48), bench.vocabulary.target
    if bench.classes:
        return {"title": {"text": title}, "tickformat": "+~%" if change else "~%"}
    if change and target.unit:  # Plotly would write a minus sign after a currency's
        return {"title": {"text": f"{title} ({target.unit})"}}
    return {"title": {"text": title}, "tickprefix": target.prefix, "ticksuffix": target.suffix}


def named_ticks(names: Sequence[str], width: int = NAME_WIDTH) -> Figure:
    """Names may repeat or look like numbers, so they only label positions."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [shorten(name, width) for name in names],
        "range": [-0.5, len(names) - 0.5],
        "ticklabeloverflow": "allow",
        "zeroline": False,
        "showgrid": False,
    }


def names_downwards(names: Sequence[str]) -> Figure:
    downwards = {"range": [len(names) - 0.5, -0.5], "fixedrange": True}
    return named_ticks(names) | downwards | {"tickfont": {"color": INK}}


def row_links(bench: Bench, numbers: Sequence[int]) -> list[str]:
    start = reverse("examples", args=[bench.project.slug])
    return [f"{start}{number}/" for number in numbers]


def dots(x: Sequence[float], y: Sequence[float], notes: Sequence[str], **more: Any) -> Figure:
    trace = {"type": "scatter", "mode": "markers", "x": brief(x), "y": brief(y)}
    return trace | {"hovertext": list(notes), "hoverinfo": "text"} | more


def line(x: Sequence[float | None], y: Sequence[float | None], **more: Any) -> Figure:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": list(x),
        "y": list(y),
        "hoverinfo": "skip",
    } | more


def guide(x: Sequence[float], y: Sequence[float], name: str) -> Figure:
    return line(x, y, name=name, line={"color": GREY, "width": 1, "dash": "dot"})


def brief(numbers: Sequence[float]) -> list[float]:
    """With no more digits than a zoomed plot could show."""
    span = float(np.ptp(numbers)) if len(numbers) else 0.0
    return np.round(numbers, 5 - int(np.log10(span))).tolist() if span else list(numbers)
