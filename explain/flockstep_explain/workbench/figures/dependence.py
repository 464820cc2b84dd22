"""One feature's dependence curves and SHAP values, and the heat map of two features."""

from collections.abc import Callable

import numpy as np

from flockstep.stats.rounding import multiples, round_step
from flockstep.tables.wording import count, shorten
from flockstep.vocabulary.contributions import contribution_text
from flockstep_explain.charts import (
    BLUE,
    DIVERGING,
    EDGE,
    GREY,
    INK,
    SHADE,
    Figure,
    dots,
    line,
    named_ticks,
    titled,
)
from flockstep_explain.workbench.analysis.grids import Scale, date_text
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.figures.parts import amount_axis, row_links
from flockstep_explain.workbench.reports.dependence import Dependence, PairDependence, chosen_part

TICKS = 5
DAY = 86_400


class _Across:
    """A feature's axis. Missing values get a shaded band of their own beyond its end."""

    def __init__(self, bench: Bench, report: Dependence) -> None:
        known = [point.place for point in report.points if point.place is not None]
        self.is_continuous = report.scale in (Scale.NUMBER, Scale.DATE) and len(known) > 1
        low, high = (known[0], known[-1]) if known else (0.0, 0.0)
        self.width = (high - low) / 8 if self.is_continuous else 1.0
        self.band = high + (1.2 if self.is_continuous else 1) * self.width
        ticks, labels = known, [point.label for point in report.points[: len(known)]]
        notation = chosen_part(bench, report.effect.feature, report.part).notation
        is_labelled = set(labels) <= set(notation.labels.values())
        if self.is_continuous and len(known) > TICKS and not is_labelled:
            is_date = report.scale is Scale.DATE
            write: Callable[[float], str] = date_text if is_date else notation.point
            unit = DAY if is_date and high - low > TICKS * DAY else 1
            ticks = multiples(unit * round_step((high - low) / unit, TICKS), low, high)
            labels = list(map(write, ticks))
        edge = self.width / (4 if len(known) > 15 else 2)
        start, end = low - edge, high + edge
        self.shapes = []
        if len(known) < len(report.points):
            ticks, labels = [*ticks, self.band], [*labels, report.points[-1].label]
            end = self.band + self.width / 2
            shade = {
                "type": "rect",
                "layer": "below",
                "fillcolor": SHADE,
                "line": {"width": 0},
            }
            self.shapes = [
                shade | {"x0": end - self.width, "x1": end, "yref": "paper", "y0": 0, "y1": 1}
            ]
        self.axis = named_ticks(labels, 16) | {"tickvals": ticks, "range": [start, end]}
        self.axis["title"] = {"text": shorten(report.effect.name, 48)}

    def place(self, place: float | None) -> float:
        return self.band if place is None else place


def curves(bench: Bench, report: Dependence, *, centred: bool) -> Figure:
    """The partial dependence and ICE curves, above a histogram of the feature."""
    across = _Across(bench, report)
    x = [across.place(point.place) for point in report.points]
    known = sum(point.place is not None for point in report.points)
    joined = known if known > 1 and report.scale is not Scale.CATEGORY else 0
    own = np.array([curve.predictions for curve in report.curves])
    mean = np.array([point.mean for point in report.points])
    own, mean = (own - own[:, :1], mean - mean[0]) if centred else (own, mean)
    links = row_links(bench, [curve.row for curve in report.curves])
    faint = {"opacity": 0.35, "legendgroup": "rows", "name": "Single rows"}
    traces = []
    for index, (curve, values) in enumerate(zip(report.curves, own.tolist(), strict=True)):
        about = faint | {"hoverinfo": "text", "hovertext": f"Row {curve.row}"}
        about |= {"customdata": [links[index]] * len(x), "showlegend": index == 0}
        if joined:
            traces.append(
                line(x[:joined], values[:joined], line={"color": GREY, "width": 1}, **about)
            )
        if joined < len(x):
            nudge = across.width * 0.5 * (index / len(own) - 0.5)
            apart = line([place + nudge for place in x[joined:]], values[joined:], **about)
            marker = {"color": GREY, "size": 5}
            traces.append(
                apart | {"mode": "markers", "marker": marker, "showlegend": not (index or joined)}
            )

    def write(value: float) -> str:
        return contribution_text(bench.vocabulary, value) if centred else bench.write(value)

    notes = [f"{p.label}: {write(m)}" for p, m in zip(report.points, mean, strict=True)]
    sizes = [6 if across.is_continuous else 11] * joined + [11] * (len(x) - joined)
    marker = {"color": BLUE, "size": sizes, "opacity": 1, "line": {"width": 0}}
    traces += [
        line(
            x[:joined], mean[:joined].tolist(), line={"color": BLUE, "width": 3}, showlegend=False
        ),
        dots(x, mean.tolist(), notes, marker=marker, name="Average"),
        _bars(across, report),
    ]
    title = "Change from the first value" if centred else report.outcome
    layout = {
        "height": 400,
        "shapes": across.shapes,
        "xaxis": across.axis | {"anchor": "y2"},
        "yaxis": amount_axis(bench, title, change=centred) | {"domain": [0.18, 1]},
        "yaxis2": {"domain": [0, 0.13], "visible": False, "fixedrange": True},
    }
    return {"data": traces, "layout": layout}


