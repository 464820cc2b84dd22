"""Encode features' stored values as the model's design matrix."""

from collections.abc import Sequence

from flockstep.model.design import Column, Design, build_design, encode
from flockstep_features.models import Feature
from flockstep_features.stored.values import load_values
from flockstep_platform.models import Project


def columns_of(project: Project, feature: Feature) -> tuple[Column, ...]:
    return encode(load_values(project, feature))


def design_of(project: Project, features: Sequence[Feature]) -> Design:
    return build_design(project.n_development, [columns_of(project, f) for f in features])
