"""Pieces of Plotly figures, for charts.js. Colours are the stylesheet's tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from flockstep.tables.wording import shorten

Figure = dict[str, Any]

BLUE, ORANGE, GREY = "var(--from-code)", "var(--from-crowd)", "var(--from-column)"
INK, EDGE, SHADE = "var(--text)", "var(--edge)", "var(--sunken)"
DIVERGING = [[0, BLUE], [0.5, SHADE], [1, ORANGE]]
NAME_WIDTH = 22


def titled(text: str) -> Figure:
    return {"title": {"text": text}}


def hovering(notes: Sequence[Any]) -> Figure:
    return {"hovertext": list(notes), "hoverinfo": "text"}


def named_ticks(names: Sequence[str], width: int = NAME_WIDTH) -> Figure:
    """An axis of positions 0, 1, 2..., labelled with names that may repeat or look numeric."""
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


def bars_across(lengths: Sequence[float], **more: Any) -> Figure:
    """Horizontal bars, for an axis made by `names_downwards`."""
    places = list(range(len(lengths)))
    return {"type": "bar", "orientation": "h", "x": list(lengths), "y": places} | more


def dots(x: Sequence[float], y: Sequence[float], notes: Sequence[str], **more: Any) -> Figure:
    trace = {"type": "scatter", "mode": "markers", "x": _brief(x), "y": _brief(y)}
    return trace | hovering(notes) | more


def line(x: Sequence[float | None], y: Sequence[float | None], **more: Any) -> Figure:
    trace = {"type": "scatter", "mode": "lines", "x": list(x), "y": list(y)}
    return trace | {"hoverinfo": "skip"} | more


def guide(x: Sequence[float], y: Sequence[float], name: str) -> Figure:
    return line(x, y, name=name, line={"color": GREY, "width": 1, "dash": "dot"})


def _brief(numbers: Sequence[float]) -> list[float]:
    """Round to the digits that a zoomed plot can show, to keep the page small."""
    span = float(np.ptp(numbers)) if len(numbers) else 0.0
    return np.round(numbers, 5 - int(np.log10(span))).tolist() if span else list(numbers)
