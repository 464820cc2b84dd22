"""Plotly figures of the reports, by the names that the templates give them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from flockstep.stats.rounding import number
from flockstep.tables.wording import count, shorten
from flockstep.vocabulary.terms import Vocabulary
from flockstep_explain.charts import (
    BLUE,
    DIVERGING,
    EDGE,
    GREY,
    INK,
    NAME_WIDTH,
    ORANGE,
    SHADE,
    Figure,
    bars_across,
    dots,
    hovering,
    named_ticks,
    names_downwards,
    titled,
)
from flockstep_explain.structure.reports.clusters import RowClusters
from flockstep_explain.structure.reports.components import Components
from flockstep_explain.structure.reports.correlation import Correlation, strength
from flockstep_explain.structure.reports.elimination import ENOUGH, Elimination
from flockstep_explain.structure.reports.groups import GapGroups
from flockstep_explain.structure.reports.importance import MEASURE_LABELS, Importance
from flockstep_explain.structure.reports.parts import NamedVariable, RowMap

Figures = dict[str, Figure]
Grid = Sequence[Sequence[Any]]

RISING: Figure = {"zmin": 0, "colorscale": [[0, SHADE], [1, BLUE]]}
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x")
MAX_ROWS = 30
MAX_LEGEND = 12
MAX_WRITTEN_COLUMNS = 12
PALE = 0.55


def correlation(report: Correlation) -> Figures:
    target, *features = variables = [report.variables[i] for i in report.drawn]
    names = [variable.name for variable in variables]
    z = [[report.matrix[i][j] for j in report.drawn] for i in report.drawn]
    cells = [["" if value is None else number(value, 2) for value in row] for row in z]
    matrix = _heatmap(z, cells, names, names)
    matrix["layout"]["xaxis"] |= {"tickangle": -55, "side": "bottom"}
    matrix["layout"]["height"] = 160 + min(44 * len(names), 560)

    features.sort(key=strength, reverse=True)
    values = [feature.with_target or 0 for feature in features]
    colours = [
        GREY if feature.category or target.category else ORANGE if value > 0 else BLUE
        for feature, value in zip(features, values, strict=True)
    ]
    notes = [f"{feature.name}: {number(feature.with_target or 0, 2)}" for feature in features]
    bars = bars_across(values, marker={"color": colours}) | hovering(notes)
    layout = {"yaxis": names_downwards([f.name for f in features]), "height": 70 + 26 * len(values)}
    return {"matrix": matrix, "target": {"data": [bars], "layout": layout}}


def importance(report: Importance) -> Figures:
    features = report.features[:MAX_ROWS]
    tops = {m: max(feature.by(m) for feature in report.features) for m in MEASURE_LABELS}
    measures = [measure for measure, top in tops.items() if top > 0 or measure == "split"]
    z = [[max(feature.by(m), 0) / (tops[m] or 1) for m in measures] for feature in features]
    cells = [[f"{share:.0%}" for share in row] for row in z]
    heads = [MEASURE_LABELS[measure] for measure in measures]
    figure = _heatmap(z, cells, [feature.name for feature in features], heads, **RISING)
    figure["layout"]["xaxis"]["ticktext"] = [head.replace(" ", "\n") for head in heads]
    figure["layout"]["height"] += 30
    return {"measures": figure}


def elimination(report: Elimination, size: int, path: str) -> Figures:
    steps = report.steps
    notes = [
        f"{count(step.size, 'feature')}: {step.kept:.1%}\n{report.metric} {step.score_text}"
        for step in steps
    ]
    curve = dots(
        *([step.size for step in steps], [step.share.value for step in steps], notes),
        error_y={"array": [step.share.margin for step in steps], "thickness": 1},
        mode="lines+markers",
        marker={
            "size": [15 if step.size == size else 8 for step in steps],
            "color": [ORANGE if step.size == size else BLUE for step in steps],
            "opacity": 1,
        },
        customdata=[f"{path}?size={step.size}" for step in steps],
    )
    enough = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": ENOUGH, "y1": ENOUGH}
    ticks = (
        {"type": "log"} if steps[-1].size > 2 * MAX_ROWS else {"dtick": 1 + steps[-1].size // 13}
    )
    layout = {
        "xaxis": titled("Features") | ticks,
        "yaxis": titled("Gain kept") | {"tickformat": ".0%"},
        "shapes": [enough | {"line": {"color": EDGE, "dash": "dot", "width": 1}}],
        "height": 360,
    }
    return {"curve": {"data": [curve], "layout": layout}}


def components(report: Components, vocabulary: Vocabulary) -> Figures:
    shares = report.shares[:MAX_ROWS]
    places = list(range(1, len(shares) + 1))
    each = {"type": "bar", "name": "Each", "x": places, "y": shares}
    together = {
        "name": "Together",
        "x": places,
        "y": [*accumulate(shares)],
        "mode": "lines+markers",
    }
    layout = {
        "xaxis": titled("Component") | {"dtick": 1 + len(shares) // 13},
        "yaxis": {"tickformat": ".0%", "range": [0, 1.05]},
    }
    loadings = [component.loadings for component in report.components]
    cells = [[number(value, 2) for value in column] for column in loadings]
    return {
        "variance": {"data": [each, together], "layout": layout},
        "loadings": _profile(report.variables, loadings, cells, "Component", reach=1),
        "map": _map_of_target(report.points, vocabulary),
    }


def clusters(report: RowClusters) -> Figures:
    centres, cells = [c.centre for c in report.clusters], [c.means for c in report.clusters]
    return {
        "profile": _profile(report.variables, centres, cells, "Cluster", reach=2),
        "map": _map(report.points, [str(c.number) for c in report.clusters], "Cluster"),
    }


def groups(report: GapGroups) -> Figures:
    rates, formulas = [g.rates for g in report.groups], [g.formula for g in report.groups]
    cells = [[f"{rate:.0%}" for rate in row] for row in rates]
    figure = _numbered_heatmap(rates, cells, formulas, "Cluster", **RISING)
    figure["layout"]["yaxis"]["ticktext"] = [
        "\n".join(shorten(part, NAME_WIDTH) for part in re.split(" (?=AND |OR )", formula))
        for formula in formulas
    ]
    figure["layout"]["height"] = 70 + 60 * len(rates)
    return {"rates": figure}


def _profile(
    variables: list[NamedVariable], columns: Grid, cells: Grid, title: str, *, reach: float
) -> Figure:
    """A heat map of the variables with the largest absolute values, one variable a row."""
    sizes = [max(map(abs, row)) for row in zip(*columns, strict=True)]
    shown = sorted(sorted(range(len(sizes)), key=lambda j: -sizes[j])[:MAX_ROWS])
    z, texts = ([[column[j] for column in grid] for j in shown] for grid in (columns, cells))
    return _numbered_heatmap(z, texts, [variables[j].name for j in shown], title, reach=reach)


def _numbered_heatmap(z: Grid, cells: Grid, rows: list[str], title: str, **more: Any) -> Figure:
    numbers = [str(i + 1) for i in range(len(z[0]))]
    figure = _heatmap(z, cells, rows, [f"{title} {n}" for n in numbers], **more)
    figure["layout"]["xaxis"] |= titled(title) | {"ticktext": numbers}
    return figure


def _heatmap(
    z: Grid, cells: Grid, rows: list[str], columns: list[str], *, reach: float = 1, **more: Any
) -> Figure:
    notes = [
        [f"{shorten(row)}\n{shorten(c)}\n{cell}" for c, cell in zip(columns, texts, strict=True)]
        for row, texts in zip(rows, cells, strict=True)
    ]
    trace = {"type": "heatmap", "z": z, "zmin": -reach, "zmax": reach, "colorscale": DIVERGING}
    trace |= {"showscale": False, "xgap": 2, "ygap": 2} | hovering(notes) | more
    if len(columns) <= MAX_WRITTEN_COLUMNS:
        # Only the paler part of the scale is used, so that the text stays legible.
        pale = [[value and PALE * max(-reach, min(value, reach)) for value in row] for row in z]
        trace |= {"z": pale, "text": cells, "texttemplate": "%{text}", "textfont": {"color": INK}}
    layout = {
        "xaxis": named_ticks(columns) | {"side": "top", "ticks": ""},
        "yaxis": names_downwards(rows) | {"ticks": ""},
        "height": 70 + 30 * len(rows),
    }
    return {"data": [trace], "layout": layout}


def _map_of_target(points: RowMap, vocabulary: Vocabulary) -> Figure:
    if 0 < len(vocabulary.classes) <= MAX_LEGEND:
        return _map(points, vocabulary.classes, vocabulary.target.name)
    figure = _map(replace(points, colour=[0] * len(points.x)), [""], "")
    if not vocabulary.classes:
        bar = {"title": {"text": shorten(vocabulary.target.title, 30), "side": "right"}}
        figure["data"][0]["marker"] |= {
            "color": points.colour,
            "colorscale": "Cividis",
            "colorbar": bar | {"thickness": 10, "outlinewidth": 0},
        }
    return figure


def _map(points: RowMap, labels: Sequence[str], title: str) -> Figure:
    traces = []
    for code, label in enumerate(labels):
        own = [i for i, colour in enumerate(points.colour) if colour == code]
        marker = {"size": 6, "opacity": 0.7, "symbol": SYMBOLS[code % len(SYMBOLS)]}
        place = {"x": [points.x[i] for i in own], "y": [points.y[i] for i in own]}
        traces.append(
            {"name": shorten(label, NAME_WIDTH), "mode": "markers", "marker": marker} | place
        )
    layout = {
        "xaxis": titled("Component 1"),
        "yaxis": titled("Component 2"),
        "legend": titled(shorten(title, NAME_WIDTH)),
        "height": 380,
    }
    return {"data": traces, "layout": layout}
