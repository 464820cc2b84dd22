"""Predictions against the truth, a selection's importances, and one row's waterfall."""

from dataclasses import replace

import numpy as np
from django.urls import reverse

from flockstep.tables.wording import shorten
from flockstep.vocabulary.contributions import contribution_text
from flockstep_explain.charts import (
    BLUE,
    EDGE,
    GREY,
    INK,
    NAME_WIDTH,
    ORANGE,
    Figure,
    bars_across,
    dots,
    guide,
    hovering,
    named_ticks,
    names_downwards,
)
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.figures.parts import amount_axis, row_links
from flockstep_explain.workbench.reports.examples import Examples
from flockstep_explain.workbench.reports.explanation import RowExplanation
from flockstep_explain.workbench.selection import Selection, model_notations

STEPS = 10


def prediction_plot(bench: Bench, report: Examples, selection: Selection) -> Figure:
    plotted, notations = report.plotted, model_notations(bench, selection.output)
    x, y, numbers = np.array(plotted.x), np.array(plotted.y), np.array(plotted.rows)
    selected, errors = np.array(plotted.selected), np.array(plotted.errors)
    is_orange = errors > 0
    names = ("Right", "Wrong") if bench.classes else ("Under-estimate", "Over-estimate")
    traces = []
    for name, mask, marker in (
        ("Not selected", ~selected, {"color": GREY, "opacity": 0.25}),
        (names[0], selected & ~is_orange, {"color": BLUE, "opacity": 0.6}),
        (names[1], selected & is_orange, {"color": ORANGE, "opacity": 0.75, "symbol": "diamond"}),
    ):
        rows, across, up = (values[mask].tolist() for values in (numbers, x, y))
        notes = [f"Row {row}: {bench.write(at)}" for row, at in zip(rows, across, strict=True)]
        style = {"name": name, "marker": marker | {"size": 6}, "customdata": row_links(bench, rows)}
        traces.append(dots(across, up, notes, **style))
    titles = [notations[key].name for key in ("prediction", "truth")]
    xaxis, yaxis = (amount_axis(bench, title) for title in titles)
    if bench.classes:
        xaxis |= {"range": [-0.02, 1.02], "zeroline": False}
        yaxis = named_ticks(bench.classes, 14) | {"title": yaxis["title"]}
    else:
        ends = [float(x.min()), float(x.max())]
        traces.append(guide(ends, ends, "Exact"))
    height = max(380, min(26 * len(bench.classes), 1500))
    path = reverse("examples", args=[bench.project.slug])
    return {
        "data": traces,
        "layout": {"height": height, "xaxis": xaxis, "yaxis": yaxis, "showlegend": True},
        "lasso": f"{path}?{replace(selection, lasso='').query}&lasso=".replace("?&", "?"),
    }


def comparison_bars(bench: Bench, report: Examples) -> Figure:
    lines, slug = report.comparison, bench.project.slug
    links = [line.feature and reverse("effect", args=[slug, line.feature]) for line in lines]
    bars = [
        bars_across(sizes, name=name, marker={"color": colour}, customdata=links)
        | hovering([f"{name}: {bench.size(size)}" for size in sizes])
        for name, colour, sizes in (
            ("Selection", BLUE, [line.selected for line in lines]),
            ("All rows", GREY, [line.overall for line in lines]),
        )
    ]
    layout = {
        "height": 100 + 34 * len(lines),
        "bargap": 0.3,
        "xaxis": amount_axis(bench, "Mean contribution size"),
        "yaxis": names_downwards([line.name for line in lines]),
    }
    return {"data": bars, "layout": layout}


def waterfall(bench: Bench, report: RowExplanation) -> Figure:
    """The contributions that lead from the base to this row's prediction, largest first."""
    moving = [line for line in report.contributions if line.amount] or report.contributions
    lines, rest = moving[:STEPS], moving[STEPS:]
    names = [
        "\n".join(shorten(text, NAME_WIDTH) for text in (line.name, line.value) if text)
        for line in lines
    ]
    amounts = [line.amount for line in lines]
    if rest:
        names.append(f"{len(rest)} more")
        amounts.append(sum(line.amount for line in rest))
    texts = [contribution_text(bench.vocabulary, amount) for amount in amounts]
    steps = {
        "type": "waterfall",
        "orientation": "h",
        "base": report.base,
        "x": amounts,
        "y": list(range(len(names))),
        "hovertext": [f"{name}\n{text}" for name, text in zip(names, texts, strict=True)],
        "hoverinfo": "text",
        "increasing": {"marker": {"color": ORANGE}},
        "decreasing": {"marker": {"color": BLUE}},
        "connector": {"line": {"color": EDGE, "width": 1}},
        "showlegend": False,
    }
    path, up = report.base + np.cumsum([0, *amounts]), [-0.5, len(names) - 0.5]
    room = 0.05 * float(np.ptp(path)) or 1.0
    start = guide([report.base] * 2, up, f"Starting point: {bench.write(report.base)}")
    end = guide([report.prediction] * 2, up, f"This row: {bench.write(report.prediction)}")
    end |= {"line": {"color": INK, "width": 1}, "yaxis": "y2"}
    layout = {
        "height": 110 + 38 * len(names),
        "xaxis": amount_axis(bench, "Probability" if bench.classes else "Prediction")
        | {"range": [float(path.min()) - room, float(path.max()) + room], "zeroline": False},
        "yaxis": names_downwards(names) | {"ticktext": names},
        "yaxis2": names_downwards([text.removesuffix(" points") for text in texts])
        | {"overlaying": "y", "side": "right", "tickmode": "array", "automargin": True},
    }
    return {"data": [start, end, steps], "layout": layout}
