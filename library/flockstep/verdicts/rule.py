"""The test of gain, for one feature or a batch. Every gain comes from a refit.

Features pass if the probe's p-value times the refit's is below the bar, and the gain is positive.
In a batch, those that the probe alone finds significant are tested first. The rest are tested as
one group, which is not chosen by its scores. Only if it passes are its useless members dropped.

A batch of any size takes at most four fits, and a single feature one. In time order, a batch from
which nothing is accepted may take one more (recent.py).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from flockstep.verdicts import thresholds
from flockstep.verdicts.accepted import AcceptedSet
from flockstep.verdicts.candidates import Candidate
from flockstep.verdicts.findings import Finding, Step
from flockstep.verdicts.probe import probe
from flockstep.verdicts.recent import latest_gain, recent_chance
from flockstep.verdicts.refit import Fits, Refit, reliance

if TYPE_CHECKING:
    from flockstep.model.quick import Reference

Group = Sequence[Candidate]

PROBE_ROUNDS = 2  # accepting some features can reveal others, as in interactions
EVEN_ODDS = 0.5  # a refit's p-value is below this for any positive gain


class Hearing:
    """The testing of one batch. `left` is the share of its author's error budget that is left."""

    def __init__(self, fits: Fits, batch: Group, left: float) -> None:
        self.fits, self.open, self.left = fits, list(batch), left
        self.findings: dict[int, Finding] = {}  # by the features' ids
        self.fit: tuple[tuple[int, ...], Reference] | None = None  # ids and fit of the new set

    def decide(self) -> dict[int, Finding]:
        batch = self.open
        if len(self.open) > 1:
            self._accept_those_that_stand_out()
        if len(self.open) > 1:
            self._close([c for c in self.open if c.is_copy], Finding("declined", "copy"))
            self._close([c for c in self.open if c.picked], Finding("declined", "picked"))
        if self.open:
            self._test(self.open)
        if self.fits.layout.problem.ordered and self.fit is None:
            self._accept_a_recent_effect(batch)
        return self.findings

    def _accept_those_that_stand_out(self) -> None:
        level = _bar(self.open, self.left) / EVEN_ODDS
        for _ in range(PROBE_ROUNDS):
            clear = _standing_out(self.open, level)
            if not clear or not _helps(clear, refit := self._refit(clear)):
                return
            self._accept(clear, "probe", refit)

    def _test(self, group: Group) -> None:
        accepted, bar, chance = group[0].accepted, _bar(group, self.left), _probe(group)
        # Stop only if it would fail on a full budget too, so that the message can say which.
        full_bar = _bar(group, 1.0)
        whole = self._refit(group, full_bar / chance if full_bar < EVEN_ODDS * chance else None)
        step: Step = "alone" if len(group) == 1 else "group"
        product = chance * _tail(accepted, whole.gain.z)
        if product > bar or not whole.reference:
            short = bar < product <= full_bar and _helps(group, whole)
            return self._close(group, Finding("declined", step, short_of_budget=short), whole)
        kept = _playing_a_part(group, whole.reference) if len(group) > 1 else group
        if kept and _helps(kept, refit := whole if len(kept) == len(group) else self._refit(kept)):
            self._accept(kept, step, refit)
            return self._close(self.open, Finding("declined", "passenger"))
        return self._close(group, Finding("declined", step), whole)

    def _accept_a_recent_effect(self, batch: Group) -> None:
        """At most one, since it takes a refit. The second look finds any others."""
        chances = {at: recent_chance(c) for at, c in enumerate(batch) if not c.is_new_form}
        if not chances:
            return
        at = min(chances, key=chances.__getitem__)
        best, layout = [batch[at]], self.fits.layout
        if chances[at] * len(batch) > _bar(best, self.left):
            return
        reference = self._refit(best).reference
        assert reference is not None
        before = batch[at].accepted.all_scores
        gain = latest_gain(layout.problem, layout.yardstick, before=before, after=reference.scores)
        if _helps(best, refit := Refit(gain, reference)):
            self._accept(best, "recent", refit)

    def _refit(self, group: Group, needed: float | None = None) -> Refit:
        """It stops after two folds if they are far from the p-value that is `needed`."""
        from scipy.special import ndtri

        z = None if needed is None else -float(ndtri(needed))
        return self.fits.refit(group[0].accepted, [c.member for c in group], needed=z)

    def _accept(self, group: Group, step: Step, refit: Refit) -> None:
        assert refit.reference is not None
        self._close(group, Finding("accepted", step), refit)
        members = [*group[0].accepted.members, *(c.member for c in group)]
        self.fit = tuple(m.id for m in members), refit.reference
        if self.open:
            accepted = AcceptedSet(self.fits.layout, members, refit.reference.scores)
            self.open = [replace(c, accepted=accepted) for c in self.open]

    def _close(self, group: Group, finding: Finding, refit: Refit | None = None) -> None:
        for candidate in group:
            found = finding
            if found.status == "declined":
                pooled = not (candidate.picked or candidate.is_copy)
                found = replace(found, twin=candidate.twin, pooled=pooled)
            if refit:
                others = tuple(c.member.name for c in group if c is not candidate)
                early = refit.reference is None
                found = replace(found, gain=refit.gain, companions=others, stopped_early=early)
            self.findings[candidate.member.id] = found
        self.open = [c for c in self.open if c.member.id not in self.findings]


