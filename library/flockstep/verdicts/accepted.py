"""The accepted set, prepared once so that each candidate is compared with it in milliseconds."""

import copy
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Column, Floats, encode
from flockstep.model.values import FeatureValues
from flockstep.stats.binning import Binned, bin_values
from flockstep.tables.schema import Task
from flockstep.verdicts.duplicates import Fingerprint, fingerprint
from flockstep.verdicts.layout import Layout

Singles = NDArray[np.float32]
Origin = Literal["column", "crowd", "code"]

SAMPLE_ROWS = 6000
ERROR_CLIP = 3.0
VARIANCE_FLOOR = 0.2
SCORE_SUMMARIES = 4


@dataclass(frozen=True)
class Profile:
    """One column of a feature, with summaries that depend on its values alone."""

    column: Column
    fingerprint: Fingerprint
    binned: Binned  # of the layout's rows, out of fold

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha256(bytes([self.column.categorical]))
        for values in self.column.versions:
            digest.update(np.ascontiguousarray(values).data)
        return digest.digest()


@dataclass(frozen=True)
class Member:
    """A feature as the judge sees it: an accepted one, or a candidate."""

    id: int
    name: str
    profiles: tuple[Profile, ...]
    inputs: tuple[str, ...] = ()  # the columns that it reads
    origin: Origin = "code"
    suspected: bool = False  # accepted, though it may be a leak

    @property
    def digest(self) -> str:
        """Equal for equal values, whatever the feature is called."""
        return hashlib.sha256(b"".join(p.digest for p in self.profiles)).hexdigest()[:16]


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
    """The accepted features, and their model's residuals. Arrays follow the layout's rows."""

    def __init__(self, layout: Layout, members: Sequence[Member], scores: Floats) -> None:
        self.layout = layout
        self.all_scores = scores  # of every development row
        self.scores = scores[layout.rows]
        self.loss_left = layout.yardstick.losses(scores).mean() / layout.yardstick.prior_loss
        self.gradients, self.hessians = self._derivatives()
        n_rows = len(layout.rows)
        self.sample = np.sort(np.random.default_rng(0).permutation(n_rows)[:SAMPLE_ROWS])

        centred = self.scores - self.scores.mean(axis=0)
        self._leading = centred[:, np.argsort(-centred.std(axis=0))[:SCORE_SUMMARIES]].T
        # One standardised number a row for the model's score, and then for each column.
        self.summaries = np.array([*map(_standardised, self._leading)], np.float32)
        if not members:  # the scores are then each fold's mean target, which says nothing of a row
            self.summaries[:] = 0
        self.members: tuple[Member, ...] = ()
        self.columns: list[tuple[Member, Profile]] = []
        self.sample_codes: list[NDArray[np.uint8]] = []
        self._add(members)

    def knowing(self, member: Member) -> "AcceptedSet":
        """A copy with the same residuals, in which this feature's information counts as known."""
        wider = copy.copy(self)
        wider._add([member])
        return wider

    def _add(self, members: Sequence[Member]) -> None:
        added = [(member, p) for member in members for p in member.profiles]
        self.members, self.columns = (*self.members, *members), self.columns + added
        self.sample_codes = self.sample_codes + [p.binned.codes[self.sample] for _, p in added]
        known = len(self.summaries)
        summaries = np.empty((known + len(added), len(self.scores)), np.float32)
        summaries[:known] = self.summaries
        for j, binned in enumerate((p.binned for _, p in added), start=known):
            by_bin = (
                binned.means(self._leading[0]) if binned.categorical else binned.normal_scores()
            )
            summaries[j] = _standardised(by_bin[binned.codes])
        self.summaries = summaries
        self.summary_gram = (summaries @ summaries.T).astype(np.float64)

    def _derivatives(self) -> tuple[Singles, Singles]:
        """The gradient and Hessian of each row's log-likelihood, as (rows, outputs).

        Both are with respect to the raw score. The Hessian is its diagonal, with the sign flipped.
        """
        errors, task = self.layout.errors(self.scores), self.layout.problem.task
        if task is Task.NUMERIC:
            reach = ERROR_CLIP * np.sqrt(np.mean(errors**2))
            errors = np.clip(errors, -reach, reach)
            errors /= float(np.sqrt(np.mean(errors**2))) or 1.0
            # Residuals often grow with the prediction, so weight rows by their inverse variance.
            sizes = bin_values(self.scores[:, 0], categorical=False, limit=8)
            variances = sizes.means(errors[:, 0] ** 2)[sizes.codes, None]
            hessians = (1 + VARIANCE_FLOOR) / (variances + VARIANCE_FLOOR)
            gradients = hessians * errors
        elif task is Task.BINARY:
            chances = self.layout.targets - errors
            gradients, hessians = errors, chances * (1 - chances)
        else:  # the K classes' residuals sum to 0, so use their K - 1 principal components
            chances = self.layout.targets - errors
            mixtures = np.linalg.eigh(errors.T @ errors)[1][:, 1:]
            gradients = errors @ mixtures
            hessians = np.maximum(chances @ mixtures**2 - (chances @ mixtures) ** 2, 0)
        return gradients.astype(np.float32), hessians.astype(np.float32)


def _standardised(values: Floats) -> Floats:
    return (values - float(values.mean())) / (float(values.std()) or 1.0)
