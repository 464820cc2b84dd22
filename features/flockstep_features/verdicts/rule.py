"""The verdict rule. The first step that decides ends it.

1. A constant, or a duplicate of an accepted column, is declined.
2. A likely leak is held.
3. The probe accepts a candidate whose new information corrects the model's held-out errors.
4. Otherwise all folds are refitted with it, which also finds what only the trees can use:
   an easier form of known information, or a deep interaction.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flockstep_features.estimates import Estimate
from flockstep_features.verdicts.accepted import AcceptedSet, Member, Profile
from flockstep_features.verdicts.attempts import bar
from flockstep_features.verdicts.duplicates import Likeness, likeness
from flockstep_features.verdicts.findings import Finding
from flockstep_features.verdicts.identities import Identities
from flockstep_features.verdicts.leaks import Provenance, examine, is_leak
from flockstep_features.verdicts.novelty import Neighbour, nearest
from flockstep_features.verdicts.probe import probe
from flockstep_features.verdicts.refit import refit

# In standard errors. The probe's bar can be the lower, since it seldom corrects for noise at all.
PROBE_BAR = 2.0
LABELS_PROBE_BAR = 2.8  # folds that read each other's labels share their luck
REFIT_BAR = 2.8
TWIN_REFIT_BAR = 3.5  # a blurred copy can steady the trees without telling them anything
FORMULA_REFIT_BAR = 2.33  # the probe, which looks for new information, seldom spends its share
MIN_GAIN = 2e-4  # of the loss that is left: on a million rows, anything is significant


def decide(
    accepted: AcceptedSet,
    identities: Identities,
    candidate: Sequence[Profile],
    *,
    provenance: Provenance,
    earlier_attempts: int,
) -> Finding:
    layout = accepted.layout
    varying = [p for p in candidate if p.fingerprint.levels > 1]
    if not varying:
        return Finding("declined", "constant")
    originals = [_original(accepted, p) for p in varying]
    fresh = [p for p, original in zip(varying, originals, strict=True) if original is None]
    if not fresh and originals[0]:
        return Finding("declined", "duplicate", twin=originals[0][0], likeness=originals[0][1])

    def passes(gain: Estimate, first_bar: float, attempts: int = earlier_attempts) -> bool:
        needed = bar(first_bar, earlier_attempts=attempts, n_units=layout.n_units)
        return gain.z > needed and gain.value > MIN_GAIN * accepted.loss_left

    neighbours = [nearest(accepted, p.binned) for p in fresh]
    twin = _twin(accepted, neighbours)
    probe_bar = LABELS_PROBE_BAR if fresh[0].column.reads_labels else PROBE_BAR
    steps = probe(accepted, fresh, neighbours)
    probed = max(steps, key=lambda gain: (passes(gain, probe_bar), gain.value))
    suspicion = examine(layout, identities, fresh)
    known = np.any([p.binned.codes < p.binned.n_bins for p in fresh], axis=0)
    found = Finding(
        "accepted",
        "probe",
        probed,
        suspicion=suspicion,
        known_share=float(known.mean()),
        earlier_attempts=earlier_attempts,
    )
    if is_leak(layout, suspicion, provenance, accepted.scores if accepted.members else None, twin):
        return replace(found, status="held", step="leak")
    if passes(probed, probe_bar):
        return found

    scores = refit(layout.problem, [*(member.profiles for member in accepted.members), candidate])
    gain = layout.yardstick.compare(before=accepted.all_scores, after=scores)
    if provenance is Provenance.FORMULA and not fresh[0].column.reads_labels:
        refit_bar = FORMULA_REFIT_BAR  # it may well resemble one of its terms
    else:
        refit_bar = TWIN_REFIT_BAR if twin else REFIT_BAR
    found = replace(found, step="refit", gain=gain)
    if passes(gain, refit_bar):
        return found
    passes_first_bar = passes(steps[0], probe_bar, 0) or passes(gain, refit_bar, 0)
    return replace(found, status="declined", twin=twin, passes_first_bar=passes_first_bar)


def _original(accepted: AcceptedSet, new: Profile) -> tuple[Member, Likeness] | None:
    for member, old in accepted.columns:
        if how := likeness(new.column, new.fingerprint, old.column, old.fingerprint):
            return member, how
    return None


def _twin(accepted: AcceptedSet, neighbours: Sequence[Neighbour | None]) -> Member | None:
    close = [n for n in neighbours if n is not None and n.is_twin]
    return accepted.columns[close[0].position][0] if len(close) == len(neighbours) else None
