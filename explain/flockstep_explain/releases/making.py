"""The job that makes a release. Everything is fitted and frozen before the holdout is opened."""

import math
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from flockstep.release.manifest import Manifest
from flockstep_explain.metric_names import Metric
from flockstep_explain.readable.loading import load_vocabulary
from flockstep_explain.releases import inspecting, scoring
from flockstep_explain.releases.crowd_routes import choose_route, with_stand_ins
from flockstep_explain.releases.findings import (
    DROP,
    PEOPLE,
    STAND_IN,
    CrowdChoice,
    Findings,
    NeededColumn,
    Scores,
)
from flockstep_explain.releases.fitting import (
    FittedFeature,
    Model,
    cross_validate,
    fit_feature,
    fit_model,
)
from flockstep_explain.releases.holdout import Opened, open_holdout
from flockstep_explain.releases.models import Release
from flockstep_explain.releases.packing import build_manifest, pack
from flockstep_explain.releases.services import (
    NOTHING_ACCEPTED,
    holdout_openings,
    released_crowd_columns,
)
from flockstep_explain.services import metric_of
from flockstep_features.crowd_columns import CrowdColumn, crowd_columns
from flockstep_features.estimates import Z_95
from flockstep_features.reference.parallel import parallel_map
from flockstep_features.store import load_accepted
from flockstep_platform.errors import InputError
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project
from flockstep_platform.projects.store import development_rows
from flockstep_platform.tables.wording import count

MANY_OPENINGS = 5


def make_release(run: Run, *, note: str, crowd: dict[str, str]) -> None:
    """`crowd` has the route that the reviewer chose for some of the crowd's columns."""
    project = run.job.project
    assert project is not None
    revision, accepted = load_accepted(project)
    columns = [column for column in project.columns.defer("profile") if column.is_readable]
    table, metric = development_rows(project, columns), metric_of(project)

    run.progress(0.05, "Fitting the features")
    features = parallel_map(lambda feature: fit_feature(project, feature, table), accepted)
    run.progress(0.25, "Fitting the model")
    model, people, choices = _fit_model(run, project, features, table, crowd)
    routes = {choice.column: choice.route for choice in choices}
    answered = [column for column in people if routes[column.name] == STAND_IN]
    out_of_fold = with_stand_ins(model.reference, model.features, table, answered)
    starting = [fitted for fitted in model.features if fitted.feature.baseline]
    baseline = model
    if len(starting) < len(model.features):
        baseline = fit_model(starting, cross_validate(project, starting))

    run.progress(0.65, "Measuring each feature's effect")
    released = [fitted.feature for fitted in model.features]
    vocabulary, explained = (
        load_vocabulary(project, released),
        inspecting.explained(model.reference),
    )
    described = inspecting.describe_features(project, released, explained, vocabulary)
    slices = inspecting.find_slices(project, explained)
    stand_ins = [column.stand_in for column in answered if column.stand_in]
    number = project.releases.count() + 1
    manifest = build_manifest(project, number, model, stand_ins, vocabulary)
    problem = model.reference.problem
    validated = scoring.scores_of(problem, metric.key, out_of_fold, baseline.reference.scores)

    opened = sealed = None
    if holdout := scoring.holdout_problem(project):
        run.progress(0.9, "Scoring the holdout")
        opened = open_holdout(project, holdout, model, baseline, people)
        sealed = scoring.scores_of(holdout, metric.key, opened.scores, opened.baseline)
    opening = holdout_openings(project) + bool(opened)
    warnings = [
        *inspecting.open_warnings(project, model.features),
        *(_holdout_warnings(opened, opening, people, routes) if opened else ()),
        *(_shortfall(validated, sealed, metric) if sealed else ()),
    ]
    findings = Findings(
        target=vocabulary.target.name,
        metric=metric.key,
        metric_label=metric.label,
        metric_meaning=metric.meaning,
        summary=_summary(validated, sealed, metric),
        training_rows=len(table),
        folds=len(problem.folds),
        split=_split(project),
        rounds=model.final.booster.current_iteration(),
        cross_validated=validated,
        holdout=sealed,
        holdout_opening=opening,
        features=described,
        crowd=choices,
        warnings=warnings,
        slices=slices,
        inputs=[NeededColumn(c.name, c.type, c.name in manifest.optional) for c in manifest.inputs],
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
        findings=asdict(findings),
        splits_key=scoring.splits_key(project),
        scores_file=scoring.save_scores(project, out_of_fold, opened.scores if opened else None),
    )
    _save(run, release, manifest, model)


