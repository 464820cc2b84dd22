"""The steps that each feature takes alone, before any test of gain: duplicates and leaks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from flockstep.reviewing import reads_a_suspect
from flockstep.verdicts.accepted import Member, Profile
from flockstep.verdicts.candidates import Candidate
from flockstep.verdicts.duplicates import Likeness, likeness
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.honest_columns import Others
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.leaks import Provenance, Suspect, as_suspect, examine, is_blatant, is_leak


def fresh_columns(member: Member, known: Sequence[Member]) -> tuple[Profile, ...] | Finding:
    """Its columns that vary and repeat none of `known`; or, if there are none, why."""
    varying = [p for p in member.profiles if p.fingerprint.levels > 1]
    if not varying:
        return Finding("declined", "constant")
    originals = [_original(known, p) for p in varying]
    fresh = tuple(p for p, original in zip(varying, originals, strict=True) if original is None)
    if not fresh and originals[0]:
        return Finding("declined", "duplicate", twin=originals[0][0], likeness=originals[0][1])
    return fresh


def repeats_a_refusal(member: Member, refused: Sequence[Member], accepted: Sequence[Member]) -> str:
    """Why to hold it, if a column that it would add repeats a refused feature's; or else empty."""
    for column in member.profiles:
        original = _original(refused, column) if column.fingerprint.levels > 1 else None
        if original and not _original(accepted, column):
            return (
                f"It helps the model, but it repeats “{original[0].name}”, "
                "which a reviewer has declined or retired."
            )
    return ""


def reads_only_accepted(member: Member, accepted: Sequence[Member]) -> bool:
    """Whether each of its inputs is an accepted column."""
    columns = {name for m in accepted if m.origin != "code" for name in m.inputs}
    return member.origin == "code" and bool(member.inputs) and columns >= set(member.inputs)


def own_leak(candidate: Candidate, suspect: Suspect) -> str:
    """Why its values look like a leak; empty if they don't."""
    member, accepted = candidate.member, candidate.accepted
    suspects = (m for m in accepted.members if m.suspected and m.origin == "column")
    flagged = [column for column in suspects if set(column.inputs) & set(member.inputs)]
    if reads_only_accepted(member, accepted.members):
        provenance = Provenance.FLAGGED_COLUMNS if flagged else Provenance.ACCEPTED_COLUMNS
    elif member.origin == "crowd" or candidate.fresh[0].column.reads_labels:
        provenance = Provenance.PREDICTION
    else:
        provenance = Provenance.NEW_COLUMNS
    others, suspicion = Others(accepted.members, lambda: accepted.scores), examine(suspect)
    leaks = suspicion and is_leak(suspicion, provenance, others, candidate.twin, flagged)
    return suspicion.reason if suspicion and leaks else ""


def input_leak(
    candidate: Candidate, identities: Identities, inputs: Iterable[Member], doubted: Collection[str]
) -> str:
    """A formula can hide a leaky column, so each input that is new to the model is tested too.

    `doubted` names the columns that have been held before.
    """
    accepted = candidate.accepted
    others = Others(accepted.members, lambda: accepted.scores)
    for column in inputs:
        suspicion = examine(as_suspect(accepted.layout, identities, column.profiles))
        if suspicion and (column.name in doubted or is_blatant(suspicion)):
            twin = replace(candidate, member=column, fresh=column.profiles).twin
            if is_leak(suspicion, Provenance.NEW_COLUMNS, others, twin):
                return reads_a_suspect(column.name, suspicion.reason)
    return ""


def _original(members: Sequence[Member], new: Profile) -> tuple[Member, Likeness] | None:
    for member in members:
        for old in member.profiles:
            if how := likeness(new.column, new.fingerprint, old.column, old.fingerprint):
                return member, how
    return None
