"""The job that makes a release: the library's steps, plus crowd questions and the report."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from flockstep.errors import FeatureError, InputError
from flockstep.model.quick import Reference
from flockstep.model.strong import Progress
from flockstep.predicting.out_of_fold import fitted_of
from flockstep.release.manifest import Manifest
from flockstep.releasing.all_rows import on_all_rows
from flockstep.releasing.conclusions import ALL, readable_sentence
from flockstep.releasing.effects import sampled
from flockstep.releasing.fitting import FittedFeature, Model
from flockstep.releasing.making import Material, assess, fit_features, fit_models, with_summary
from flockstep_explain.leaderboard.services import metric_of
from flockstep_explain.releases import inspecting, scoring
from flockstep_explain.releases.crowd_routes import choose_route, unlabelled_holdout, without_people
from flockstep_explain.releases.findings import (
    DROP,
    PEOPLE,
    STAND_IN,
    CrowdChoice,
    Findings,
    NeededColumn,
)
from flockstep_explain.releases.fitting import (
    among,
    as_accepted,
    cross_validate,
    material_of,
    readable_cost,
)
from flockstep_explain.releases.models import Fit, Release
from flockstep_explain.releases.packing import manifest_of, pack
from flockstep_explain.releases.services import (
    holdout_openings,
    released_crowd_columns,
)
from flockstep_explain.workbench.bench import Bench
from flockstep_features.stored.baseline import load_baseline
from flockstep_features.stored.crowd_columns import CrowdColumn, crowd_columns
from flockstep_features.stored.designs import design_of
from flockstep_features.stored.fits import reference_of
from flockstep_features.stored.values import load_accepted
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project


def make_release(
    run: Run,
    *,
    note: str,
    crowd: dict[str, str],
    quick: bool = False,
    rows: str = ALL,
    readable: bool = False,
) -> None:
    """`crowd` says how new rows get the answers to some questions: see `findings.ROUTES`."""
    project = run.job.project
    assert project is not None
    revision, accepted = load_accepted(project)
    metric = metric_of(project)
    black_boxes = [feature.name for feature in accepted if readable and not feature.readable]
    cost = readable_cost(project, accepted, metric.key) if black_boxes else None
    accepted = [feature for feature in accepted if feature.readable or not readable]
    material = material_of(project, accepted)
    table, problem = material.development, material.problem

    run.progress(0.05, "Fitting the features")
    frozen = fit_features(material, as_accepted(project, accepted))
    run.progress(0.1, "Fitting the quick model")
    features, reference, people, choices = _choose(run, project, frozen, table, crowd)
    routes = {choice.column: choice.route for choice in choices}
    answered = [column for column in people if routes[column.name] == STAND_IN]
    awaited = [column for column in people if routes[column.name] == PEOPLE]
    released = among(accepted, features)
    starting = load_baseline(project, released)
    model, baseline = fit_models(
        material,
        features,
        reference,
        as_accepted(project, starting),
        lambda: reference_of(project, starting, design_of(project, starting)),
        quick=quick,
        progress=_stage(run, 0.25, 0.65, "Fitting the model"),
    )
    out_of_fold = without_people(model.reference, features, table, answered)

    run.progress(0.65, "Measuring each feature's effect")
    on_folds = fitted_of(reference)
    bench = Bench(project, released, on_folds if quick else sampled(model))
    vocabulary = bench.vocabulary
    described = inspecting.describe_features(bench, None if quick else model)
    slices = inspecting.find_slices(bench, on_folds)
    stand_ins = [column.stand_in for column in answered if column.stand_in]
    number = project.releases.count() + 1
    manifest, inputs = manifest_of(project, number, model, stand_ins, vocabulary, people)

    run.progress(0.72, "Scoring the release")
    like_holdout = None if awaited else out_of_fold
    if awaited and material.holdout:
        with suppress(FeatureError):  # then no score from the folds is like the holdout's
            like_holdout = without_people(model.reference, features, table, [*answered, *awaited])
    opening = holdout_openings(project) + bool(material.holdout)
    found = assess(
        _with_holdout_answered(material, people),
        model,
        baseline,
        metric,
        opening=opening,
        out_of_fold=out_of_fold,
        like_holdout=like_holdout,
        needs_people=bool(awaited),
    )
    if cost:
        found = replace(
            found, summary=f"{found.summary} {readable_sentence(black_boxes, cost, metric)}"
        )
    opened, shipped = found.opened, model
    if rows == ALL:  # where people will answer, the model should learn from their answers alone
        refitting = _stage(run, 0.75, 0.98, "Fitting on all the rows")
        shipped = on_all_rows(_with_holdout_answered(material, answered), model, opened, refitting)
    # Every member reads the findings, so they take only counts of rows and rounds from `shipped`.
    warnings = [
        *found.warnings,
        *inspecting.open_warnings(project, released),
        *unlabelled_holdout(awaited if opened else []),
    ]
    findings = Findings(
        target=vocabulary.target.name,
        metric=metric.key,
        metric_label=metric.label,
        metric_meaning=metric.meaning,
        summary=found.summary,
        training_rows=len(shipped.problem.y),
        folds=len(problem.folds),
        split=_split(project),
        rounds=shipped.final.rounds,
        quick=quick,
        strong_effects=not quick,
        readable_cost=cost,
        cross_validated=found.validated,
        holdout=found.sealed,
        holdout_opening=opening,
        features=described,
        crowd=choices,
        warnings=warnings,
        slices=slices,
        inputs=[
            NeededColumn(c.name, c.type, c.name in manifest.optional, c.options)
            for c in manifest.inputs
        ],
        related={r.name: [column.name for column in r.inputs] for r in manifest.related},
        data_version=project.version,
        has_code=any(fitted.frozen for fitted in model.features),
        versions=manifest.versions,
        data_hash=manifest.data_hash,
    )
    release = Release(
        project=project,
        number=number,
        note=note,
        made_by=str(run.job.user or ""),
        revision=revision,
        opened_holdout=bool(opened),
        knows_holdout=shipped is not model,
        findings=asdict(findings),
        splits_key=scoring.splits_key(project),
        scores_file=scoring.save_scores(project, out_of_fold, opened.scores if opened else None),
    )
    if shipped is not model:
        manifest = with_summary(manifest, found, metric, model)
        release.development_file = _store(Fit(release, True), manifest, model, inputs)
        manifest, inputs = manifest_of(project, number, shipped, stand_ins, vocabulary, people)
    manifest = with_summary(manifest, found, metric, shipped)
    release.file = _store(Fit(release), manifest, shipped, inputs)
    _save(run, release)


def _stage(run: Run, start: float, end: float, message: str) -> Progress:
    return lambda share: run.progress(start + share * (end - start), message)


def _with_holdout_answered(material: Material, crowd: Sequence[CrowdColumn]) -> Material:
    """Nobody labels the holdout, so it gets the answers of these questions' stand-ins, or none."""
    sealed = material.table.index.isin(material.holdout.rows if material.holdout else [])
    answers = {
        column.name: material.table[column.name]
        .astype(column.by_people.dtype)
        .mask(sealed, column.without_people)
        for column in crowd
    }
    return replace(material, table=material.table.assign(**answers))


