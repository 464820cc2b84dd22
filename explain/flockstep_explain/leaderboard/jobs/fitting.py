"""Fits of a project's stored features, for one revision of its accepted set."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from flockstep.model.design import Column, Design, Floats, build_design
from flockstep.model.quick import fit_scores
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import Yardstick
from flockstep_explain.models import Board
from flockstep_features.models import Feature, Status
from flockstep_features.stored.baseline import load_baseline
from flockstep_features.stored.designs import columns_of
from flockstep_features.stored.fits import fit_key, stored_scores
from flockstep_features.stored.values import load_accepted
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem

KEPT_CELLS = 10_000_000  # the most score values that one job caches


class Outdated(Exception):
    """The accepted set has changed, and with that a newer job was started."""


class Fitting:
    def __init__(self, run: Run) -> None:
        assert run.job.project is not None
        self.run, self.project = run, run.job.project
        self.revision, self.accepted = load_accepted(self.project)
        self.baseline = load_baseline(self.project, self.accepted)
        self.problem = load_problem(self.project)
        self.board = Board.objects.get_or_create(project=self.project)[0]
        self._columns: dict[int, tuple[Column, ...]] = {}
        self._fits: dict[str, Floats] = {}

    def columns(self, feature: Feature) -> tuple[Column, ...]:
        if feature.pk in self._columns:
            return self._columns[feature.pk]
        columns = columns_of(self.project, feature)
        if feature.status == Status.ACCEPTED:
            self._columns[feature.pk] = columns
        return columns

    def design(self, features: Sequence[Feature]) -> Design:
        return build_design(len(self.problem.y), [self.columns(feature) for feature in features])

    def without(self, *feature_ids: int) -> list[Feature]:
        return [feature for feature in self.accepted if feature.pk not in feature_ids]

    def step(self, fraction: float, message: str) -> None:
        """Report progress, and stop if the work would be stale by the time it is done."""
        self.run.progress(fraction, message)
        if not Project.objects.filter(pk=self.project.pk, revision=self.revision).exists():
            raise Outdated

    @contextmanager
    def saving(self, *board_fields: str) -> Iterator[None]:
        with self.run.fenced():
            yield
            self.board.save(update_fields=[*board_fields, "updated_at"])

    def known_scores(self, features: Sequence[Feature]) -> Floats | None:
        """The out-of-fold scores of these features, if they can be had without a fit."""
        key = fit_key(self.project, features)
        return self._fits[key] if key in self._fits else stored_scores(self.project, features)

    def fit(self, features: Sequence[Feature]) -> Floats:
        """Out-of-fold scores. The chart, the gains and the prunings often ask for the same."""
        if (scores := self.known_scores(features)) is None:
            scores = fit_scores(self.problem, self.design(features))
            if len(self._fits) * scores.size < KEPT_CELLS:
                self._fits[fit_key(self.project, features)] = scores
        return scores

    def gain_of(self, feature: Feature) -> Estimate:
        """An accepted feature's gain, by a refit without it."""
        return self.yardstick.compare(before=self.fit(self.without(feature.pk)), after=self.scores)

    @cached_property
    def scores(self) -> Floats:
        """The accepted set's out-of-fold scores."""
        return self.fit(self.accepted)

    @cached_property
    def yardstick(self) -> Yardstick:
        return Yardstick(self.problem)
