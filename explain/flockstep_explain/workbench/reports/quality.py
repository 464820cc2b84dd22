"""How good the out-of-fold predictions are: curves and a threshold, or residuals."""

from dataclasses import dataclass

import numpy as np

from flockstep.model.design import Floats
from flockstep.predicting.out_of_fold import Fitted, kept_with_the_fit
from flockstep.stats.rounding import chance_text
from flockstep.tables.wording import count
from flockstep_explain.workbench.analysis.curves import ClassCurves, class_curves
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.reports.examples import DRAWN_ROWS

BARS = 40
BANDS = 10


@dataclass(frozen=True)
class ThresholdCell:
    name: str
    rows: int
    where: list[str]  # selects these rows


@dataclass(frozen=True)
class ClassQuality:
    output: int
    label: str
    curves: ClassCurves
    ranking_sentence: str
    calibration_sentence: str
    threshold: float
    threshold_sentence: str
    cells: list[ThresholdCell]


@dataclass(frozen=True)
class Residuals:
    """An error is the prediction minus the true value. The first three lists are of a sample."""

    rows: list[int]
    predictions: list[float]
    errors: list[float]
    band_predictions: list[float]  # means over all rows, by decile of the prediction
    band_errors: list[float]
    bar_errors: list[float]  # a histogram of the middle 99%
    bar_rows: list[int]
    sentence: str


@dataclass(frozen=True)
class ModelQuality:
    tested_rows: int
    classes: ClassQuality | None
    residuals: Residuals | None


def quality(bench: Bench, output: int | None = None, threshold: float = 0.5) -> ModelQuality:
    output, n_rows = bench.checked_output(output), len(bench.fitted.shuffled)
    if bench.classes:
        return ModelQuality(n_rows, _class_quality(bench, output, threshold), None)
    return ModelQuality(n_rows, None, _residuals(bench))


@kept_with_the_fit
def _curves(fitted: Fitted, output: int, code: int) -> tuple[ClassCurves, Floats, Floats]:
    """The curves, and the sorted probabilities of the rows in the class and of the other rows."""
    chances = fitted.predictions[fitted.shuffled, output]
    is_own = fitted.problem.y[fitted.shuffled] == code
    return class_curves(is_own, chances), np.sort(chances[is_own]), np.sort(chances[~is_own])


def _class_quality(bench: Bench, output: int, threshold: float) -> ClassQuality:
    code = bench.class_of(output)
    label = bench.classes[code]
    curves, own, others = _curves(bench.fitted, output, code)
    missed, cleared = (int(np.searchsorted(chances, threshold)) for chances in (own, others))
    found, alarms = len(own) - missed, len(others) - cleared
    cells = [
        ThresholdCell(name, n, [f"truth:{truth}:{code}", f"prediction:{side}:{threshold}"])
        for name, n, truth, side in (
            ("True positives", found, "eq", "ge"),
            ("False negatives", missed, "eq", "lt"),
            ("False positives", alarms, "ne", "ge"),
            ("True negatives", cleared, "ne", "lt"),
        )
    ]
    at_threshold = f"No row reaches a probability of {100 * threshold:.3g}%."
    if found + alarms:
        at_threshold = (
            f"Predicting “{label}” from a probability of {100 * threshold:.3g}% flags "
            f"{count(found + alarms, 'row')}. It finds {found / max(len(own), 1):.0%} of the real "
            f"ones (recall), and is right {found / (found + alarms):.0%} of the time (precision)."
        )
    ranking = (
        f"Given one row that is “{label}” and one that isn't, the model ranks the right one "
        f"higher {curves.auc:.1%} of the time (AUC). Its average precision is "
        f"{chance_text(curves.average_precision)}, where guessing gives "
        f"{chance_text(curves.base_rate)}."
    )
    if not (len(own) and len(others)):
        ranking = f"Either all or none of the tested rows are “{label}”, so nothing is ranked."
    worst = max(curves.calibration, key=lambda part: abs(part.predicted - part.observed))
    calibration = (
        f"The widest gap is where the model predicts about {chance_text(worst.predicted)}: "
        f"{chance_text(worst.observed)} of those {count(worst.rows, 'row')} are “{label}”."
    )
    return ClassQuality(output, label, curves, ranking, calibration, threshold, at_threshold, cells)


@kept_with_the_fit
def _summary(fitted: Fitted) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Each decile's mean prediction and mean error, the histogram's centres and counts, and the
    median and 90th percentile of the absolute error.
    """
    rows = fitted.shuffled[np.argsort(fitted.answers[fitted.shuffled], kind="stable")]
    bands, errors = np.array_split(rows, np.clip(len(rows) // 10, 1, BANDS)), fitted.errors[rows]
    low, high = np.quantile(errors, [0.005, 0.995])
    counts, edges = np.histogram(errors, min(BARS, len(rows) // 4 + 1), (low, high))
    return (
        np.array([fitted.answers[band].mean() for band in bands]),
        np.array([fitted.errors[band].mean() for band in bands]),
        (edges[1:] + edges[:-1]) / 2,
        counts,
        np.quantile(np.abs(errors), [0.5, 0.9]),
    )


def _residuals(bench: Bench) -> Residuals:
    fitted, scale = bench.fitted, bench.scale
    rows = fitted.shuffled[:DRAWN_ROWS]
    band_predictions, band_errors, middles, counts, sizes = _summary(fitted)
    half, most = (bench.size(scale * size) for size in sizes)
    return Residuals(
        rows=bench.numbers(rows),
        predictions=(scale * fitted.answers[rows]).tolist(),
        errors=(scale * fitted.errors[rows]).tolist(),
        band_predictions=(scale * band_predictions).tolist(),
        band_errors=(scale * band_errors).tolist(),
        bar_errors=(scale * middles).tolist(),
        bar_rows=counts.tolist(),
        sentence=f"Half of the predictions are within {half} of the truth, "
        f"and nine in ten within {most}.",
    )
