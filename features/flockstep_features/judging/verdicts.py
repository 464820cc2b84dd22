"""Asks the judge about a project's features. It changes none: the caller records the result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from flockstep.checks.run import Checked
from flockstep.model.values import FeatureValues
from flockstep.verdicts import judge as library
from flockstep.verdicts.accepted import Member
from flockstep.verdicts.budget import Budget
from flockstep_features.judging.bench import Bench, bench_of
from flockstep_features.judging.rivals import rivals
from flockstep_features.models import Feature, Status
from flockstep_features.stored.catalogue import doubted_columns, retired_suspects
from flockstep_features.stored.fits import store_fit
from flockstep_features.stored.values import load_accepted, load_values
from flockstep_platform.models import Project


@dataclass(frozen=True)
class Verdict:
    """The fields of a feature that a verdict sets."""

    status: Status
    message: str
    next_step: str
    line: int | None = None
    gain: float | None = None
    gain_error: float | None = None
    companions: int = 0
    flags: list[str] = field(default_factory=list)
    twin_id: int | None = None
    pooled: bool = False
    judged_against: int | None = None  # record the verdict only while this revision is current


def refusal(checked: Checked) -> Verdict:
    """The verdict on a feature that failed a check."""
    failure = checked.failure
    assert failure is not None
    return Verdict(Status.INVALID, failure.message, failure.advice, line=failure.line)


def judge(
    *,
    project: Project,
    batch: Sequence[tuple[Feature, FeatureValues]],
    budget: Budget,
    dry_run: bool = False,
    confirm: bool = False,
) -> tuple[list[Verdict], Budget]:
    """Judge a batch against the other accepted features, and return what is left of the budget.

    A dry run's features are unsaved, with ids below zero. To `confirm` an accepted feature, it is
    compared with older ones only, or a later copy would get its original declined.
    """
    revision, accepted = load_accepted(project)
    features = [feature for feature, _ in batch]
    others = [f for f in rivals(features, accepted) if not confirm or f.pk < features[0].pk]
    bench = bench_of(project)
    ruling = bench.judge.judge(
        [bench.member(feature, values) for feature, values in batch],
        bench.accepted(others),
        budget=budget,
        refused=_refused(bench, features),
        doubted=doubted_columns(project),
        retired=retired_suspects(project),
        dry_run=dry_run,
        scores=partial(bench.scores, others),
    )
    if not dry_run:
        _keep_fit(project, ruling, [*others, *features])
    return [_fields(verdict, revision) for verdict in ruling.verdicts], ruling.budget


def reconsider(*, project: Project, pool: Sequence[Feature]) -> dict[Feature, Verdict]:
    """Those of these declined features that are to be accepted after all."""
    revision, accepted = load_accepted(project)
    accepted, bench = rivals(pool, accepted), bench_of(project)
    ruling = bench.judge.reconsider(
        [bench.member(feature, load_values(project, feature)) for feature in pool],
        bench.accepted(accepted),
        refused=_refused(bench, pool),
        doubted=doubted_columns(project),
        retired=retired_suspects(project),
        scores=partial(bench.scores, accepted),
    )
    _keep_fit(project, ruling, [*accepted, *pool])
    verdicts = zip(pool, ruling.verdicts, strict=True)
    return {
        f: _fields(verdict, revision) for f, verdict in verdicts if verdict.status == "accepted"
    }


def table_leaks(project: Project) -> dict[str, str]:
    """For each uploaded column that looks like a leak: its name, and the reason."""
    uploaded = project.columns.filter(file="").defer("profile")
    return bench_of(project).leaks(tuple(column.name for column in uploaded if column.is_readable))


def flag_baseline(project: Project) -> dict[int, str]:
    """For each baseline feature that looks like a leak: its id, and the reason."""
    leaks = table_leaks(project)
    suspects = project.features.filter(baseline=True, column__name__in=leaks)
    return {id_: leaks[name] for id_, name in suspects.values_list("pk", "column__name")}


def leak_notes(project: Project) -> list[str]:
    """What to tell someone who has just made the project."""
    notes = [f"“{name}”: {reason}" for name, reason in table_leaks(project).items()]
    advice = "Exclude any column that is not known at the time a prediction is made."
    return [*notes, advice] if notes else []


def _refused(bench: Bench, batch: Sequence[Feature]) -> list[Member]:
    """The features that reviewers declined or retired, and that share an input with the batch."""
    project, read = bench.project, {name for feature in batch for name in feature.inputs}
    decided = project.features.filter(reviewed=True, status__in=[Status.DECLINED, Status.RETIRED])
    return [
        bench.member(feature, load_values(project, feature))
        for feature in decided.select_related("column")
        if feature.has_values and read & set(feature.inputs)
    ]


def _fields(verdict: library.Verdict, revision: int) -> Verdict:
    return Verdict(
        status=Status(verdict.status),
        message=verdict.message,
        next_step=verdict.next_step,
        gain=verdict.gain.value,
        gain_error=verdict.gain.error,
        companions=len(verdict.finding.companions),
        flags=list(verdict.flags),
        twin_id=verdict.twin.id if verdict.twin and verdict.twin.id > 0 else None,
        pooled=verdict.pooled,
        judged_against=revision,
    )


def _keep_fit(project: Project, ruling: library.Ruling, features: Sequence[Feature]) -> None:
    """Store the accepting refit for the leaderboard, if its features are in order of id."""
    if ruling.fit:
        ids, reference = ruling.fit
        if list(ids) == sorted(ids):
            by_id = {feature.pk: feature for feature in features}
            store_fit(project, [by_id[id_] for id_ in ids], reference)
