"""Each feature's effect, the weak slices and the open warnings, from development rows alone."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from flockstep_explain.forest.explainer import explainer_for
from flockstep_explain.readable.contributions import (
    contribution_text,
    prediction_text,
    readable_contributions,
)
from flockstep_explain.readable.loading import Shown, columns_by_name, notation_of, table_rows
from flockstep_explain.readable.vocabulary import Vocabulary
from flockstep_explain.releases.findings import ReleasedFeature, Slice
from flockstep_explain.releases.fitting import FittedFeature
from flockstep_explain.workbench.analysis.direction import direction_of, direction_sentence
from flockstep_explain.workbench.analysis.fitted import Fitted
from flockstep_explain.workbench.analysis.grids import build_grid
from flockstep_explain.workbench.analysis.slices import weak_slices
from flockstep_explain.workbench.reports.effects import CURVE_ROWS
from flockstep_explain.workbench.snapshots import SEARCHED_ROWS
from flockstep_features.estimates import Estimate
from flockstep_features.models import Feature, Status
from flockstep_features.reference.losses import independent_units
from flockstep_features.reference.model import Reference
from flockstep_platform.models import Project
from flockstep_platform.tables.schema import Kind, Use
from flockstep_platform.tables.wording import count


def explained(reference: Reference) -> Fitted:
    explainers = [explainer_for(model.text) for model in reference.models]
    bases = np.array([model.base for model in reference.models])
    return Fitted(reference.problem, reference.design, explainers, bases, reference.scores)


def describe_features(
    project: Project, features: Sequence[Feature], fitted: Fitted, vocabulary: Vocabulary
) -> list[ReleasedFeature]:
    """The most important first."""
    raw = fitted.by_feature(fitted.sample_shap)
    base = fitted.scores[fitted.sample].T - raw.sum(axis=1)
    sizes = np.abs(readable_contributions(vocabulary, fitted.problem.task, base, raw)[1]).mean(2)
    shown, described = Shown(project, vocabulary, features, fitted.sample), []
    for position, feature in enumerate(features):
        output = int(sizes[:, position].argmax())  # the class that it bears on most
        size, judged = float(sizes[output, position]), feature.gain is not None
        described.append(
            ReleasedFeature(
                id=feature.pk,
                name=vocabulary.terms[position].name if feature.column_id else feature.name,
                version=feature.version,
                description=feature.description,
                origin=feature.origin,
                credit=feature.credit,
                baseline=feature.baseline,
                gain=Estimate(feature.gain or 0, feature.gain_error or 0) if judged else None,
                importance=size / (float(sizes.max()) or 1),
                size=contribution_text(vocabulary, size).removeprefix("+"),
                effect=_effect(fitted, shown, position, output),
            )
        )
    return sorted(described, key=lambda feature: -feature.importance)


def find_slices(project: Project, fitted: Fitted) -> list[Slice]:
    rows, columns = fitted.shuffled[:SEARCHED_ROWS], columns_by_name(project)
    searched = [
        column
        for column in columns.values()
        if column.is_readable
        and column.use != Use.ID
        and column.kind not in (Kind.TEXT, Kind.IMAGE)
    ]
    table, slices = table_rows(project, searched, rows), []
    for found in weak_slices(table, fitted.losses[rows], independent_units(fitted.problem)[rows]):
        tests = [(test, table[test.column]) for test in found.conditions]
        words = [test.text(values, notation_of(columns[test.column])) for test, values in tests]
        inside = np.logical_and.reduce([test.holds(values) for test, values in tests])
        slices.append(Slice(" and ".join(words), float(inside.mean()), found.loss_ratio))
    return slices


def open_warnings(project: Project, features: Sequence[FittedFeature]) -> Iterator[str]:
    for fitted in features:
        feature = fitted.feature
        if feature.leak_concern:
            yield f"“{feature}” may leak the target. {feature.leak_concern}"
        if feature.pruning_reason:
            yield f"“{feature}” may be redundant. {feature.pruning_reason}"
        if fitted.part.looks_back:
            yield f"“{feature}” reads earlier rows. Send new rows together with those before them."
        if re.search(r"(?<![\w.])hash\(", feature.source):
            yield (
                f"“{feature}” calls hash(), which differs from one Python process to the next. "
                "Start Python with PYTHONHASHSEED=0 before using load_release."
            )
    if held := project.features.filter(status=Status.HELD).listed().count():
        yield f"Left out while waiting for a reviewer: {count(held, 'held feature')}."


def _effect(fitted: Fitted, shown: Shown, position: int, output: int) -> str:
    """Of a feature whose columns mean different things, the weightiest is described."""
    vocabulary, columns = shown.vocabulary, list(fitted.design.groups[position])
    term, classes = vocabulary.terms[position], vocabulary.classes
    name, notation, values = term.name, term.notation, shown.axis(term.feature)
    if not term.one_hot and len(term.notations) > 1:
        index = int(fitted.column_weights[columns].argmax())
        notation, columns = term.notations[index], [columns[index]]
        name = f"{term.name}: {notation.name}"
        values = notation.axis(shown.frame(term.feature).iloc[:, index])
    grid, sample = build_grid(values, notation.amount), fitted.sample
    scale = 1.0 if classes else vocabulary.target.scale
    curves = fitted.ice(sample[:CURVE_ROWS], [(columns, sample[grid.donors])])
    curve = scale * curves[output].mean(axis=1)
    spread = abs(scale) * float(fitted.predictions[sample, output].std())
    outcome = f"predicted {vocabulary.target.name}"
    if classes:
        label = classes[1 if len(classes) == 2 else output]
        outcome = f"chance that {vocabulary.target.name} is “{label}”"
    write = partial(prediction_text, vocabulary)
    direction = direction_of(grid, curve, spread)
    return direction_sentence(grid, curve, direction, name=name, outcome=outcome, write=write)
