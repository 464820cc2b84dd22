"""The verdict rule. The first step that decides ends it.

1. A constant, or a duplicate of an accepted column, is declined.
2. A likely leak is held.
3. The probe accepts a candidate whose new information corrects the model's held-out errors.
4. Otherwise all folds are refitted with it, which also finds what only the trees can use:
   an easier form of known information, or a deep interaction.

What would be accepted is held after all if it brings in a column that is a likely leak.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from flockstep.stats.estimates import Estimate
from flockstep.verdicts.accepted import AcceptedSet, Member, Profile
from flockstep.verdicts.attempts import bar
from flockstep.verdicts.duplicates import Likeness, likeness
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.honest_columns import Others
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.leaks import Provenance, as_suspect, examine, is_blatant, is_leak
from flockstep.verdicts.novelty import Neighbour, nearest
from flockstep.verdicts.probe import Probed, probe
from flockstep.verdicts.refit import refit_gain

# In standard errors. The probe's bar can be the lower, since it seldom corrects for noise at all.
PROBE_BAR = 2.0
LABELS_PROBE_BAR = 2.8  # folds that read each other's labels share their luck
KNOWN_PROBE_BAR = 2.8  # with no news in it, a slight correction may be nothing to the trees
REFIT_BAR = 2.8
TWIN_REFIT_BAR = 3.5  # a blurred copy can steady the trees without telling them anything
FORMULA_REFIT_BAR = 2.33  # what the probe's higher bar saves is spent here
SECONDED_REFIT_BAR = 2.0  # noise seldom leaves a trace in the errors and helps the trees as well
TRACE = 2.0  # the probe's evidence, as a log Bayes factor
MIN_GAIN = 2e-4  # of the loss that is left: on a million rows, anything is significant


def decide(
    members: Sequence[Member],
    fitted: Callable[[], AcceptedSet],
    identities: Identities,
    candidate: Sequence[Profile],
    *,
    provenance: Provenance,
    earlier_attempts: int,
) -> Finding:
    """`fitted` may have to fit the members' model, so it is called only once that is needed."""
    varying = [p for p in candidate if p.fingerprint.levels > 1]
    if not varying:
        return Finding("declined", "constant")
    originals = [_original(members, p) for p in varying]
    fresh = [p for p, original in zip(varying, originals, strict=True) if original is None]
    if not fresh and originals[0]:
        return Finding("declined", "duplicate", twin=originals[0][0], likeness=originals[0][1])

    accepted = fitted()
    layout = accepted.layout

    def passes(gain: Estimate, first_bar: float, attempts: int = earlier_attempts) -> bool:
        needed = bar(first_bar, earlier_attempts=attempts, n_units=layout.n_units)
        return gain.z > needed and gain.value > MIN_GAIN * accepted.loss_left

    neighbours = [nearest(accepted, p.binned) for p in fresh]
    twin = _twin(accepted, neighbours)
    probed = probe(accepted, fresh, neighbours)
    probe_bar, refit_bar = _bars(provenance, fresh, probed, is_twin=twin is not None)
    suspect = as_suspect(layout, identities, fresh)
    known = np.any([p.binned.codes < p.binned.n_bins for p in fresh], axis=0)
    found = Finding(
        "accepted",
        "probe",
        max(probed.gains, key=lambda gain: (passes(gain, probe_bar), gain.value)),
        strength=suspect.strength,
        known_share=float(known.mean()),
        earlier_attempts=earlier_attempts,
    )
    others = Others(members, lambda: accepted.scores)
    if (suspicion := examine(suspect)) and is_leak(suspicion, provenance, others, twin):
        return replace(found, status="held", step="leak", leak_reason=suspicion.reason)
    if passes(found.gain, probe_bar):
        return found

    found = replace(found, step="refit", gain=refit_gain(accepted, candidate))
    if passes(found.gain, refit_bar):
        return found
    passes_first_bar = passes(found.gain, refit_bar, 0) or any(
        passes(gain, probe_bar, 0) for gain in probed.gains
    )
    return replace(found, status="declined", twin=twin, passes_first_bar=passes_first_bar)


def hold_for_inputs(
    found: Finding,
    accepted: AcceptedSet,
    identities: Identities,
    inputs: Iterable[tuple[str, Sequence[Profile]]],
    doubted: Collection[str],
) -> Finding:
    """A formula can hide a leaky column, so each input that is new to the model is tested too.

    `doubted` names the columns that have been held before.
    """
    others = Others(accepted.members, lambda: accepted.scores)
    for name, profiles in inputs:
        suspicion = examine(as_suspect(accepted.layout, identities, profiles))
        if suspicion and (name in doubted or is_blatant(suspicion)):
            twin = _twin(accepted, [nearest(accepted, p.binned) for p in profiles])
            if is_leak(suspicion, Provenance.NEW_COLUMNS, others, twin):
                reason = f"It reads “{name}”, which is in doubt. {suspicion.reason}"
                return replace(found, status="held", step="leak", leak_reason=reason)
    return found


def _bars(
    provenance: Provenance, fresh: Sequence[Profile], probed: Probed, *, is_twin: bool
) -> tuple[float, float]:
    """The probe's bar and the refit's, for a first attempt."""
    reads_labels = fresh[0].column.reads_labels
    if provenance is Provenance.FORMULA and not reads_labels:
        return KNOWN_PROBE_BAR, FORMULA_REFIT_BAR  # though it resembles one of its terms
    probe_bar = LABELS_PROBE_BAR if reads_labels else PROBE_BAR
    if is_twin and provenance is Provenance.ACCEPTED_COLUMNS:
        return KNOWN_PROBE_BAR, TWIN_REFIT_BAR
    if is_twin:
        return probe_bar, TWIN_REFIT_BAR
    return probe_bar, SECONDED_REFIT_BAR if probed.evidence > TRACE else REFIT_BAR


def _original(members: Sequence[Member], new: Profile) -> tuple[Member, Likeness] | None:
    for member in members:
        for old in member.profiles:
            if how := likeness(new.column, new.fingerprint, old.column, old.fingerprint):
                return member, how
    return None


def _twin(accepted: AcceptedSet, neighbours: Sequence[Neighbour | None]) -> Member | None:
    close = [n for n in neighbours if n is not None and n.is_twin]
    return accepted.columns[close[0].position][0] if len(close) == len(neighbours) else None
