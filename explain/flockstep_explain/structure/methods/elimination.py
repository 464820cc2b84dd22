"""Recursive feature elimination: fit, drop the features that the splits use least, fit again.

Each fold eliminates using only its own training rows, so the selection can't bias its test score.
One more run, on all rows, gives the list of features for each size.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Column, Floats, build_design
from flockstep.model.quick import Reference, fit_design, fit_on_all
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import Yardstick, prior_scores
from flockstep.stats.metrics import evaluate
from flockstep.tables.problem import Fold, Problem
from flockstep_explain.structure.methods.splits import split_totals

Features = Sequence[Sequence[Column]]

ONE_BY_ONE = 12  # above this many features, each step drops a share of them
STEP_SHARE = 0.2
BY_HALVES = 100  # and above this many, half of them


@dataclass(frozen=True)
class Step:
    size: int
    gain: Estimate  # over a model with no features
    lost: Estimate  # against the model with all of them
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Elimination:
    order: list[int]  # the last to be dropped comes first, so a step keeps `order[:size]`
    steps: list[Step]  # the largest first


def sizes_from(n_features: int) -> list[int]:
    sizes = [n_features]
    while (size := sizes[-1]) > 1:
        fewer = max(int(size * (1 - STEP_SHARE)), min(size - 1, ONE_BY_ONE))
        sizes.append(size // 2 if size > BY_HALVES else fewer)
    return sizes


def eliminate(
    problem: Problem, features: Features, progress: Callable[[float, str], None]
) -> Elimination:
    n_rows, sizes = len(problem.y), sizes_from(len(features))
    yardstick, prior = Yardstick(problem), prior_scores(problem)
    order = list(range(len(features)))
    by_fold = [order.copy()] * len(problem.folds)
    steps: list[Step] = []

    def rank_on_all_rows(size: int, reference: Reference) -> None:
        left = sorted(order[:size])
        design = build_design(n_rows, [features[i] for i in left])
        order[:size] = _by_use(left, split_totals(design, fit_on_all(reference, design), "gain"))

    with ThreadPoolExecutor(1) as beside:  # one fit alone would leave the other cores idle
        ranking = None
        for size in sizes:
            progress(len(steps) / len(sizes), f"Fitting {size} of {len(features)} features")
            kept = [set(own[:size]) for own in by_fold]
            used = sorted(set().union(*kept))
            columns = [_only_in(features[i], [i in own for own in kept]) for i in used]
            reference = fit_design(problem, design := build_design(n_rows, columns))
            if not steps:
                full = reference.scores
            gain = yardstick.compare(before=prior, after=reference.scores)
            lost = yardstick.compare(before=reference.scores, after=full)
            steps.append(Step(size, gain, lost, evaluate(problem, reference.scores)))
            by_fold = [
                [i for i in _by_use(used, split_totals(design, model, "gain")) if i in own]
                for model, own in zip(reference.models, kept, strict=True)
            ]
            if ranking:
                ranking.result()
            if size > 1:
                ranking = beside.submit(rank_on_all_rows, size, reference)
    return Elimination(order, steps)


def on_rows(
    problem: Problem, features: Features, rows: NDArray[np.intp]
) -> tuple[Problem, Features]:
    """The same folds and features on fewer rows, which must be ascending."""
    folds = [
        Fold(np.flatnonzero(np.isin(rows, fold.train)), np.flatnonzero(np.isin(rows, fold.test)))
        for fold in problem.folds
    ]
    if len(rows) == len(problem.y) or not all(len(f.train) and len(f.test) for f in folds):
        return problem, features
    fewer = replace(
        problem,
        y=problem.y[rows],
        folds=tuple(folds),
        units=problem.units[rows],
        rows=problem.rows[rows],
    )
    return fewer, [
        [replace(column, versions=tuple(v[rows] for v in column.versions)) for column in feature]
        for feature in features
    ]


def _only_in(feature: Sequence[Column], folds: list[bool]) -> Sequence[Column]:
    """A fold that has dropped the feature sees a constant in its place."""
    if all(folds):
        return feature
    constant = np.zeros(len(feature[0].for_fold(0)))
    return [
        replace(
            c, versions=tuple(c.for_fold(k) if has else constant for k, has in enumerate(folds))
        )
        for c in feature
    ]


def _by_use(features: list[int], totals: Floats) -> list[int]:
    return [features[i] for i in np.argsort(-totals, kind="stable")]
