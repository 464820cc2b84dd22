"""Features that look too much like the target to be trusted without a person's word.

Strength alone would hold every good feature of an easy problem. What sets a noisy copy apart is
that, among rows with the same target, it has nothing to do with what the other features say.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from flockstep_features.reference.encoding import Floats
from flockstep_features.verdicts.accepted import Member, Profile
from flockstep_features.verdicts.binning import Binned, bin_values
from flockstep_features.verdicts.identities import Identities
from flockstep_features.verdicts.layout import Layout
from flockstep_features.verdicts.strength import (
    correlation,
    explained,
    joint_strength,
    marks_a_class,
    strength,
)
from flockstep_platform.tables.schema import Task

SUSPECT = 0.72  # r = 0.85
SUSPECT_LABEL = 0.53  # a copy of the classes that is wrong in one row of ten
SUSPECT_INPUT = 0.79  # a copy with r = 0.9, give or take
CERTAIN = 0.93
PERFECT = 0.98
MODEL_LAG = 0.15
TWIN_LAG = 0.02
MIN_PARTIAL = 0.2
PARTIAL_Z = 3.5
STRONG_PARTIAL = 0.4  # more than a second reading of the target would show
MIN_ROWS = 30


class Provenance(Enum):
    """Where a feature's information comes from, which says how a leak could have got in."""

    NEW_COLUMNS = auto()  # it reads a column that the model doesn't use, or that is in doubt
    ACCEPTED_COLUMNS = auto()  # it only rearranges what the model already has
    FORMULA = auto()  # the same, and two or more of its columns are telling alone
    CROWD = auto()  # people answered by looking at the item


@dataclass(frozen=True)
class Suspicion:
    """The grounds for one, which need not be enough: see `is_leak`."""

    strength: float  # R² of the feature alone
    strongest: Profile | None  # the column that has it; None if it takes them all
    partner: str | None  # a table column with which it gives the target exactly
    is_label: bool = False  # it has as many values as the target has classes
    marks_a_class: bool = False


@dataclass(frozen=True)
class Others:
    """The features that a suspect is set beside."""

    members: Sequence[Member]
    scores: Floats  # their model's, raw, on the layout's rows


def examine(layout: Layout, identities: Identities, profiles: Sequence[Profile]) -> Suspicion:
    strongest = max((_alone(layout, p) for p in profiles), key=lambda found: found.strength)
    partner = next(filter(None, (identities.partner(p.column) for p in profiles)), None)
    joint = joint_strength(layout, profiles)
    if joint >= max(CERTAIN, strongest.strength):
        return Suspicion(joint, None, partner)
    marks = any(marks_a_class(layout, p.binned) for p in profiles)
    return replace(strongest, partner=partner, marks_a_class=marks)


def _alone(layout: Layout, profile: Profile) -> Suspicion:
    is_label = profile.fingerprint.levels == layout.problem.n_classes
    return Suspicion(strength(layout, profile), profile, None, is_label)


def is_suspect(suspicion: Suspicion) -> bool:
    bar = SUSPECT_LABEL if suspicion.is_label else SUSPECT
    return suspicion.partner is not None or suspicion.marks_a_class or suspicion.strength >= bar


def is_blatant(suspicion: Suspicion) -> bool:
    """Enough to doubt what is built on a column that nobody has questioned yet."""
    return bool(suspicion.partner) or suspicion.marks_a_class or suspicion.strength >= SUSPECT_INPUT


def is_leak(
    layout: Layout,
    suspicion: Suspicion,
    provenance: Provenance,
    others: Others,
    twin: Member | None = None,
) -> bool:
    if not is_suspect(suspicion):
        return False
    if twin and any(strength(layout, p) > suspicion.strength - TWIN_LAG for p in twin.profiles):
        return False  # it owes its strength to the accepted feature that it resembles
    if provenance is Provenance.CROWD:
        return suspicion.strength >= PERFECT
    if not others.members:
        return True
    lead = suspicion.strength - explained(layout.targets, layout.errors(others.scores))
    if provenance is not Provenance.NEW_COLUMNS:  # unless labels were written into its source
        return suspicion.strength >= PERFECT and lead > MODEL_LAG
    exact = suspicion.partner or suspicion.marks_a_class
    if exact or suspicion.strongest is None or suspicion.strength >= CERTAIN:
        return True
    binned = suspicion.strongest.binned
    partial = _partial_with_model(layout, binned, others.scores)
    separate_cause = partial < 0  # where it is high, the others had less to add
    same_story = partial > (0 if lead < MODEL_LAG else STRONG_PARTIAL)
    return not (separate_cause or same_story or _measures_the_item(layout, binned, others.members))


def _partial_with_model(layout: Layout, binned: Binned, scores: Floats) -> float:
    """Positive if the column and the model point the same way."""
    known = binned.codes < binned.n_bins
    targets = layout.targets[known]
    if binned.categorical:
        views = [binned.means(target)[binned.codes][known] for target in layout.targets.T]
    else:
        views = [binned.codes[known].astype(np.float64)] * targets.shape[1]
    agreement = [correlation(view, target) for view, target in zip(views, targets.T, strict=True)]
    output = int(np.abs(agreement).argmax())
    partial = _partial(layout, known, views[output], scores[known, output])
    return partial * float(np.sign(agreement[output]))


def _measures_the_item(layout: Layout, binned: Binned, members: Sequence[Member]) -> bool:
    """Whether, within classes, it moves closely with a column that is above suspicion.

    A model that is sure of the class has no scores left to vary, so the columns are asked. For a
    numeric target they are not: a tax on the price moves with whatever sets its rate.
    """
    if layout.problem.task is Task.NUMERIC or binned.categorical:
        return False
    for other in (p for member in members for p in member.profiles if not p.binned.categorical):
        known = (binned.codes < binned.n_bins) & (other.binned.codes < other.binned.n_bins)
        ours, theirs = (b.codes[known].astype(np.float64) for b in (binned, other.binned))
        close = abs(_partial(layout, known, ours, theirs)) > STRONG_PARTIAL
        if close and not is_suspect(_alone(layout, other)):
            return True
    return False


def _partial(layout: Layout, known: NDArray[np.bool_], ours: Floats, theirs: Floats) -> float:
    """The correlation of ranks among the `known` rows of like target; 0 unless it is clear."""
    if len(ours) < MIN_ROWS:
        return 0.0
    classes = layout.problem.task is not Task.NUMERIC
    alike = bin_values(layout.y[known].astype(np.float64), categorical=classes)

    def within(values: Floats) -> Floats:
        ranks = bin_values(values, categorical=False).codes.astype(np.float64)
        return ranks - alike.means(ranks)[alike.codes]

    partial = correlation(within(ours), within(theirs))
    n_units = len(np.unique(layout.units[known]))
    return partial if abs(partial) > max(MIN_PARTIAL, PARTIAL_Z / np.sqrt(n_units)) else 0.0
