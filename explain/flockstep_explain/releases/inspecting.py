"""Each feature's effect, the weak slices and the open warnings, from development rows alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from flockstep.checks.confined import clean
from flockstep.predicting.out_of_fold import Fitted
from flockstep.releasing.conclusions import left_out, may_leak
from flockstep.releasing.fitting import Model
from flockstep.stats.estimates import Estimate
from flockstep_explain.releases.findings import ReleasedFeature, Slice
from flockstep_explain.vocabulary.loading import notation_of, table_rows
from flockstep_explain.workbench.analysis.direction import Direction
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.reports.effects import CURVE_ROWS, effect_of, sweep
from flockstep_explain.workbench.snapshots import search_slices
from flockstep_features.models import Feature, Status
from flockstep_platform.models import Project

TRACED = 40  # features whose effect is described, beside all that were contributed
CURVE_WORK = 6_000_000  # rows times the strong model's trees times the features traced
FEWEST_CURVE_ROWS = 50


def describe_features(bench: Bench, strong: Model | None) -> list[ReleasedFeature]:
    """The most important first. `strong` is the bench's model, unless that is the quick one."""
    vocabulary, described = bench.vocabulary, []
    sizes = np.abs(bench.sample_contributions).mean(axis=2)
    leading = np.argsort(-sizes.max(axis=0), kind="stable")[:TRACED]
    for position, feature in enumerate(bench.features):
        output = int(sizes[:, position].argmax())  # the class that it affects most
        size = float(sizes[output, position])
        judged = feature.gain is not None and not feature.companions  # a group's gain isn't its own
        effect = f"It is not among the {TRACED} most important. The workbench shows its effect."
        traced = position in leading or not feature.baseline
        if traced and strong:
            effect = _strong_effect(bench, strong, position, output)
        elif traced:
            effect = effect_of(
                bench, sweep(bench, bench.leading_part(position)), output, {}
            ).sentence
        rounded_away = strong and size and bench.size(size) == bench.size(0)
        described.append(
            ReleasedFeature(
                id=feature.pk,
                name=vocabulary.terms[position].name if feature.column_id else feature.name,
                version=feature.version,
                description=feature.description,
                origin=feature.origin,
                credit=feature.marked_credit,
                baseline=feature.baseline,
                gain=Estimate(feature.gain or 0, feature.gain_error or 0) if judged else None,
                importance=size / (float(sizes.max()) or 1),
                size="a tiny amount" if rounded_away else bench.size(size),
                effect=effect,
                readable=feature.readable,
            )
        )
    return sorted(described, key=lambda feature: -feature.importance)


def _strong_effect(bench: Bench, model: Model, position: int, output: int) -> str:
    """A flat curve doesn't show that a feature is unused: effects may cancel out, or be rare."""
    fitted, contributions = model.features[position], bench.sample_contributions
    if [clean(column.name, 200) for column in fitted.part.outputs] != fitted.shown:
        return "Its columns differ from those that it was judged with, so no trend is given."
    trees = model.final.rounds * len(model.final.base)
    rows = CURVE_WORK // max(trees * min(len(model.features), TRACED), 1)
    swept = sweep(
        bench, bench.leading_part(position), min(max(rows, FEWEST_CURVE_ROWS), CURVE_ROWS)
    )
    effect = effect_of(bench, swept, output, {})
    together = list(map(bench.position_of, bench.moving_together(position)))
    if effect.direction is Direction.FLAT and contributions[:, together].any():
        return (
            f"The {bench.outcome(output)} shows no overall trend with “{effect.name}”, but the "
            "model uses this feature, and it can matter for single rows."
        )
    return effect.sentence


def find_slices(bench: Bench, fitted: Fitted) -> list[Slice]:
    """`fitted` is the quick model on the folds, since errors must be measured out of fold."""
    slices = []
    for found in search_slices(bench.project, fitted):
        columns = {test.column: bench.columns[test.column] for test in found.conditions}
        table = table_rows(bench.project, list(columns.values()), fitted.shuffled)
        tests = [(test, table[test.column]) for test in found.conditions]
        words = [test.text(values, notation_of(columns[test.column])) for test, values in tests]
        inside = np.logical_and.reduce([test.holds(values) for test, values in tests])
        slices.append(Slice(" and ".join(words), float(inside.mean()), found.loss_ratio))
    return slices


def open_warnings(project: Project, features: Sequence[Feature]) -> Iterator[str]:
    for feature in features:
        if feature.leak_concern:
            yield may_leak(feature.name, feature.leak_concern)
        if feature.pruning_reason:
            yield f"“{feature}” may be redundant. {feature.pruning_reason}"
    yield from left_out(project.features.filter(status=Status.HELD).listed().count())
