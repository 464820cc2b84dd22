"""A project's `Judge` and prepared features, cached in this process between verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd

from flockstep.model.design import Floats
from flockstep.model.values import FeatureValues
from flockstep.tables.schema import Kind, Use
from flockstep.verdicts.accepted import Member
from flockstep.verdicts.accepted import Origin as MemberOrigin
from flockstep.verdicts.judge import Judge
from flockstep_features.models import Feature, Origin
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_features.stored.designs import design_of
from flockstep_features.stored.fits import reference_of, stored_scores
from flockstep_features.stored.values import load_values
from flockstep_platform.models import Project
from flockstep_platform.projects.store import development_rows, load_problem


def bench_of(project: Project) -> "Bench":
    return _bench(project, project.splits_file, project.version)


class Bench:
    def __init__(self, project: Project) -> None:
        self.project = project
        columns = project.columns.exclude(use=Use.TARGET).defer("profile")
        self.judge = Judge(
            load_problem(project),
            _Table(project),
            numbers=[c.name for c in columns if c.kind == Kind.NUMBER and not c.file],
            exempt={c.name for c in columns if c.use == Use.TIME or c.kind == Kind.IMAGE},
            related=self._related,
        )
        self.leaks = lru_cache(maxsize=1)(self.judge.leaks)
        self._members: dict[tuple[int, tuple[str, ...]], Member] = {}

    def member(self, feature: Feature, values: FeatureValues) -> Member:
        origin: MemberOrigin = "code" if feature.column_id is None else "column"
        return self.judge.member(
            feature.pk,
            feature.name,
            values,
            inputs=feature.inputs,
            origin="crowd" if feature.origin == Origin.CROWD else origin,
        )

    def accepted(self, features: Sequence[Feature]) -> list[Member]:
        known = self._members
        self._members = members = {
            (f.pk, f.values_key): known.get((f.pk, f.values_key))
            or self.member(f, load_values(self.project, f))
            for f in features
        }
        return [
            replace(member, name=feature.name, suspected=bool(feature.leak_concern))
            for feature, member in zip(features, members.values(), strict=True)
        ]

    def scores(self, features: Sequence[Feature]) -> Floats:
        """Out-of-fold scores from the stored fit, so that each process needn't fit again."""
        if (scores := stored_scores(self.project, features)) is not None:
            return scores
        return reference_of(self.project, features, design_of(self.project, features)).scores

    def _related(self, names: Sequence[str]) -> pd.DataFrame:
        aggregates = Aggregates(self.project)
        return aggregates.many(aggregates.among(names))


class _Table(Mapping[str, "pd.Series[Any]"]):
    """The uploaded columns, each read when it is asked for."""

    def __init__(self, project: Project) -> None:
        self.project = project
        uploaded = project.columns.filter(file="").exclude(use=Use.TARGET).defer("profile")
        self.uploaded = {column.name: column for column in uploaded}

    def __getitem__(self, name: str) -> "pd.Series[Any]":
        return development_rows(self.project, [self.uploaded[name]])[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.uploaded)

    def __len__(self) -> int:
        return len(self.uploaded)


@lru_cache(maxsize=4)
def _bench(project: Project, splits_file: str, version: int) -> Bench:
    """`splits_file` and `version` are only cache keys: they change with the labels and rows."""
    return Bench(project)
