"""Fits of a project's stored features, for one revision of its accepted set."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import pandas as pd
from django.core.files.storage import default_storage

from flockstep_explain.models import Board
from flockstep_features.models import Feature
from flockstep_features.reference.encoding import Column, Floats, build_design, encode
from flockstep_features.reference.model import fit_design
from flockstep_features.score_cache import stored_scores
from flockstep_features.store import load_accepted, load_values
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem
from flockstep_platform.storage import load_frame, save_frame


class Outdated(Exception):
    """The accepted set has changed, and with that a newer job was started."""


def key_of(features: Iterable[Feature]) -> str:
    """Equal for the same values in the same order, which give the same fit."""
    return hashlib.sha256(repr([feature.values_key for feature in features]).encode()).hexdigest()


class Fitting:
    def __init__(self, run: Run) -> None:
        assert run.job.project is not None
        self.run, self.project = run, run.job.project
        self.revision, self.accepted = load_accepted(self.project)
        self.baseline = [feature for feature in self.accepted if feature.baseline]
        self.problem = load_problem(self.project)
        self.board = Board.objects.get_or_create(project=self.project)[0]
        self._columns: dict[int, tuple[Column, ...]] = {}

    def columns(self, feature: Feature) -> tuple[Column, ...]:
        if feature.pk in self._columns:
            return self._columns[feature.pk]
        columns = encode(load_values(self.project, feature))
        if feature in self.accepted:
            self._columns[feature.pk] = columns
        return columns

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

    def fit(self, features: Sequence[Feature]) -> Floats:
        """Out-of-fold scores."""
        if self.board.baseline_key == self._key_with_rows(features):
            try:
                return load_frame(self.board.baseline_file).to_numpy()
            except FileNotFoundError:  # a newer refresh has replaced it
                pass
        design = build_design(len(self.problem.y), [self.columns(f) for f in features])
        return fit_design(self.problem, design).scores

    @cached_property
    def scores(self) -> Floats:
        """The accepted set's out-of-fold scores."""
        stored = stored_scores(self.project, self.accepted)
        return self.fit(self.accepted) if stored is None else stored

    def keep_baseline(self, scores: Floats) -> None:
        """Every later headline is compared with these, row by row."""
        if (key := self._key_with_rows(self.baseline)) == self.board.baseline_key:
            return
        old, frame = self.board.baseline_file, pd.DataFrame(scores).rename(columns=str)
        self.board.baseline_file = save_frame(f"{self.project.folder}/baseline", frame)
        with self.saving("baseline_key", "baseline_file"):
            self.board.baseline_key = key
        if old:
            default_storage.delete(old)

    def _key_with_rows(self, features: Iterable[Feature]) -> str:
        """A fit of no features at all still depends on the rows and their labels."""
        return hashlib.sha256((self.project.splits_file + key_of(features)).encode()).hexdigest()
