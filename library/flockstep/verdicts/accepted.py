"""The accepted set, prepared once so that each candidate is compared with it in milliseconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Column, Floats, encode
from flockstep.model.values import FeatureValues
from flockstep.stats.estimates import Estimate
from flockstep.tables.schema import Task
from flockstep.verdicts.binning import Binned, bin_values
from flockstep.verdicts.duplicates import Fingerprint, fingerprint
from flockstep.verdicts.layout import Layout

Singles = NDArray[np.float32]
Origin = Literal["column", "crowd", "code"]

SAMPLE_ROWS = 6000
ERROR_CLIP = 3.0
VARIANCE_FLOOR = 0.2
SCORE_SUMMARIES = 4
LEADERS = 4
FEW_LEVELS = 32


@dataclass(frozen=True)
class Profile:
    """One column of a feature, with what is worked out from its values alone."""

    column: Column
    fingerprint: Fingerprint
    binned: Binned  # of the layout's rows, out of fold


@dataclass(frozen=True)
class Member:
    """A feature as the judge sees it: an accepted one, or a candidate."""

    id: int
    name: str
    profiles: tuple[Profile, ...]
    inputs: tuple[str, ...] = ()  # the columns that it reads
    origin: Origin = "code"
    suspected: bool = False  # accepted, though it may be a leak


def profile(layout: Layout, values: FeatureValues) -> tuple[Profile, ...]:
    return tuple(
        Profile(
            column,
            fingerprint(column),
            bin_values(layout.out_of_fold(column), categorical=column.categorical),
        )
        for column in encode(values)
    )


class AcceptedSet:
    """The members, and what their model still gets wrong. Arrays follow the layout's rows."""

    def __init__(self, layout: Layout, members: Sequence[Member], scores: Floats) -> None:
        self.layout = layout
        self.members = tuple(members)
        self.all_scores = scores  # of every development row
        self.scores = scores[layout.rows]
        self.columns = [(member, p) for member in members for p in member.profiles]
        self.loss_left = layout.yardstick.losses(scores).mean() / layout.yardstick.prior_loss
        self.slopes, self.curvatures, self.spread = self._derivatives()
        self.summaries = self._summaries()
        self.summary_gram = (self.summaries @ self.summaries.T).astype(np.float64)
        self.leaders = self._leaders()
        n_rows = len(layout.rows)
        self.sample = np.sort(np.random.default_rng(0).permutation(n_rows)[:SAMPLE_ROWS])
        self.sample_codes = np.array([p.binned.codes[self.sample] for _, p in self.columns])
        self.refitted: dict[bytes, Estimate] = {}  # candidates' gains, by a digest of their values

    def _derivatives(self) -> tuple[Singles, Singles, float]:
        """Each row's log-likelihood's slope and curvature, and the unit of score they are in."""
        errors = self.layout.errors(self.scores)
        if self.layout.problem.task is Task.NUMERIC:
            reach = ERROR_CLIP * np.sqrt(np.mean(errors**2))
            errors = np.clip(errors, -reach, reach)
            spread = float(np.sqrt(np.mean(errors**2))) or 1.0
            # Errors often grow with the prediction, and the rows with smaller ones say more.
            sizes = bin_values(self.scores[:, 0], categorical=False, limit=8)
            variances = sizes.means((errors[:, 0] / spread) ** 2)[sizes.codes, None]
            weights = (1 + VARIANCE_FLOOR) / (variances + VARIANCE_FLOOR)
            return (
                (weights * errors / spread).astype(np.float32),
                weights.astype(np.float32),
                spread,
            )
        chances = self.layout.targets - errors
        return errors.astype(np.float32), (chances * (1 - chances)).astype(np.float32), 1.0

    def _summaries(self) -> Singles:
        """One standardised number a row for each column and for the model's score, (p, rows)."""
        scores = self.scores - self.scores.mean(axis=0)
        scores = scores[:, np.argsort(-scores.std(axis=0))[:SCORE_SUMMARIES]].T
        summaries = np.empty((len(self.columns) + len(scores), len(self.scores)), np.float32)
        for j, (_, p) in enumerate(self.columns):
            by_bin = p.binned.means(scores[0]) if p.binned.categorical else p.binned.normal_scores()
            summaries[j] = _standardised(by_bin[p.binned.codes])
        for j, score in enumerate(scores, start=len(self.columns)):
            # Without features, scores differ only by each fold's prior, which mirrors its labels.
            summaries[j] = _standardised(score) if self.columns else 0
        return summaries

    def _leaders(self) -> list[Binned]:
        """The columns whose bins the model's scores differ most between, coarsely binned."""
        columns = [
            b.coarsened(FEW_LEVELS if b.categorical or b.n_bins <= FEW_LEVELS else 8)
            for b in (p.binned for _, p in self.columns)
        ]
        scores = (self.scores - self.scores.mean(axis=0)).T[:SCORE_SUMMARIES].copy()
        columns.sort(key=lambda b: -sum(b.counts @ b.means(score) ** 2 for score in scores))
        return columns[:LEADERS]


def _standardised(values: Floats) -> Floats:
    return (values - float(values.mean())) / (float(values.std()) or 1.0)
