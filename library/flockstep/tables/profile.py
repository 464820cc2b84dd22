"""One column at a glance: its distribution, and how the target varies along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.tables.bins import Codes, bins_of
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Kind, Task


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    target: float  # the target's mean, or the share of the class that `target_label` names


@dataclass(frozen=True)
class Profile:
    missing: float  # a share of the rows
    distinct: int
    summary: str
    bars: tuple[Bar, ...]  # missing values, if any, are the last
    target_label: str  # "mean", or the class whose share the bars give
    strength: float  # association with the target, from 0 (no more than chance) to 1


def profile_column(
    values: pd.Series, kind: Kind, problem: Problem, classes: Sequence[str]
) -> Profile:
    """`values` has one entry per development row, in the problem's order."""
    present = values.notna().to_numpy()
    bins = bins_of(values if present.all() else values[present], kind)
    codes, fine = (_with_missing(part, present) for part in (bins.codes, bins.fine))
    sizes = np.bincount(codes)
    shown, target_label = _shown_target(codes, problem, classes)
    totals = np.bincount(codes, shown)
    labels = [*bins.labels[: bins.codes.max(initial=-1) + 1], "missing"]
    return Profile(
        missing=float(1 - present.mean()),
        distinct=bins.distinct,
        summary=bins.summary,
        bars=tuple(
            Bar(label, int(size), float(total / size))
            for label, size, total in zip(labels, sizes, totals, strict=False)
            if size
        ),
        target_label=target_label,
        strength=_strength(fine, problem),
    )


def _with_missing(codes: Codes, present: NDArray[np.bool_]) -> Codes:
    if len(codes) == len(present):
        return codes
    result = np.full(len(present), codes.max(initial=-1) + 1)
    result[present] = codes
    return result


def _class_counts(codes: Codes, problem: Problem) -> Codes:
    """Row counts, of shape (bins, classes)."""
    shape = (codes.max() + 1, problem.n_classes)
    return np.bincount(codes * shape[1] + problem.y, minlength=shape[0] * shape[1]).reshape(shape)


def _shown_target(
    codes: Codes, problem: Problem, classes: Sequence[str]
) -> tuple[NDArray[Any], str]:
    """The values to average in each bar, and their label.

    They are the numeric target, or an indicator of one class: the positive class, or else the class
    whose share differs most between the bars.
    """
    if problem.task is Task.NUMERIC:
        return problem.y, "mean"
    shown = 1
    if problem.task is Task.MULTICLASS:
        counts = _class_counts(codes, problem)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(codes)
        shown = int(((counts - expected) ** 2 / expected.clip(1e-9)).sum(axis=0).argmax())
    return problem.y == shown, classes[shown]


def _strength(codes: Codes, problem: Problem) -> float:
    """The correlation ratio: the square root of the target's share of variance between bins.

    Classes count as indicator columns (Goodman and Kruskal's tau). With shuffled labels that share
    averages (bins - 1) / (rows - 1). That mean, plus two standard deviations, is subtracted.
    """
    sizes = np.bincount(codes)
    n, bins = len(codes), np.count_nonzero(sizes)
    if problem.task is Task.NUMERIC:
        centred = (problem.y - problem.y.mean()) / (np.ptp(problem.y) or 1)
        total = float(np.square(centred).sum())
        between = (np.bincount(codes, centred) ** 2 / sizes.clip(1)).sum()
    else:
        counts = _class_counts(codes, problem).astype(np.float64)
        base = np.square(counts.sum(axis=0)).sum() / n
        total = n - base
        between = (np.square(counts).sum(axis=1) / sizes.clip(1)).sum() - base
    chance = (bins - 1 + 2 * np.sqrt(2 * (bins - 1))) / max(1, n - 1)
    if bins < 2 or total <= 0 or chance >= 1:
        return 0.0
    return float(np.sqrt(np.clip((between / total - chance) / (1 - chance), 0, 1)))
