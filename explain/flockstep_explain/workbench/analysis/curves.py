"""ROC, precision-recall and calibration, for one class against the rest."""

from dataclasses import dataclass

import numpy as np

from flockstep.model.design import Floats
from flockstep_explain.workbench.analysis.conditions import Mask

POINTS = 200
MAX_BINS = 10
ROWS_PER_BIN = 25


@dataclass(frozen=True)
class CalibrationBin:
    predicted: float
    observed: float
    rows: int


@dataclass(frozen=True)
class ClassCurves:
    """The first four lists have one entry for each threshold, from the highest down."""

    thresholds: list[float]
    recall: list[float]
    false_alarms: list[float]  # the false positive rate
    precision: list[float]
    auc: float
    average_precision: float
    base_rate: float
    calibration: list[CalibrationBin]


def class_curves(is_positive: Mask, chances: Floats) -> ClassCurves:
    order = np.argsort(-chances, kind="stable")
    chances, is_positive = chances[order], is_positive[order]
    ends = np.append(np.flatnonzero(np.diff(chances)), len(chances) - 1)  # the last row of each tie
    found = np.cumsum(is_positive)[ends]
    recall, precision = found / max(found[-1], 1), found / (ends + 1)
    false_alarms = (ends + 1 - found) / max(len(chances) - found[-1], 1)
    # Points are evenly spaced along the ROC curve, so that a rare class keeps its detail.
    path = recall + false_alarms
    kept = np.unique(np.searchsorted(path, np.linspace(0, path[-1], POINTS)))
    n_bins = int(np.clip(len(chances) // ROWS_PER_BIN, 2, MAX_BINS))
    cuts = ends[np.searchsorted(ends + 1, np.arange(1, n_bins) * len(chances) / n_bins)] + 1
    bins = zip(np.split(chances, cuts), np.split(is_positive, cuts), strict=True)
    return ClassCurves(
        thresholds=chances[ends][kept].tolist(),
        recall=recall[kept].tolist(),
        false_alarms=false_alarms[kept].tolist(),
        precision=precision[kept].tolist(),
        auc=float(np.trapezoid(np.append(0, recall), np.append(0, false_alarms))),
        average_precision=float(np.diff(recall, prepend=0) @ precision),
        base_rate=float(is_positive.mean()),
        calibration=[
            CalibrationBin(float(p.mean()), float(y.mean()), len(y)) for p, y in bins if len(y)
        ],
    )
