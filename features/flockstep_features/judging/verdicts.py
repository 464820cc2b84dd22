"""Applies the verdict rule to a project. It changes no feature: the caller records the result."""

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from flockstep.checks.run import Checked
from flockstep.model.values import FeatureValues
from flockstep.tables.schema import Kind, Task, Use
from flockstep.verdicts.accepted import AcceptedSet, Member, Profile, profile
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.leaks import Provenance
from flockstep.verdicts.refit import design_of
from flockstep.verdicts.rule import decide, hold_for_inputs
from flockstep.verdicts.strength import TELLING_ALONE, strength
from flockstep.verdicts.table_leaks import leaks_among
from flockstep.verdicts.wording import describe
from flockstep_features.models import Feature, Origin, Status
from flockstep_features.stored.catalogue import doubted_columns
from flockstep_features.stored.fits import reference_of, stored_scores
from flockstep_features.stored.values import load_accepted, load_values
from flockstep_platform.models import Project
from flockstep_platform.projects.store import development_rows, load_column, load_problem


@dataclass(frozen=True)
class Verdict:
    """The fields of a feature that a verdict sets."""

    status: Status
    message: str
    next_step: str
    line: int | None = None
    gain: float | None = None
    gain_error: float | None = None
    flags: list[str] = field(default_factory=list)
    twin_id: int | None = None
    judged_against: int | None = None  # record the verdict only while this revision is current


def refusal(checked: Checked) -> Verdict:
    """The verdict on a feature that failed a check."""
    failure = checked.failure
    assert failure is not None
    return Verdict(Status.INVALID, failure.message, failure.advice, line=failure.line)


def judge(
    *,
    project: Project,
    values: FeatureValues,
    inputs: Sequence[str],
    name: str,
    feature: Feature | None = None,
) -> Verdict:
    """Judge values against the accepted set, less `feature` itself. A dry run has no feature."""
    revision, accepted = load_accepted(project)
    others = [other for other in accepted if other != feature]
    bench = _bench(project, project.splits_file)
    members = bench.members(others)
    finding = decide(
        members,
        lambda: bench.accepted_set(others, members),
        bench.identities,
        profile(bench.layout, values),
        provenance=_provenance(inputs, feature, others, members, bench.layout),
        earlier_attempts=_earlier_attempts(project, inputs, name, feature),
    )
    if finding.status == "accepted":
        unseen = set(inputs).difference(*(other.inputs for other in others))
        fitted, doubted = bench.accepted_set(others, members), doubted_columns(project)
        finding = hold_for_inputs(finding, fitted, bench.identities, bench.columns(unseen), doubted)
    message, next_step = describe(finding)
    return Verdict(
        status=Status(finding.status),
        message=message,
        next_step=next_step,
        gain=finding.gain.value,
        gain_error=finding.gain.error,
        flags=[finding.step] if finding.step in ("duplicate", "leak") else [],
        twin_id=finding.twin.id if finding.twin else None,
        judged_against=revision,
    )


def table_leaks(project: Project) -> dict[str, str]:
    """Why each uploaded column that looks like a leak does so, by its name."""
    readable = [c.name for c in project.columns.defer("profile") if c.is_readable]
    return _bench(project, project.splits_file).leaks(frozenset(readable))


def flag_baseline(project: Project) -> dict[int, str]:
    """The same for the baseline's features, by their ids."""
    leaks = table_leaks(project)
    suspects = project.features.filter(baseline=True, column__name__in=leaks)
    return {id_: leaks[name] for id_, name in suspects.values_list("pk", "column__name")}


def leak_notes(project: Project) -> list[str]:
    """What to tell someone who has just made the project."""
    notes = [f"“{name}”: {reason}" for name, reason in table_leaks(project).items()]
    advice = "Exclude any column that is not known at the time a prediction is made."
    return [*notes, advice] if notes else []


