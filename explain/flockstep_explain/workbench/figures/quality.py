"""ROC, precision-recall, calibration and residuals."""

from django.urls import reverse

from flockstep.stats.rounding import chance_text
from flockstep.tables.wording import count
from flockstep.vocabulary.contributions import contribution_text
from flockstep_explain.charts import (
    BLUE,
    ORANGE,
    Figure,
    dots,
    guide,
    line,
    titled,
)
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.figures.parts import amount_axis, row_links
from flockstep_explain.workbench.reports.quality import ClassQuality, Residuals

CURVE = {"name": "The model", "line": {"color": BLUE, "width": 2}}


def class_figures(bench: Bench, report: ClassQuality) -> dict[str, Figure]:
    """Clicking a curve moves the threshold there."""
    curves, rate = report.curves, report.curves.base_rate
    path = f"{reverse('quality', args=[bench.project.slug])}?output={report.output}&threshold="
    notes = [f"Threshold {chance_text(threshold)}" for threshold in curves.thresholds]
    links = [f"{path}{threshold:.3g}" for threshold in curves.thresholds]
    more = CURVE | {"mode": "lines", "customdata": links}
    roc = dots([0, *curves.false_alarms], [0, *curves.recall], ["", *notes], **more)
    roc["customdata"] = [f"{path}1", *links]
    precision = dots(curves.recall, curves.precision, notes, **more)
    bins = curves.calibration
    said = [
        f"Predicted {chance_text(b.predicted)}, observed {chance_text(b.observed)}" for b in bins
    ]
    calibration = dots(
        [part.predicted for part in bins],
        [part.observed for part in bins],
        [f"{text} ({count(part.rows, 'row')})" for text, part in zip(said, bins, strict=True)],
        **CURVE | {"mode": "lines+markers"},
    )
    return {
        "roc": _square(roc, guide([0, 1], [0, 1], "Guessing"), "False positive rate", "Recall"),
        "precision": _square(
            precision, guide([0, 1], [rate] * 2, "Guessing"), "Recall", "Precision"
        ),
        "calibration": _square(
            calibration, guide([0, 1], [0, 1], "Exact"), "Predicted probability", "Observed share"
        ),
    }


def residual_figures(bench: Bench, report: Residuals) -> dict[str, Figure]:
    notes = [
        f"Row {row}: {contribution_text(bench.vocabulary, error)}"
        for row, error in zip(report.rows, report.errors, strict=True)
    ]
    rows = dots(
        *(report.predictions, report.errors, notes),
        name="Rows",
        customdata=row_links(bench, report.rows),
        marker={"color": BLUE, "size": 5, "opacity": 0.5},
    )
    style = {"name": "Mean error", "line": {"color": ORANGE, "width": 3}}
    mean = line(report.band_predictions, report.band_errors, **style)
    error = amount_axis(bench, "Predicted − true", change=True)
    bars = {"type": "bar", "x": report.bar_errors, "y": report.bar_rows}
    return {
        "residuals": {
            "data": [rows, mean],
            "layout": {"height": 380, "xaxis": amount_axis(bench, "Prediction"), "yaxis": error},
        },
        "histogram": {
            "data": [bars | {"hovertemplate": "Rows: %{y:,}<extra></extra>"}],
            "layout": {"height": 380, "xaxis": error, "yaxis": titled("Rows")},
        },
    }


def _square(curve: Figure, chance: Figure, across: str, up: str) -> Figure:
    axis = {"tickformat": "~%", "range": [-0.02, 1.02], "zeroline": False}
    layout = {"xaxis": axis | titled(across), "yaxis": axis | titled(up)}
    return {"data": [curve, chance], "layout": layout}
