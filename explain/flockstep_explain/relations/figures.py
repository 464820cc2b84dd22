"""Plotly figures of the reports."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from flockstep_explain.readable.vocabulary import Vocabulary
from flockstep_explain.relations.feature_reports import ENOUGH, MEASURE_LABELS
from flockstep_explain.rounding import number
from flockstep_features.estimates import Z_95
from flockstep_platform.tables.wording import count, shorten

Data = dict[str, Any]
Grid = Sequence[Sequence[Any]]

DIVERGING = [[0, "var(--from-code)"], [0.5, "var(--sunken)"], [1, "var(--from-crowd)"]]
RISING = [[0, "var(--sunken)"], [1, "var(--from-code)"]]
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x")
ROW_HEIGHT = 26
MAX_ROWS = 30
MAX_LEGEND = 12
MAX_WRITTEN_COLUMNS = 12
TICK_WIDTH = 20
PALE = 0.55


def correlation(report: Data) -> Data:
    variables = [report["variables"][i] for i in report["drawn"]]
    names = [variable["name"] for variable in variables]
    z = [[report["matrix"][i][j] for j in report["drawn"]] for i in report["drawn"]]
    cells = [["" if value is None else number(value, 2) for value in row] for row in z]
    matrix = _heatmap(z, cells, names, names, reach=1)
    matrix["layout"]["xaxis"] |= {"tickangle": -55, "side": "bottom"}
    matrix["layout"]["height"] = 160 + min(44 * len(names), 560)
    ranked = sorted(variables[1:], key=lambda variable: -abs(variable["with_target"] or 0))
    values = [variable["with_target"] or 0 for variable in ranked]
    colours = [
        "var(--from-column)"
        if variable["category"] or variables[0]["category"]
        else DIVERGING[2 if value > 0 else 0][1]
        for variable, value in zip(ranked, values, strict=True)
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(ranked))),
        "marker": {"color": colours},
    } | _hover([f"{v['name']}: {number(v['with_target'] or 0, 2)}" for v in ranked])
    layout = {"yaxis": _names_down([v["name"] for v in ranked]), "height": _height(len(ranked))}
    return {"matrix": matrix, "target": {"data": [bars], "layout": layout}}


def importance(report: Data) -> Data:
    features = report["features"][:MAX_ROWS]
    tops = {m: max(f[m] or 0 for f in report["features"]) for m in MEASURE_LABELS}
    measures = [measure for measure, top in tops.items() if top > 0 or measure == "split"]
    z = [[max(f[m] or 0, 0) / (tops[m] or 1) for m in measures] for f in features]
    cells = [[f"{share:.0%}" for share in row] for row in z]
    names, heads = [f["name"] for f in features], [MEASURE_LABELS[m] for m in measures]
    figure = _heatmap(z, cells, names, heads, reach=1)
    figure["data"][0] |= {"zmin": 0, "colorscale": RISING}
    figure["layout"]["xaxis"]["ticktext"] = [head.replace(" ", "\n") for head in heads]
    figure["layout"]["height"] += 30
    return {"measures": figure}


def elimination(report: Data, size: int, path: str) -> Data:
    steps = report["steps"]
    curve = {
        "x": [step["size"] for step in steps],
        "y": [step["kept"] for step in steps],
        "error_y": {"array": [Z_95 * step["kept_error"] for step in steps], "thickness": 1},
        "mode": "lines+markers",
        "marker": {
            "size": [15 if step["size"] == size else 8 for step in steps],
            "color": [DIVERGING[2 if step["size"] == size else 0][1] for step in steps],
            "opacity": 1,
        },
        "customdata": [f"{path}?size={step['size']}" for step in steps],
    } | _hover(
        [
            f"{count(step['size'], 'feature')}: {step['kept']:.1%}\n"
            f"{report['metric']} {step['score_text']}"
            for step in steps
        ]
    )
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": ENOUGH, "y1": ENOUGH}
    layout = {
        "xaxis": {"title": {"text": "Features"}, "dtick": 1 + steps[-1]["size"] // 13},
        "yaxis": {"title": {"text": "Gain kept"}, "tickformat": ".0%"},
        "shapes": [line | {"line": {"color": "var(--edge)", "dash": "dot", "width": 1}}],
        "height": 360,
    }
    return {"curve": {"data": [curve], "layout": layout}}


def components(report: Data, vocabulary: Vocabulary) -> Data:
    shares, found = report["shares"][:MAX_ROWS], report["components"]
    places = list(range(1, len(shares) + 1))
    variance = {
        "data": [
            {"type": "bar", "name": "Each", "x": places, "y": shares},
            {
                "name": "Together",
                "x": places,
                "y": list(accumulate(shares)),
                "mode": "lines+markers",
            },
        ],
        "layout": {
            "xaxis": {"title": {"text": "Component"}, "dtick": 1 + len(shares) // 13},
            "yaxis": {"tickformat": ".0%", "range": [0, 1.05]},
        },
    }
    loadings = [component["loadings"] for component in found]
    cells = [[number(value, 2) for value in column] for column in loadings]
    heads = [f"Component {component['number']}" for component in found]
    points = report["points"]
    if 0 < len(vocabulary.classes) <= MAX_LEGEND:
        plane = _map(points, vocabulary.classes, vocabulary.target.name)
    else:
        plane = _map(points | {"colour": [0] * len(points["x"])}, [""], "")
        if not vocabulary.classes:
            bar = {"title": {"text": shorten(vocabulary.target.title, 30), "side": "right"}}
            plane["data"][0]["marker"] |= {
                "color": points["colour"],
                "colorscale": "Cividis",
                "colorbar": bar | {"thickness": 10, "outlinewidth": 0},
            }
    profile = _profile(report, loadings, cells, heads, reach=1)
    return {"variance": variance, "loadings": profile, "map": plane}


def clusters(report: Data) -> Data:
    found = report["clusters"]
    heads = [f"Cluster {cluster['number']}" for cluster in found]
    centres, cells = [c["centre"] for c in found], [c["means"] for c in found]
    return {
        "profile": _profile(report, centres, cells, heads, reach=2),
        "map": _map(report["points"], [str(c["number"]) for c in found], "Cluster"),
    }


def groups(report: Data) -> Data:
    rates = [group["rates"] for group in report["groups"]]
    cells = [[f"{rate:.0%}" for rate in row] for row in rates]
    heads = [f"Cluster {cluster['number']}" for cluster in report["clusters"]]
    figure = _heatmap(rates, cells, [g["formula"] for g in report["groups"]], heads, reach=1)
    figure["data"][0] |= {"zmin": 0, "colorscale": RISING}
    formulas = [group["formula"].replace(" AND ", "\nAND ") for group in report["groups"]]
    figure["layout"]["yaxis"]["ticktext"] = [
        "\n".join(shorten(line, TICK_WIDTH) for line in text.replace(" OR ", "\nOR ").split("\n"))
        for text in formulas
    ]
    figure["layout"]["height"] = _height(len(rates), 60)
    return {"rates": _numbered_columns(figure, "Cluster")}


def _profile(report: Data, columns: Grid, cells: Grid, heads: list[str], *, reach: float) -> Data:
    """A row for each of the variables that stand out most in some column."""
    sizes = [max(map(abs, row)) for row in zip(*columns, strict=True)]
    shown = sorted(sorted(range(len(sizes)), key=lambda j: -sizes[j])[:MAX_ROWS])
    z, texts = ([[column[j] for column in grid] for j in shown] for grid in (columns, cells))
    figure = _heatmap(z, texts, [report["variables"][j]["name"] for j in shown], heads, reach=reach)
    return _numbered_columns(figure, heads[0].split()[0])


def _numbered_columns(heatmap: Data, title: str) -> Data:
    axis = heatmap["layout"]["xaxis"]
    axis |= {"ticktext": [str(i + 1) for i in axis["tickvals"]], "title": {"text": title}}
    return heatmap


def _heatmap(z: Grid, cells: Grid, rows: list[str], columns: list[str], *, reach: float) -> Data:
    hover = [
        [
            f"{shorten(row)}\n{shorten(column)}\n{cell}"
            for column, cell in zip(columns, line, strict=True)
        ]
        for row, line in zip(rows, cells, strict=True)
    ]
    trace = {
        "type": "heatmap",
        "z": z,
        "zmin": -reach,
        "zmax": reach,
        "colorscale": DIVERGING,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    } | _hover(hover)
    if len(columns) <= MAX_WRITTEN_COLUMNS:
        # Only the paler part of the scale is used, so that the text stays legible.
        trace |= {
            "z": [[value and PALE * max(-reach, min(value, reach)) for value in row] for row in z],
            "text": cells,
            "texttemplate": "%{text}",
            "textfont": {"color": "var(--text)"},
        }
    layout = {
        "xaxis": _names(columns) | {"side": "top"},
        "yaxis": _names_down(rows),
        "height": _height(len(rows), 30),
    }
    return {"data": [trace], "layout": layout}


def _map(points: Data, labels: Sequence[str], title: str) -> Data:
    traces = []
    for code, label in enumerate(labels):
        own = [i for i, colour in enumerate(points["colour"]) if colour == code]
        marker = {"size": 6, "opacity": 0.7, "symbol": SYMBOLS[code % len(SYMBOLS)]}
        place = {axis: [points[axis][i] for i in own] for axis in "xy"}
        traces.append(
            {"name": shorten(label, TICK_WIDTH), "mode": "markers", "marker": marker} | place
        )
    layout = {
        "xaxis": {"title": {"text": "Component 1"}},
        "yaxis": {"title": {"text": "Component 2"}},
        "legend": {"title": {"text": shorten(title, TICK_WIDTH)}},
        "height": 380,
    }
    return {"data": traces, "layout": layout}


def _names(names: list[str]) -> Data:
    ticks = [shorten(name, TICK_WIDTH) for name in names]
    plain = {"showgrid": False, "zeroline": False, "ticks": "", "ticklabelstandoff": 4}
    return {"tickvals": list(range(len(names))), "ticktext": ticks} | plain


def _names_down(names: list[str]) -> Data:
    return _names(names) | {"range": [len(names) - 0.5, -0.5]}


def _height(rows: int, each: int = ROW_HEIGHT) -> int:
    return 70 + each * rows


def _hover(texts: Sequence[Any]) -> Data:
    return {"hovertext": texts, "hoverinfo": "text"}
