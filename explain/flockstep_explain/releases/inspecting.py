"""Each feature's effect, the weak slices and the open warnings, from development rows alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from flockstep.releasing.conclusions import left_out, may_leak
from flockstep.stats.estimates import Estimate
from flockstep_explain.releases.findings import ReleasedFeature, Slice
from flockstep_explain.vocabulary.loading import notation_of, table_rows
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.reports.effects import effect_of, sweep
from flockstep_explain.workbench.snapshots import search_slices
from flockstep_features.models import Feature, Status
from flockstep_platform.models import Project

TRACED = 40  # features whose effect is described, beside all that were contributed


def describe_features(bench: Bench) -> list[ReleasedFeature]:
    """The most important first."""
    vocabulary, described = bench.vocabulary, []
    sizes = np.abs(bench.sample_contributions).mean(axis=2)
    leading = np.argsort(-sizes.max(axis=0), kind="stable")[:TRACED]
    for position, feature in enumerate(bench.features):
        output = int(sizes[:, position].argmax())  # the class that it bears on most
        size = float(sizes[output, position])
        judged = feature.gain is not None and not feature.companions  # a group's gain isn't its own
        effect = f"It is not among the {TRACED} weightiest. The workbench shows its effect."
        if position in leading or not feature.baseline:
            effect = effect_of(
                bench, sweep(bench, bench.leading_part(position)), output, {}
            ).sentence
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
                size=bench.size(size),
                effect=effect,
                readable=feature.readable,
            )
        )
    return sorted(described, key=lambda feature: -feature.importance)


def find_slices(bench: Bench) -> list[Slice]:
    slices = []
    for found in search_slices(bench.project, bench.fitted):
        columns = {test.column: bench.columns[test.column] for test in found.conditions}
        table = table_rows(bench.project, list(columns.values()), bench.fitted.shuffled)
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
