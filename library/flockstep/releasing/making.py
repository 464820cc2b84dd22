"""The steps of a release. Everything is fitted and frozen before the holdout is opened."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from flockstep.checks.runners import Runner, map_runs
from flockstep.compute.threads import core_count
from flockstep.errors import InputError
from flockstep.model.design import Floats, build_design, encode
from flockstep.model.quick import Reference
from flockstep.model.strong import Progress, tune, unreported
from flockstep.release.manifest import Manifest
from flockstep.releasing.conclusions import (
    NOTHING_ACCEPTED,
    Scores,
    holdout_warnings,
    no_better_than_a_guess,
    shortfall,
    summary,
)
from flockstep.releasing.fitting import (
    Accepted,
    FittedFeature,
    Model,
    fit_feature,
    fit_model,
    part_of,
)
from flockstep.releasing.holdout import Opened, open_holdout
from flockstep.releasing.scoring import best_guess, scored_folds, scores_of
from flockstep.stats.metric_names import Metric
from flockstep.stats.metrics import evaluate
from flockstep.stats.rounding import estimate_text
from flockstep.tables.problem import Problem


@dataclass(frozen=True)
class Material:
    """What a release is made from, besides its features."""

    table: pd.DataFrame  # the columns that features may read, in every row
    problem: Problem
    holdout: Problem | None
    runner: Runner

    @cached_property
    def development(self) -> pd.DataFrame:
        return self.table.iloc[self.problem.rows].reset_index(drop=True)


@dataclass(frozen=True)
class Assessment:
    validated: Scores
    opened: Opened | None  # these two are None without a holdout
    sealed: Scores | None
    summary: str
    warnings: list[str]


def fit_features(material: Material, features: Sequence[Accepted]) -> list[FittedFeature]:
    if not features:
        raise InputError(NOTHING_ACCEPTED)
    table, problem, runner = material.development, material.problem, material.runner
    return map_runs(
        runner, lambda one: fit_feature(one, table, problem, runner), features, core_count()
    )


def fit_models(
    material: Material,
    features: Sequence[FittedFeature],
    reference: Reference,
    baseline: Sequence[Accepted],
    cross_validate_baseline: Callable[[], Reference],
    *,
    quick: bool = False,
    progress: Progress = unreported,
) -> tuple[Model, Model]:
    """The release's model and the baseline's, fitted alike on the development rows.

    They are one model if the release has only the baseline's features. `reference` and
    `cross_validate_baseline` give the quick model's cross-validation for each.
    """
    problem, released = material.problem, {fitted.feature.id: fitted for fitted in features}

    def fit(
        some: Sequence[FittedFeature], validate: Callable[[], Reference], step: Progress
    ) -> Model:
        if quick:
            return fit_model(some, validate(), problem, step)
        design = build_design(len(problem.y), [encode(one.feature.values) for one in some])
        tuned = tune(problem, design, part_of(step, 0, 0.5))
        return fit_model(some, tuned, problem, part_of(step, 0.5, 1))

    if [one.id for one in baseline] == list(released):
        return (model := fit(features, lambda: reference, progress)), model
    starting = [released.get(one.id) or fit_features(material, [one])[0] for one in baseline]
    model = fit(features, lambda: reference, part_of(progress, 0, 0.5))
    return model, fit(starting, cross_validate_baseline, part_of(progress, 0.5, 1))


def assess(
    material: Material,
    model: Model,
    baseline: Model,
    metric: Metric,
    *,
    opening: int,
    out_of_fold: Floats,
    like_holdout: Floats | None,
    needs_people: bool = False,
) -> Assessment:
    """Score the model against the baseline's, opening the holdout for the `opening`th time.

    `out_of_fold` are the model's scores with the crowd answers that new rows will have, and
    `like_holdout` its scores with those that the holdout has. The crowd never answers on the
    holdout, so a release that `needs_people` is judged by cross-validation.
    """
    holdout = material.holdout
    problem = scored_folds(material.problem, out_of_fold, baseline.reference.scores)
    validated = scores_of(problem, metric.key, out_of_fold, baseline.reference.scores)
    judged, scores, where = problem, validated, "In cross-validation"
    opened = sealed = None
    doubts: list[str] = []
    if holdout:
        opened = open_holdout(material.table, holdout, model, baseline)
        sealed = scores_of(holdout, metric.key, opened.scores, opened.baseline)
        doubts += holdout_warnings(opened.failed, opening)
        if like_holdout is not None:
            doubts += shortfall(evaluate(problem, like_holdout)[metric.key], sealed.score, metric)
        if not needs_people:
            judged, scores, where = holdout, sealed, "On the holdout"
    warnings = [
        *no_better_than_a_guess(scores.score, best_guess(judged, metric), metric, where=where),
        *_conditions_of_use(model),
        *doubts,
    ]
    sentences = summary(validated, sealed, metric, needs_people=needs_people)
    return Assessment(validated, opened, sealed, sentences, warnings)


def _conditions_of_use(model: Model) -> Iterator[str]:
    for fitted in model.features:
        name = fitted.feature.name
        if fitted.part.looks_back:
            yield (
                f"“{name}” reads earlier rows. The release has only those that it was fitted on: "
                "send the rows that precede yours together with the ones to predict."
            )


def refit_warnings(shipped: Model) -> list[str]:
    """These warnings depend on the holdout, so show them only to those who may download."""
    return [
        f"“{name}” could not be fitted on all the rows, and keeps its fit on the development rows."
        for name in shipped.not_refitted
    ]


def with_summary(manifest: Manifest, found: Assessment, metric: Metric, shipped: Model) -> Manifest:
    """Add the scores to the manifest, so that they travel with the release."""
    score = estimate_text((found.sealed or found.validated).score)
    sentences = " ".join([f"{metric.label} {score}.", found.summary, *refit_warnings(shipped)])
    return replace(manifest, wording=manifest.wording | {"summary": sentences})
