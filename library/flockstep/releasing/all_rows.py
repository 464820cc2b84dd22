"""Once the holdout has been scored, fit the features and the model again on every labelled row.

Everything fitted here has seen the holdout. So nothing about it may be shown to members who can't
see the holdout, not even whether a feature failed: its code could fail on purpose, to signal
holdout values.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from flockstep.checks import confined, inside
from flockstep.checks.folds import Piece, Plan, assemble
from flockstep.checks.limits import Limits
from flockstep.checks.runners import map_runs
from flockstep.compute.threads import core_count
from flockstep.errors import FeatureError, InputError
from flockstep.frames import named
from flockstep.model.strong import Progress, unreported
from flockstep.model.values import FeatureValues
from flockstep.release.trees import UNKNOWN
from flockstep.releasing.fitting import FittedFeature, Model, fit_feature, fit_model, part_of
from flockstep.releasing.holdout import Opened
from flockstep.releasing.making import Material
from flockstep.tables.problem import Fold, Problem

FEATURES_SHARE = 0.3  # of the work


def on_all_rows(
    material: Material, model: Model, opened: Opened | None, progress: Progress = unreported
) -> Model:
    """Refit on every labelled row. Without a holdout, `model` has already seen them all."""
    if material.holdout is None or opened is None:
        return model
    problem = _joined(material.problem, material.holdout)
    table = material.table.iloc[problem.rows].reset_index(drop=True)
    runner, features, left = material.runner, list[FittedFeature](), list[str]()

    def again(fitted: FittedFeature) -> FittedFeature:
        feature = fitted.feature
        try:
            if fitted.frozen and fitted.frozen.reads_labels:
                values = _cross_fitted(fitted, table, problem, material.problem)
                feature = replace(feature, values=FeatureValues((values,)))
            return replace(fit_feature(feature, table, problem, runner), shown=fitted.shown)
        except (FeatureError, InputError):  # its message could quote the holdout
            left.append(feature.name)
            sealed = opened.values[feature.id]
            training = np.vstack([fitted.training, np.where(sealed == UNKNOWN, np.nan, sealed)])
            return replace(fitted, training=training)

    step = 2 * core_count()
    for done in range(0, len(model.features), step):
        progress(FEATURES_SHARE * done / len(model.features))
        features += map_runs(runner, again, model.features[done : done + step], core_count())
    shipped = fit_model(features, model.reference, problem, part_of(progress, FEATURES_SHARE, 1))
    return replace(shipped, not_refitted=sorted(left))


def _joined(development: Problem, holdout: Problem) -> Problem:
    """The development rows and then the holdout's, with the folds to cross-fit on.

    In time order, only the holdout needs a fold, since earlier rows' values already come from all
    of their past. Otherwise the holdout's groups are spread over the folds.
    """
    count, n_folds = len(development.y), len(development.folds)
    sealed = count + np.arange(len(holdout.y))
    tests = [sealed]
    if not development.ordered:
        tests = [
            np.concatenate([fold.test, sealed[holdout.units % n_folds == k]])
            for k, fold in enumerate(development.folds)
        ]
    every = np.arange(count + len(sealed))
    return replace(
        development,
        y=np.concatenate([development.y, holdout.y]),
        folds=tuple(Fold(np.setdiff1d(every, test, assume_unique=True), test) for test in tests),
        units=np.concatenate([development.units, holdout.units + development.units.max() + 1]),
        rows=np.concatenate([development.rows, holdout.rows]),
    )


def _cross_fitted(
    fitted: FittedFeature, table: pd.DataFrame, problem: Problem, development: Problem
) -> pd.DataFrame:
    """Each row's values come from a fit, in its own process, that never saw its label."""
    assert fitted.frozen
    source, runner, limits = fitted.frozen.source, fitted.runner, Limits.for_rows(len(table))
    declared = runner(source, limits, lambda child: confined.describe(child, source))
    if declared.columns is None:
        declared = runner(source, limits, lambda child: confined.describe(child, source, table))
    columns, inputs = declared.columns or [], table[list(declared.inputs)]

    def compute(fold: Fold) -> pd.DataFrame | None:
        y = problem.y[fold.train]
        fit = inside.Fit(source, columns, inputs, fold.train, fold.test, y, problem.ordered)
        return runner(source, limits, lambda child: confined.compute(child, fit)).frame

    pieces = tuple(Piece(0, fold.test, k) for k, fold in enumerate(problem.folds))
    results = [compute(fold) for fold in problem.folds]
    (values,) = assemble(
        Plan(problem.folds, pieces), results, replace(problem, folds=problem.folds[:1])
    )
    values = named(values, declared.output)
    if not problem.ordered:
        return values
    earlier = fitted.feature.values.out_of_fold(development)
    return pd.concat([earlier, values.iloc[len(earlier) :]], ignore_index=True)