def _bar(group: Group, left: float) -> float:
    """The p-value threshold. It is looser for a larger group, since a group that passes by chance
    gets only one or two of its features accepted."""
    share = thresholds.COPY_SHARE if all(c.is_copy for c in group) else 1.0
    size: float = min(len(group), thresholds.LUCKIEST_BATCH) ** 0.5
    return thresholds.BAR * left**2 * share * size


def _helps(group: Group, refit: Refit) -> bool:
    """Whether the gain is large enough to matter, whatever its p-value."""
    least = thresholds.NEW_FORM_GAIN if all(c.is_new_form for c in group) else 0.0
    matters = refit.gain.value > thresholds.MIN_GAIN * group[0].accepted.loss_left
    return refit.gain.z > least and matters


def _probe(group: Group) -> float:
    """The probe's p-value for the group as one wide feature.

    Features that read labels have different values in each fold, so they are left out.
    """
    if len(group) == 1:
        return group[0].chance
    plain = [c for c in group if not c.fresh[0].column.reads_labels]
    profiles, neighbours = (
        [p for c in plain for p in c.fresh],
        [n for c in plain for n in c.neighbours],
    )
    return probe(group[0].accepted, profiles, neighbours) if plain else 1.0


def _standing_out(batch: Group, level: float) -> Group:
    """Those that the probe finds significant, at a false discovery rate of `level`."""
    cut = _cut([c.chance for c in batch], level)
    return _in_turn([c for c in batch if c.chance <= cut], lambda c: c.chance <= cut)


def _playing_a_part(group: Group, reference: "Reference") -> Group:
    """The group's features that are significant in the probe, or by permutation importance.

    If one is very significant, it explains why the group passed, so the others need more evidence.
    """
    accepted = group[0].accepted
    uses = reliance(accepted.layout, reference, len(group))
    chances = [
        min(c.chance, _tail(accepted, use.z) / (1 if c.is_new_form else thresholds.RELIANCE_SHARE))
        for c, use in zip(group, uses, strict=True)
    ]
    is_led = min(chances) <= thresholds.LEADING_PART
    cut = thresholds.BAR if is_led else _cut(chances, thresholds.GROUP_DISCOVERY_RATE)
    helping = [c for c, chance in zip(group, chances, strict=True) if chance <= cut]
    return _in_turn(helping, lambda c: not c.is_copy)


def _in_turn(group: Group, passes: Callable[[Candidate], bool]) -> Group:
    """The first, and each that still passes given those kept, so no information counts twice."""
    kept = list(group[:1])
    if len(group) > 1:
        known = group[0].accepted.knowing(group[0].member)
        for candidate in group[1:]:
            if passes(replace(candidate, accepted=known)):
                kept.append(candidate)
                known = known.knowing(candidate.member)
    return kept


def _cut(chances: Sequence[float], level: float) -> float:
    """The Benjamini-Hochberg cut-off for these p-values, at a false discovery rate of `level`."""
    bounds = [level * (rank + 1) / len(chances) for rank in range(len(chances))]
    return max((b for p, b in zip(sorted(chances), bounds, strict=True) if p <= b), default=-1.0)


def _tail(accepted: AcceptedSet, z: float) -> float:
    """The one-sided p-value of `z`, by Student's t since there may be only a few groups."""
    from scipy.special import stdtr  # creating a project imports this module too

    return float(stdtr(max(accepted.layout.n_units - 1, 1), -z))