def _choose(
    run: Run,
    project: Project,
    features: Sequence[FittedFeature],
    table: pd.DataFrame,
    wishes: dict[str, str],
) -> tuple[Sequence[FittedFeature], Reference, list[CrowdColumn], list[CrowdChoice]]:
    """A feature that reads a dropped crowd column is dropped with it."""
    reference = cross_validate(project, features)

    read = {name for fitted in features for name in fitted.part.inputs}
    asked = [name for name in released_crowd_columns(project) if name in read]
    people, choices = crowd_columns(run, asked), []
    for done, column in enumerate(people):
        run.progress(0.15 + 0.1 * done / len(people), "Scoring the crowd's features")
        wish = wishes.get(column.name, "")
        choices.append(choose_route(project, column, wish, features, reference, table))
    if dropped := {choice.column for choice in choices if choice.route == DROP}:
        features = [fitted for fitted in features if dropped.isdisjoint(fitted.part.inputs)]
        if not features:
            raise InputError("With the crowd's features dropped, no feature is left to release.")
        reference = cross_validate(project, features)
    return features, reference, people, choices


def _store(fit: Fit, manifest: Manifest, model: Model, inputs: pd.DataFrame) -> str:
    name = f"{fit.release.project.folder}/releases/{uuid.uuid4().hex}.zip"
    return default_storage.save(name, ContentFile(pack(fit, manifest, model, inputs)))


def _save(run: Run, release: Release) -> None:
    with run.fenced():
        if release.project.releases.filter(number=release.number).exists():
            raise InputError("Another release was made at the same time. Try again.")
        release.save()
        run.done({"release": release.number})


def _split(project: Project) -> str:
    if project.time_column:
        return f"in order of “{project.time_column}”, each trained on the past alone"
    if project.group_column:
        return f"with the rows of each “{project.group_column}” kept together"
    return "split at random"
