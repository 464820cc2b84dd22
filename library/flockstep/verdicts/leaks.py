"""Named checks for features that look too much like the target. A person must look at those.

| Check                   | Finds                                             | Can be excused |
|-------------------------|---------------------------------------------------|----------------|
| `completes_the_target`  | a part of a sum or a product that is the target   | no             |
| `explains_nearly_all`   | a copy of the target                              | no             |
| `separates_a_class`     | a value that is recorded only after one outcome   | no             |
| `may_be_a_noisy_copy`   | a copy with errors, or just a very strong column  | yes            |

A feature's strength is the R² that it reaches alone, out of fold.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from flockstep.tables.schema import Task
from flockstep.verdicts.accepted import Member, Profile
from flockstep.verdicts.honest_columns import Others, behaves_honestly
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.strength import (
    class_strength,
    explained,
    joint_strength,
    strength,
)
from flockstep.verdicts.thresholds import (
    EXACT,
    LEAD_OVER_MODEL,
    LEAD_OVER_TWIN,
    MOST_BANDS,
    NEAR_PERFECT,
    NOISY_COPY,
    NOISY_COPY_AS_INPUT,
    NOISY_COPY_OF_CLASSES,
    PERFECT,
)


class Provenance(Enum):
    """Where a feature's information comes from, which says how a leak could have got in."""

    NEW_COLUMNS = auto()  # it reads a column that the model doesn't use
    ACCEPTED_COLUMNS = auto()  # it only rearranges what the model already has
    FLAGGED_COLUMNS = auto()  # the same, but one of those columns is a suspected leak
    PREDICTION = auto()  # crowd answers, or a model that never saw the row's label


@dataclass(frozen=True)
class Suspect:
    """A feature, as the checks see it."""

    layout: Layout
    identities: Identities
    profiles: Sequence[Profile]
    strongest: Profile
    strength: float  # of that column, or of all together if they are near perfect


@dataclass(frozen=True)
class Suspicion:
    """What a check found. Whether that is enough to hold the feature is for `is_leak` to say."""

    check: "Check"
    suspect: Suspect
    reason: str

    @property
    def can_be_excused(self) -> bool:
        return self.check is may_be_a_noisy_copy


Check = Callable[[Suspect], str | None]


def completes_the_target(suspect: Suspect) -> str | None:
    for profile in suspect.profiles:
        if partner := suspect.identities.partner(profile.column):
            return (
                f"Together with “{partner}” it gives the target exactly, "
                "so it may be a leak: a term of the formula that defines the target."
            )
    return None


def explains_nearly_all(suspect: Suspect) -> str | None:
    return _too_strong(suspect) if suspect.strength >= NEAR_PERFECT else None


def separates_a_class(suspect: Suspect) -> str | None:
    if any(class_strength(suspect.layout, p.binned) >= NEAR_PERFECT for p in suspect.profiles):
        return (
            "It separates one class from all the others almost exactly, so it may be a leak: "
            "a value that is filled in only after that outcome."
        )
    return None


def may_be_a_noisy_copy(suspect: Suspect) -> str | None:
    problem, levels = suspect.layout.problem, suspect.strongest.fingerprint.levels
    if (
        problem.task is Task.NUMERIC
        and suspect.strongest.column.categorical
        and levels > MOST_BANDS
    ):
        return None
    bar = NOISY_COPY_OF_CLASSES if levels == problem.n_classes else NOISY_COPY
    return _too_strong(suspect) if suspect.strength >= bar else None


CHECKS = (completes_the_target, explains_nearly_all, separates_a_class, may_be_a_noisy_copy)


def as_suspect(layout: Layout, identities: Identities, profiles: Sequence[Profile]) -> Suspect:
    alone, strongest = max(((strength(layout, p), p) for p in profiles), key=lambda pair: pair[0])
    together = joint_strength(layout, profiles)
    found = max(alone, together) if together >= NEAR_PERFECT else alone
    return Suspect(layout, identities, profiles, strongest, found)


def examine(suspect: Suspect) -> Suspicion | None:
    """The first check that the feature fails."""
    for check in CHECKS:
        if reason := check(suspect):
            return Suspicion(check, suspect, reason)
    return None


def is_blatant(suspicion: Suspicion) -> bool:
    """Whether to hold a formula of this column, even if the column was never held."""
    return not suspicion.can_be_excused or suspicion.suspect.strength >= NOISY_COPY_AS_INPUT


def is_leak(
    suspicion: Suspicion,
    provenance: Provenance,
    others: Others,
    twin: Member | None = None,
    flagged: Sequence[Member] = (),
) -> bool:
    """`twin` is the accepted feature that it mostly repeats, if there is one.

    `flagged` are the accepted columns under suspicion that it reads. It may be as strong as they
    are, since it leaves the model with any that a reviewer retires.
    """
    suspect, layout = suspicion.suspect, suspicion.suspect.layout
    if flagged and _rebuilds_the_target(suspect):
        return True
    if any(_is_inherited(suspicion, source) for source in (twin, *flagged) if source):
        return False
    if provenance is Provenance.PREDICTION:
        return suspect.strength >= PERFECT
    if not others.members:
        return True
    if provenance is Provenance.NEW_COLUMNS and not suspicion.can_be_excused:
        return True
    if _rebuilds_the_target(suspect):
        return True
    lead = suspect.strength - explained(layout.targets, layout.errors(others.scores()))
    if provenance is Provenance.FLAGGED_COLUMNS:
        return suspicion.check is completes_the_target or lead > LEAD_OVER_MODEL
    if provenance is not Provenance.NEW_COLUMNS:  # only labels written into its source could leak
        return suspect.strength >= PERFECT and lead > LEAD_OVER_MODEL
    return not behaves_honestly(
        layout,
        suspect.strongest.binned,
        others,
        leads_the_model=lead >= LEAD_OVER_MODEL,
        is_trusted=lambda other: not examine(as_suspect(layout, suspect.identities, [other])),
    )


def _rebuilds_the_target(suspect: Suspect) -> bool:
    """If a formula gives a numeric target exactly, one of its terms was probably made from it."""
    layout = suspect.layout
    if layout.problem.task is not Task.NUMERIC:
        return False
    pair = pd.DataFrame({"ours": layout.out_of_fold(suspect.strongest.column), "target": layout.y})
    return bool(pair.dropna().rank().corr().to_numpy()[0, 1] ** 2 >= EXACT)


def _is_inherited(suspicion: Suspicion, twin: Member) -> bool:
    """Whether an accepted twin is as strong and fails the same check, so this adds no new leak."""
    ours = suspicion.suspect
    theirs = as_suspect(ours.layout, ours.identities, twin.profiles)
    as_strong = theirs.strength > ours.strength - LEAD_OVER_TWIN
    return as_strong and (suspicion.can_be_excused or bool(suspicion.check(theirs)))


def _too_strong(suspect: Suspect) -> str:
    return (
        f"By itself it explains {suspect.strength:.0%} of the variation in the target, "
        "so it may be a leak: a value recorded after the outcome, or computed from it."
    )