def contribution_dots(bench: Bench, report: Dependence) -> Figure:
    across, rows = _Across(bench, report), report.contributions
    nudges = across.width * 0.6 * (np.random.default_rng(0).random(len(rows)) - 0.5)
    x = [
        across.place(row.place) + nudge * (row.place is None or not across.is_continuous)
        for row, nudge in zip(rows, nudges.tolist(), strict=True)
    ]
    notes = [
        f"Row {row.row}: {shorten(row.value)}\n"
        + contribution_text(bench.vocabulary, row.contribution)
        for row in rows
    ]
    trace = dots(
        *(x, [row.contribution for row in rows], notes),
        customdata=row_links(bench, [row.row for row in rows]),
        marker={"color": BLUE, "size": 5, "opacity": 0.55},
    )
    yaxis = amount_axis(bench, "Contribution", change=True)
    layout = {"height": 380, "shapes": across.shapes, "xaxis": across.axis, "yaxis": yaxis}
    return {"data": [trace], "layout": layout}


def pair_map(bench: Bench, pair: PairDependence) -> Figure:
    """A heat map of two features' partial dependence. Dots mark the cells with real rows."""
    notes = [
        [
            f"{label}, {other}: {bench.write(mean)}\n{count(rows, 'sampled row')}"
            for label, mean, rows in zip(pair.labels, means, counts, strict=True)
        ]
        for other, means, counts in zip(pair.other_labels, pair.means, pair.rows, strict=True)
    ]
    heat = {
        "type": "heatmap",
        "z": pair.means,
        "hovertext": notes,
        "hoverinfo": "text",
        "xgap": 1,
        "ygap": 1,
        "colorscale": DIVERGING,
        "colorbar": amount_axis(bench, "") | {"thickness": 10, "outlinewidth": 0, "xpad": 4},
    }
    counts = np.array(pair.rows)
    y, x = np.nonzero(counts)
    sizes = (3 + 9 * np.sqrt(counts[y, x] / max(counts.max(), 1))).tolist()
    marker = {"color": INK, "size": sizes, "opacity": 0.55, "line": {"width": 0}}
    titles = [titled(shorten(name, 40)) for name in pair.names]
    layout = {
        "height": 380,
        "xaxis": named_ticks(pair.labels, 12) | titles[0],
        "yaxis": named_ticks(pair.other_labels, 12) | titles[1],
    }
    return {
        "data": [heat, line(x.tolist(), y.tolist(), mode="markers", marker=marker)],
        "layout": layout,
    }


def _bars(across: _Across, report: Dependence) -> Figure:
    x = [across.place(bar.place) for bar in report.distribution]
    gap = float(np.diff(x).min(initial=across.width))
    return {
        "type": "bar",
        "name": "Rows with the value",
        "x": x,
        "y": [bar.rows for bar in report.distribution],
        "width": 0.85 * max(gap, across.width / 12),
        "yaxis": "y2",
        "marker": {"color": EDGE, "opacity": 0.6},
        "hovertemplate": "Sampled rows: %{y:,}<extra></extra>",
    }
