"""Likely leaks among the features that a project starts with, which get no verdict."""

from collections.abc import Sequence

from flockstep_features.verdicts.accepted import Member
from flockstep_features.verdicts.identities import Identities
from flockstep_features.verdicts.layout import Layout
from flockstep_features.verdicts.leaks import (
    Others,
    Provenance,
    Suspicion,
    examine,
    is_leak,
    is_suspect,
)
from flockstep_features.verdicts.refit import refit


def baseline_leaks(
    layout: Layout, identities: Identities, members: Sequence[Member]
) -> dict[int, Suspicion]:
    """Suspects are set beside a model of the rest, so that two leaks can't vouch for each other."""
    examined = {member.id: examine(layout, identities, member.profiles) for member in members}
    suspects = {id_: found for id_, found in examined.items() if is_suspect(found)}
    if not suspects:
        return {}
    rest = [member for member in members if member.id not in suspects]
    others = Others(rest, refit(layout.problem, [m.profiles for m in rest])[layout.rows])
    return {
        id_: found
        for id_, found in suspects.items()
        if is_leak(layout, found, Provenance.NEW_COLUMNS, others)
    }
