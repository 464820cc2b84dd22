"""Saving and loading features' values."""

from functools import lru_cache

from flockstep.model.values import FeatureValues
from flockstep_features.models import Feature
from flockstep_platform.errors import TableChanged
from flockstep_platform.models import Project
from flockstep_platform.projects.store import development_rows
from flockstep_platform.storage.files import load_frame, save_frame

_frame = lru_cache(maxsize=256)(load_frame)


def save_values(project: Project, values: FeatureValues) -> list[str]:
    return [save_frame(f"{project.folder}/values", frame) for frame in values.frames]


def load_values(project: Project, feature: Feature) -> FeatureValues:
    """The stored values of a feature that `has_values`. No submitted code is run."""
    if feature.column is not None:
        return FeatureValues((development_rows(project, [feature.column]),))
    frames = tuple(_frame(name) for name in feature.values_files)
    if any(len(frame) != project.n_development for frame in frames):
        raise TableChanged
    return FeatureValues(frames)


def load_accepted(project: Project) -> tuple[int, list[Feature]]:
    """The accepted set together with the revision that it belongs to."""
    revisions = Project.objects.filter(pk=project.pk).values_list("revision", "version")
    while True:
        before = revisions.get()
        accepted = list(Feature.objects.filter(project=project).accepted())
        if revisions.get() == before:
            if before[1] != project.version:
                raise TableChanged
            return before[0], accepted
