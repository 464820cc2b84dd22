"""The front door for verdicts. A server, a notebook and the benchmarks all come in here."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from flockstep.model.design import Floats
from flockstep.model.values import FeatureValues
from flockstep.stats.estimates import Estimate
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task
from flockstep.verdicts.accepted import AcceptedSet, Member, Origin, profile
from flockstep.verdicts.budget import Budget
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.leaks import Provenance
from flockstep.verdicts.refit import refit
from flockstep.verdicts.rule import decide, hold_for_inputs
from flockstep.verdicts.strength import TELLING_ALONE, strength
from flockstep.verdicts.table_leaks import leaks_among
from flockstep.verdicts.wording import describe

NEW_AUTHOR = Budget()


@dataclass(frozen=True)
class Verdict:
    status: Literal["accepted", "declined", "held"]
    message: str
    next_step: str
    gain: Estimate
    flags: tuple[str, ...]  # "duplicate" or "leak"
    twin: Member | None  # the feature that it repeats, wholly or mostly
    finding: Finding

    @classmethod
    def of(cls, finding: Finding) -> "Verdict":
        flags = (finding.step,) if finding.step in ("duplicate", "leak") else ()
        return cls(finding.status, *describe(finding), finding.gain, flags, finding.twin, finding)


@dataclass(frozen=True)
class Ruling:
    verdicts: tuple[Verdict, ...]  # one for each candidate, in order
    budget: Budget  # the author's, afterwards


class Judge:
    """Judges features on one problem. Keep it: it remembers the accepted set's fit."""

    def __init__(
        self,
        problem: Problem,
        table: pd.DataFrame | Mapping[str, pd.Series],
        *,
        numbers: Iterable[str] | None = None,
        exempt: Collection[str] = (),
    ) -> None:
        self.layout = Layout(problem)
        self.table, self._numbers, self._exempt = table, numbers, exempt
        self._latest: AcceptedSet | None = None
        self._lock = threading.Lock()  # two submissions at once share one fit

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
        return Member(id_, name, profile(self.layout, values), tuple(inputs), origin, suspected)

    def column(self, id_: int, name: str, *, suspected: bool = False) -> Member:
        """One of the table's columns, as it stands."""
        values = FeatureValues((self.table[name].to_frame(),))
        return self.member(id_, name, values, inputs=[name], origin="column", suspected=suspected)

    def judge(
        self,
        candidates: Sequence[Member],
        accepted: Sequence[Member],
        *,
        budget: Budget = NEW_AUTHOR,
        doubted: Collection[str] = (),
        dry_run: bool = False,
        scores: Callable[[], Floats] | None = None,
    ) -> Ruling:
        findings, members = [], list(accepted)
        for candidate in candidates:
            found = decide(
                members,
                lambda: self._fitted(members, scores if len(members) == len(accepted) else None),
                self._identities,
                candidate.profiles,
                provenance=self._provenance(candidate, members),
                earlier_attempts=0,
            )
            if found.status == "accepted":
                unseen = set(candidate.inputs).difference(*(m.inputs for m in members))
                inputs = ((m.name, m.profiles) for m in self._columns(unseen))
                fitted = self._fitted(members)
                found = hold_for_inputs(found, fitted, self._identities, inputs, doubted)
            if found.status == "accepted":
                members.append(candidate)
            findings.append(found)
        return Ruling(tuple(map(Verdict.of, findings)), budget)

    def reconsider(
        self,
        declined: Sequence[Member],
        accepted: Sequence[Member],
        *,
        budget: Budget = NEW_AUTHOR,
        doubted: Collection[str] = (),
    ) -> Ruling:
        return self.judge(declined, accepted, budget=budget, doubted=doubted)

    def leaks(self, names: Collection[str] | None = None) -> dict[str, str]:
        """Why each of these columns that looks like a leak does so, by its name."""
        columns = list(self._columns(set(self.table) if names is None else names))
        return leaks_among(self.layout, self._identities, columns)

    def scores(self, accepted: Sequence[Member]) -> Floats:
        """The out-of-fold raw scores of the quick model on these features."""
        return self._fitted(accepted).all_scores

    @cached_property
    def _identities(self) -> Identities:
        problem, names = self.layout.problem, self._numbers
        if problem.task is not Task.NUMERIC:
            names = []
        elif names is None:
            names = [name for name in self.table if self.table[name].dtype.kind in "iuf"]
        return Identities(
            problem, {n: self.table[n].to_numpy(np.float64, na_value=np.nan) for n in names}
        )

    def _columns(self, names: Collection[str]) -> Iterable[Member]:
        """Those of the table's that could give the target away."""
        for j, name in enumerate(self.table):
            if name in names and name not in self._exempt:
                yield self.column(j, name)

    def _fitted(
        self, members: Sequence[Member], scores: Callable[[], Floats] | None = None
    ) -> AcceptedSet:
        def key(features: Sequence[Member]) -> list[object]:
            return [(m.id, m.name, id(m.profiles)) for m in features]

        with self._lock:
            if self._latest is None or key(self._latest.members) != key(members):
                problem = self.layout.problem
                found = scores() if scores else refit(problem, [m.profiles for m in members])
                self._latest = AcceptedSet(self.layout, members, found)
            return self._latest

    def _provenance(self, candidate: Member, accepted: Sequence[Member]) -> Provenance:
        if candidate.origin == "crowd":
            return Provenance.CROWD
        trusted = {
            m.inputs[0]: m.profiles[0] for m in accepted if m.origin != "code" and not m.suspected
        }
        inputs = set(candidate.inputs)
        if not inputs or not trusted.keys() >= inputs:
            return Provenance.NEW_COLUMNS
        telling = sum(strength(self.layout, trusted[name]) >= TELLING_ALONE for name in inputs)
        return Provenance.FORMULA if telling > 1 else Provenance.ACCEPTED_COLUMNS
