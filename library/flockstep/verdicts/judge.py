"""`Judge` gives every verdict, for a server, for `Local` and for the benchmarks.

The first step that decides ends it:

1. A constant, or a duplicate of an accepted column, is declined (screening.py).
2. A likely leak is held (leaks.py).
3. The rest are tested for gain, alone and then together (rule.py).

A feature that passes is still held if it reads a column that is a likely leak, or if it repeats a
column of a feature that a reviewer has declined or retired.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from flockstep.model.design import Floats
from flockstep.model.values import FeatureValues
from flockstep.stats.estimates import Estimate
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task
from flockstep.verdicts.accepted import Member, Origin, profile
from flockstep.verdicts.budget import Budget
from flockstep.verdicts.candidates import Candidate
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.leaks import as_suspect
from flockstep.verdicts.refit import Fits
from flockstep.verdicts.rule import Hearing
from flockstep.verdicts.screening import (
    fresh_columns,
    input_leak,
    own_leak,
    reads_only_accepted,
    repeats_a_refusal,
)
from flockstep.verdicts.table_leaks import leaks_among
from flockstep.verdicts.thresholds import LARGEST_BATCH
from flockstep.verdicts.wording import describe

if TYPE_CHECKING:
    from flockstep.model.quick import Reference

NEW_AUTHOR = Budget()


@dataclass(frozen=True)
class Verdict:
    status: Literal["accepted", "declined", "held"]
    message: str
    next_step: str
    gain: Estimate  # zero, with no error, if nothing was refitted for it
    flags: tuple[str, ...]  # "duplicate" or "leak"
    twin: Member | None  # the feature that it repeats, wholly or mostly
    pooled: bool  # declined, but to be given to `Judge.reconsider`
    finding: Finding

    @classmethod
    def of(cls, found: Finding) -> "Verdict":
        flags = (found.step,) if found.step in ("duplicate", "leak") else ()
        message, next_step = describe(found)
        return cls(
            found.status, message, next_step, found.gain, flags, found.twin, found.pooled, found
        )


@dataclass(frozen=True)
class Ruling:
    verdicts: tuple[Verdict, ...]  # one for each candidate, in order
    budget: Budget  # the author's, afterwards
    # If any was accepted: the new accepted set's ids, and its fit in that order.
    fit: "tuple[tuple[int, ...], Reference] | None" = None


class Judge:
    """Judges features on one problem. Keep it: it remembers its latest fits.

    `table` has the development rows of every column but the target, in the problem's order.
    `numbers` names its numeric ones, and `exempt` those that can't be leaks, such as the time.
    `related` is given column names, and returns the values of those from related tables.
    """

    def __init__(
        self,
        problem: Problem,
        table: pd.DataFrame | Mapping[str, pd.Series],
        *,
        numbers: Iterable[str] | None = None,
        exempt: Collection[str] = (),
        related: Callable[[Sequence[str]], pd.DataFrame] = lambda names: pd.DataFrame(),
    ) -> None:
        self.layout = Layout(problem)
        self.table, self._numbers, self._exempt = table, numbers, exempt
        self._related, self._fits = related, Fits(self.layout)

    def member(
        self,
        id_: int,
        name: str,
        values: FeatureValues,
        *,
        inputs: Iterable[str] = (),
        origin: Origin = "code",
        suspected: bool = False,
    ) -> Member:
        """A feature's values, prepared for judging. Keep it, since that takes some time."""
        return Member(id_, name, profile(self.layout, values), tuple(inputs), origin, suspected)

    def column(self, id_: int, name: str, *, suspected: bool = False) -> Member:
        """One of the table's columns, unchanged, as a feature."""
        values = FeatureValues((self.table[name].to_frame(),))
        return self.member(id_, name, values, inputs=[name], origin="column", suspected=suspected)

    def judge(
        self,
        candidates: Sequence[Member],
        accepted: Sequence[Member],
        *,
        budget: Budget = NEW_AUTHOR,
        refused: Sequence[Member] = (),
        doubted: Collection[str] = (),
        retired: Collection[str] = (),
        dry_run: bool = False,
        scores: Callable[[], Floats] | None = None,
    ) -> Ruling:
        """Judge one author's batch. Of two that say the same, the earlier is preferred.

        `refused` are the features that a reviewer has declined or retired. `doubted` names the
        columns that have been held before, and `retired` those that left the model while flagged
        as leaks. `scores` gives the accepted set's out-of-fold scores, for a caller that stores
        them; it is called only if needed.
        """
        findings: dict[int, Finding] = {}
        tested: list[Candidate] = []
        for member in candidates:
            fresh = fresh_columns(member, [*accepted, *(c.member for c in tested)])
            if isinstance(fresh, Finding):
                findings[member.id] = fresh
                continue
            is_new_form = reads_only_accepted(member, accepted) or fresh[0].column.reads_labels
            candidate = Candidate(member, fresh, self._fits.accepted(accepted, scores), is_new_form)
            screened = self._look_for_leaks(candidate, doubted, retired)
            reason = repeats_a_refusal(member, refused, accepted)
            if reason and not screened.hold_reason:
                screened = replace(screened, step="refused", hold_reason=reason)
            findings[member.id] = screened
            tested += [] if screened.status == "held" else [candidate]

        batch = [c.member.digest for c in tested]
        left, picked = budget.left_for(batch), budget.picked(batch)
        tested = [replace(c, picked=c.member.digest in picked) for c in tested]
        in_doubt = [c for c in tested if findings[c.member.id].hold_reason]
        sound = [c for c in tested if not findings[c.member.id].hold_reason]
        # Test alone each one that would be held, or its gain would get the others accepted.
        for group in [*([c] for c in in_doubt), sound]:
            hearing = Hearing(self._fits, group, left)
            for id_, finding in hearing.decide().items():
                findings[id_] = _joined(findings[id_], finding)

        verdicts = tuple(Verdict.of(findings[member.id]) for member in candidates)
        if batch and dry_run:
            budget = budget.after_trying(batch)
        elif batch:
            budget = budget.after_submitting(batch, found=hearing.fit is not None)
        return Ruling(verdicts, budget, hearing.fit)

    def reconsider(
        self,
        declined: Sequence[Member],
        accepted: Sequence[Member],
        *,
        refused: Sequence[Member] = (),
        doubted: Collection[str] = (),
        retired: Collection[str] = (),
        scores: Callable[[], Floats] | None = None,
    ) -> Ruling:
        """Test `pooled` features together, oldest first. Only the acceptances are to be applied.

        Those that repeat a column of a `refused` feature are left out.
        """
        latest = declined[-LARGEST_BATCH:]
        pool = [m for m in latest if not repeats_a_refusal(m, refused, accepted)]
        pool = pool if len(pool) > 1 else []
        ruling = self.judge(pool, accepted, doubted=doubted, retired=retired, scores=scores)
        findings = {member.id: Finding("declined", "group") for member in declined}
        for member, verdict in zip(pool, ruling.verdicts, strict=True):
            findings[member.id] = replace(verdict.finding, second_look=True)
        return replace(ruling, verdicts=tuple(map(Verdict.of, findings.values())))

    def leaks(self, names: Iterable[str] | None = None) -> dict[str, str]:
        """For each of these columns that looks like a leak: its name, and the reason."""
        columns = list(self._columns(map(str, self.table) if names is None else names))
        return leaks_among(self.layout, self._identities, columns)

    def scores(self, accepted: Sequence[Member]) -> Floats:
        """The out-of-fold raw scores of the quick model on these features."""
        return self._fits.accepted(accepted).all_scores

    def _look_for_leaks(
        self, candidate: Candidate, doubted: Collection[str], retired: Collection[str]
    ) -> Finding:
        """A `hold_reason` without the status "held" holds it only if it passes the test of gain."""
        suspect = as_suspect(self.layout, self._identities, candidate.fresh)
        known = np.any([p.binned.codes < p.binned.n_bins for p in candidate.fresh], axis=0)
        found = Finding("held", "leak", strength=suspect.strength, known_share=float(known.mean()))
        if reason := own_leak(candidate, suspect):
            return replace(found, hold_reason=reason)
        if gone := [name for name in candidate.member.inputs if name in retired]:
            reason = f"It reads “{gone[0]}”, which was flagged as a leak and then retired."
            return replace(found, status="declined", hold_reason=reason)
        seen = {name for member in candidate.accepted.members for name in member.inputs}
        inputs = self._columns(name for name in candidate.member.inputs if name not in seen)
        reason = input_leak(candidate, self._identities, inputs, doubted)
        return replace(found, status="declined", hold_reason=reason)

    @cached_property
    def _identities(self) -> Identities:
        problem, names = self.layout.problem, self._numbers
        if problem.task is not Task.NUMERIC:
            names = []
        elif names is None:
            names = [name for name in map(str, self.table) if self.table[name].dtype.kind in "iuf"]
        return Identities(
            problem, {n: self.table[n].to_numpy(np.float64, na_value=np.nan) for n in names}
        )

    def _columns(self, names: Iterable[str]) -> Iterable[Member]:
        """The named columns, except those that can't be leaks."""
        names = [name for name in names if name not in self._exempt]
        uploaded = set(self.table)
        yield from (self.column(0, name) for name in names if name in uploaded)
        if others := [name for name in names if name not in uploaded]:
            for name, values in self._related(others).items():
                yield self.member(0, str(name), FeatureValues((values.to_frame(),)))


def _joined(screened: Finding, tested: Finding) -> Finding:
    """One finding from those of the leak checks and the test of gain."""
    found = replace(tested, strength=screened.strength, known_share=screened.known_share)
    if not screened.hold_reason:
        return found
    if found.status == "accepted":
        return replace(found, status="held", step=screened.step, hold_reason=screened.hold_reason)
    return replace(found, pooled=False)
