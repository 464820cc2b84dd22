"""Features that look too much like the target to be trusted without a person's word.

Strength alone would hold every good feature of an easy problem. What sets a noisy copy apart is
that, among rows with the same target, it has nothing to do with what the other features say.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from flockstep_features.reference.encoding import Floats
from flockstep_features.verdicts.accepted import Member, Profile
from flockstep_features.verdicts.binning import Binned, bin_values
from flockstep_features.verdicts.identities import Identities
from flockstep_features.verdicts.layout import Layout
from flockstep_features.verdicts.strength import correlation, explained, joint_strength, strength
from flockstep_platform.tables.schema import Task

SUSPECT = 0.72  # r = 0.85
SUSPECT_LABEL = 0.53  # a copy of the classes that is wrong in one row of ten
CERTAIN = 0.93
PERFECT = 0.98
MODEL_LAG = 0.15
TWIN_LAG = 0.02
MIN_PARTIAL = 0.2
PARTIAL_Z = 3.5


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


def examine(layout: Layout, identities: Identities, profiles: Sequence[Profile]) -> Suspicion:
    strengths = [strength(layout, profile) for profile in profiles]
    partner = next(filter(None, (identities.partner(p.column) for p in profiles)), None)
    joint = joint_strength(layout, profiles)
    if joint >= max(CERTAIN, *strengths):
        return Suspicion(joint, None, partner)
    strongest = profiles[int(np.argmax(strengths))]
    classes = layout.problem.task is not Task.NUMERIC
    is_label = classes and strongest.fingerprint.levels == layout.problem.n_classes
    return Suspicion(max(strengths), strongest, partner, is_label)


def is_suspect(suspicion: Suspicion) -> bool:
    bar = SUSPECT_LABEL if suspicion.is_label else SUSPECT
    return suspicion.partner is not None or suspicion.strength >= bar


def is_leak(
    layout: Layout,
    suspicion: Suspicion,
    provenance: Provenance,
    others: Floats | None,
    twin: Member | None = None,
) -> bool:
    """`others` is the raw scores, on the layout's rows, of the other features, if there are any."""
    if not is_suspect(suspicion):
        return False
    if twin and any(strength(layout, p) > suspicion.strength - TWIN_LAG for p in twin.profiles):
        return False  # it owes its strength to the accepted feature that it resembles
    if provenance is Provenance.CROWD:
        return suspicion.strength >= PERFECT
    if others is None:
        return True
    lead = suspicion.strength - explained(layout.targets, layout.errors(others))
    if provenance is not Provenance.NEW_COLUMNS:  # unless labels were written into its source
        return suspicion.strength >= PERFECT and lead > MODEL_LAG
    if suspicion.partner or suspicion.strongest is None or suspicion.strength >= CERTAIN:
        return True
    partial = _partial_correlation(layout, suspicion.strongest.binned, others)
    separate_cause = partial < 0  # where it is high, the others had less to add
    same_story = partial > 0 and lead < MODEL_LAG
    return not (separate_cause or same_story)


def _partial_correlation(layout: Layout, binned: Binned, others: Floats) -> float:
    """Of the column with the model, by rank, among rows of like target; 0 unless it is clear."""
    known = binned.codes < binned.n_bins
    targets = layout.targets[known]
    if len(targets) < 30:
        return 0.0
    if binned.categorical:
        views = [binned.means(target)[binned.codes][known] for target in layout.targets.T]
    else:
        views = [binned.codes[known].astype(np.float64)] * targets.shape[1]
    agreement = [correlation(view, target) for view, target in zip(views, targets.T, strict=True)]
    output = int(np.abs(agreement).argmax())
    classes = layout.problem.task is not Task.NUMERIC
    alike = bin_values(layout.y[known].astype(np.float64), categorical=classes)

    def within(values: Floats) -> Floats:
        ranks = bin_values(values, categorical=False).codes.astype(np.float64)
        return ranks - alike.means(ranks)[alike.codes]

    partial = correlation(within(views[output]), within(others[known, output]))
    n_units = len(np.unique(layout.units[known]))
    clear = abs(partial) > max(MIN_PARTIAL, PARTIAL_Z / np.sqrt(n_units))
    return partial * float(np.sign(agreement[output])) if clear else 0.0
