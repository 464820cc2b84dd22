"""The beeswarm and the interactions."""

import numpy as np
from django.urls import reverse

from flockstep.model.design import Floats
from flockstep.tables.wording import shorten
from flockstep.vocabulary.contributions import contribution_text
from flockstep_explain.charts import (
    BLUE,
    GREY,
    ORANGE,
    Figure,
    bars_across,
    dots,
    names_downwards,
)
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.figures.parts import amount_axis, row_links
from flockstep_explain.workbench.reports.effects import EffectsOverview

SWARM_BINS = 80
LOW_TO_HIGH = [[0, BLUE], [1, ORANGE]]


def beeswarm(bench: Bench, overview: EffectsOverview) -> Figure:
    span = float(np.ptp([swarm.contributions for swarm in overview.swarms])) or 1.0
    links = row_links(bench, overview.rows)
    points = [
        (amount, lane + lift, f"{swarm.name}: {value}".removesuffix(": "), link, rank)
        for lane, swarm in enumerate(overview.swarms)
        for amount, lift, value, link, rank in zip(
            swarm.contributions,
            _lifts(np.array(swarm.contributions) / span),
            *(swarm.values, links, swarm.ranks),
            strict=True,
        )
    ]
    traces = []
    for ordered in (False, True):
        if chosen := [point for point in points if (point[4] is not None) == ordered]:
            x, y, names, paths, ranks = zip(*chosen, strict=True)
            amounts = [contribution_text(bench.vocabulary, amount) for amount in x]
            notes = [
                f"{shorten(name)}\n{amount}" for name, amount in zip(names, amounts, strict=True)
            ]
            shades = {"color": ranks, "colorscale": LOW_TO_HIGH, "cmin": 0, "cmax": 1}
            marker = {"size": 5, "opacity": 0.8} | (shades if ordered else {"color": GREY})
            traces.append(dots(x, y, notes, customdata=paths, marker=marker))
    layout = {
        "height": 80 + 38 * len(overview.swarms),
        "showlegend": False,
        "xaxis": amount_axis(bench, "Contribution", change=True),
        "yaxis": names_downwards([swarm.name for swarm in overview.swarms]),
    }
    return {"data": traces, "layout": layout}


def interaction_bars(bench: Bench, overview: EffectsOverview) -> Figure:
    pairs, slug = overview.interactions, bench.project.slug
    links = [
        reverse("effect", args=[slug, pair.features[0]])
        + f"?other={pair.features[1]}&output={overview.output}#pair"
        for pair in pairs
    ]
    shares = [pair.share for pair in pairs]
    bars = bars_across(shares, hovertemplate="%{x:.1%}<extra></extra>", customdata=links)
    names = ["\n× ".join(shorten(name, 20) for name in pair.names) for pair in pairs]
    layout = {
        "height": 70 + 40 * len(pairs),
        "bargap": 0.45,
        "xaxis": {"title": {"text": "Share of variance"}, "tickformat": "~%"},
        "yaxis": names_downwards(names) | {"ticktext": names},
    }
    return {"data": [bars], "layout": layout}


def _lifts(places: Floats) -> list[float]:
    """Vertical offsets for a beeswarm: dots that would overlap are stacked above and below."""
    stacked: dict[int, int] = {}
    steps = []
    for cell in np.round(places * SWARM_BINS).astype(int).tolist():
        height = stacked[cell] = stacked.get(cell, 0) + 1
        steps.append(height // 2 * (-1) ** height)
    step = min(0.06, 0.38 / max(*map(abs, steps), 1))
    return [step * count for count in steps]
