"""The baseline: the features that a project started with. Improvement is measured against them.

A contributor must not get credit for merely replacing a baseline feature. So a replacement joins
the baseline, and a column that was pruned as redundant still counts as part of it.
"""

from collections.abc import Sequence

from flockstep.reviewing import baseline_heirs
from flockstep_features.models import Feature, Status
from flockstep_platform.models import Project


def load_baseline(project: Project, accepted: Sequence[Feature]) -> list[Feature]:
    """The baseline's features, in the model's column order."""
    retired = project.features.filter(baseline=True, status=Status.RETIRED)
    pruned = [
        feature
        for feature in retired.select_related("column")
        if "redundant" in feature.flags and feature.column and feature.column.is_readable
    ]
    return sorted([*(f for f in accepted if f.baseline), *pruned], key=lambda f: f.pk)


def pass_on_place(original: Feature, replacement: Feature | None) -> None:
    """When a baseline feature is retired, add its replacement and duplicates to the baseline."""
    twins = original.project.features.filter(twin=original).accepted()
    for heir in baseline_heirs(original, replacement, twins):
        heir.baseline = True
        heir.save(update_fields=["baseline"])
        # With an heir in the baseline, `load_baseline` must not count the original too.
        original.flags = [flag for flag in original.flags if flag != "redundant"]
