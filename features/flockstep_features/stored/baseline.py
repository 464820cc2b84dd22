"""The baseline: the features that a project started with, which every gain is measured from.

A contribution must not get credit for standing in for one of them. So a replacement takes the
original's place, and a column that was pruned because others now cover it still counts.
"""

from collections.abc import Sequence

from flockstep.reviewing import baseline_heirs
from flockstep_features.models import Feature, Status
from flockstep_platform.models import Project


def load_baseline(project: Project, accepted: Sequence[Feature]) -> list[Feature]:
    """In the order in which the model takes them."""
    retired = project.features.filter(baseline=True, status=Status.RETIRED)
    pruned = [
        feature
        for feature in retired.select_related("column")
        if "redundant" in feature.flags and feature.column and feature.column.is_readable
    ]
    return sorted([*(f for f in accepted if f.baseline), *pruned], key=lambda f: f.pk)


def pass_on_place(original: Feature, replacement: Feature | None) -> None:
    """As `original` is retired, its replacement and any accepted duplicates take its place."""
    twins = original.project.features.filter(twin=original).accepted()
    for heir in baseline_heirs(original, replacement, twins):
        heir.baseline = True
        heir.save(update_fields=["baseline"])
        # With an heir in the baseline, `load_baseline` must not count the original too.
        original.flags = [flag for flag in original.flags if flag != "redundant"]