def _provenance(
    inputs: Sequence[str],
    feature: Feature | None,
    accepted: Sequence[Feature],
    members: Sequence[Member],
    layout: Layout,
) -> Provenance:
    if feature is not None and feature.origin == Origin.CROWD:
        return Provenance.CROWD
    trusted = {
        f.column.name: member.profiles[0]
        for f, member in zip(accepted, members, strict=True)
        if f.column is not None and not f.leak_concern
    }
    if not inputs or not trusted.keys() >= set(inputs):
        return Provenance.NEW_COLUMNS
    telling = sum(strength(layout, trusted[name]) >= TELLING_ALONE for name in set(inputs))
    return Provenance.FORMULA if telling > 1 else Provenance.ACCEPTED_COLUMNS


def _earlier_attempts(
    project: Project, inputs: Sequence[str], name: str, feature: Feature | None
) -> int:
    """Declined features with this name or exactly these inputs.

    A duplicate or a constant has no error, as it never had a chance to be lucky, and isn't counted.
    """
    declined = Feature.objects.filter(project=project, status=Status.DECLINED, gain_error__gt=0)
    return sum(
        set(their_inputs) == set(inputs) or their_name.casefold() == name.casefold()
        for id_, their_name, their_inputs in declined.values_list("pk", "name", "inputs")
        if feature is None or id_ != feature.pk
    )


class _Bench:
    """What this process keeps of a project from one verdict to the next."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.layout = Layout(load_problem(project))
        self._profiles: dict[tuple[str, ...], tuple[Profile, ...]] = {}
        self._latest: tuple[object, AcceptedSet] | None = None
        self.leaks = lru_cache(maxsize=1)(self._leaks)
        self._lock = threading.Lock()  # two submissions at once share one fit

    @cached_property
    def identities(self) -> Identities:
        problem = self.layout.problem
        columns = self.project.columns.filter(kind=Kind.NUMBER).exclude(use=Use.TARGET)
        numbers = {
            column.name: load_column(self.project, column)
            .iloc[problem.rows]
            .to_numpy(np.float64, na_value=np.nan)
            for column in (columns if problem.task is Task.NUMERIC else [])
        }
        return Identities(problem, numbers)

    def columns(self, names: Collection[str]) -> Iterator[tuple[str, tuple[Profile, ...]]]:
        """Those that were uploaded and could give the target away. A row's time is no leak."""
        uploaded = self.project.columns.filter(name__in=names, file="").exclude(use=Use.TIME)
        for column in uploaded.exclude(kind=Kind.IMAGE).defer("profile"):
            values = FeatureValues((development_rows(self.project, [column]),))
            yield column.name, profile(self.layout, values)

    def _leaks(self, names: frozenset[str]) -> dict[str, str]:
        members = [Member(j, *column) for j, column in enumerate(self.columns(names))]
        return leaks_among(self.layout, self.identities, members)

    def members(self, features: Sequence[Feature]) -> list[Member]:
        known = self._profiles
        self._profiles = profiles = {
            f.values_key: known.get(f.values_key)
            or profile(self.layout, load_values(self.project, f))
            for f in features
        }
        return [Member(f.pk, f.name, profiles[f.values_key]) for f in features]

    def accepted_set(self, features: Sequence[Feature], members: Sequence[Member]) -> AcceptedSet:
        key = [(f.pk, f.name, f.values_key) for f in features]
        with self._lock:
            if self._latest is None or self._latest[0] != key:
                scores = stored_scores(self.project, features)
                if scores is None:
                    design = design_of(self.layout.problem, [m.profiles for m in members])
                    scores = reference_of(self.project, features, design).scores
                self._latest = key, AcceptedSet(self.layout, members, scores)
            return self._latest[1]


@lru_cache(maxsize=4)
def _bench(project: Project, splits_file: str) -> _Bench:
    """`splits_file` is in the key because it changes with the labels."""
    return _Bench(project)