def _fit_model(
    run: Run,
    project: Project,
    features: Sequence[FittedFeature],
    table: pd.DataFrame,
    wishes: dict[str, str],
) -> tuple[Model, list[CrowdColumn], list[CrowdChoice]]:
    """A feature that reads a dropped crowd column is dropped with it."""
    if not features:
        raise InputError(NOTHING_ACCEPTED)
    reference = cross_validate(project, features)

    people, choices = crowd_columns(run, released_crowd_columns(project)), []
    for done, column in enumerate(people):
        run.progress(0.4 + 0.2 * done / len(people), "Weighing the crowd's features")
        wish = wishes.get(column.name, "")
        choices.append(choose_route(project, column, wish, features, reference, table))
    if dropped := {choice.column for choice in choices if choice.route == DROP}:
        features = [fitted for fitted in features if dropped.isdisjoint(fitted.part.inputs)]
        if not features:
            raise InputError("With the crowd's features dropped, no feature is left to release.")
        reference = cross_validate(project, features)
    return fit_model(features, reference), people, choices


def _save(run: Run, release: Release, manifest: Manifest, model: Model) -> None:
    name = f"{release.project.folder}/releases/{uuid.uuid4().hex}.zip"
    release.file = default_storage.save(name, ContentFile(pack(release, manifest, model)))
    with run.fenced():
        if release.project.releases.filter(number=release.number).exists():
            raise InputError("Another release was made at the same time. Try again.")
        release.save()
        run.done({"release": release.number})


def _summary(validated: Scores, sealed: Scores | None, metric: Metric) -> str:
    where = f"On the {count(sealed.rows, 'holdout row')}" if sealed else "In cross-validation"
    change = (sealed or validated).change
    return scoring.change_sentence(
        change, metric, subject=f"{where}, this release", other="the baseline"
    )


def _split(project: Project) -> str:
    if project.time_column:
        return f"in order of “{project.time_column}”, each trained on the past alone"
    if project.group_column:
        return f"with the rows of each “{project.group_column}” kept together"
    return "dealt at random"


def _holdout_warnings(
    opened: Opened, opening: int, people: Sequence[CrowdColumn], routes: dict[str, str]
) -> Iterator[str]:
    for name in opened.failed:
        yield (
            f"“{name}” failed on the holdout, where it was scored as missing, and may fail on new "
            "rows. Its error is withheld, since it could quote sealed rows."
        )
    for column in people:
        if routes[column.name] == PEOPLE:
            used = "a stand-in's answers" if column.stand_in else "no answers"
            yield (
                f"Nobody labels the holdout, so its score uses {used} to “{column.name}”. "
                "The cross-validated score uses people's."
            )
    if opening >= MANY_OPENINGS:
        yield (
            f"The holdout has been opened {opening} times. If its scores have guided choices, "
            "they are now too hopeful."
        )


def _shortfall(validated: Scores, sealed: Scores, metric: Metric) -> Iterator[str]:
    behind = (validated.score.value - sealed.score.value) * (1 if metric.higher_is_better else -1)
    if behind > Z_95 * math.hypot(validated.score.error, sealed.score.error):
        yield (
            "The holdout scores clearly worse than cross-validation. Its rows may differ from "
            "the rest, or features may have been tuned to the folds. Trust the holdout."
        )
