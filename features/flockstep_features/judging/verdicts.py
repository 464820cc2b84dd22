"""Asks the judge about a project's features. It changes none: the caller records the result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from flockstep.checks.run import Checked
from flockstep.model.values import FeatureValues
from flockstep.verdicts import judge as library
from flockstep.verdicts.budget import Budget
from flockstep_features.judging.bench import bench_of
from flockstep_features.models import Feature, Origin, Status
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
    """Judge a batch against the accepted set, less its own features, and spend the budget.

    A dry run's features are unsaved, with ids below zero. To `confirm` an accepted feature, only
    older ones count against it, or a later copy would oust its original.
    """
    revision, accepted = load_accepted(project)
    features = [feature for feature, _ in batch]
    others = [f for f in _rivals(features, accepted) if not confirm or f.pk < features[0].pk]
    bench = bench_of(project)
    ruling = bench.judge.judge(
        [bench.member(feature, values) for feature, values in batch],
        bench.accepted(others),
        budget=budget,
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
    authors = {feature.contributor for feature in pool}
    is_study = len(authors) == 1 and pool[0].origin == Origin.CROWD
    found = sum(is_study and f.contributor in authors and not f.reviewed for f in accepted)
    accepted, bench = _rivals(pool, accepted), bench_of(project)
    ruling = bench.judge.reconsider(
        [bench.member(feature, load_values(project, feature)) for feature in pool],
        bench.accepted(accepted),
        refused=[bench.member(f, load_values(project, f)) for f in _refused(project, pool)],
        doubted=doubted_columns(project),
        retired=retired_suspects(project),
        found=found,
        scores=partial(bench.scores, accepted),
    )
    _keep_fit(project, ruling, [*accepted, *pool])
    verdicts = zip(pool, ruling.verdicts, strict=True)
    return {
        f: _fields(verdict, revision) for f, verdict in verdicts if verdict.status == "accepted"
    }


def table_leaks(project: Project) -> dict[str, str]:
    """Why each uploaded column that looks like a leak does so, by its name."""
    uploaded = project.columns.filter(file="").defer("profile")
    return bench_of(project).leaks(tuple(column.name for column in uploaded if column.is_readable))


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


def _rivals(batch: Sequence[Feature], accepted: Sequence[Feature]) -> list[Feature]:
    """A black box must not crowd out a question that explains it."""
    questions = all(feature.origin == Origin.CROWD for feature in batch)
    return [f for f in accepted if f not in batch and (f.readable or not questions)]


def _refused(project: Project, pool: Sequence[Feature]) -> list[Feature]:
    """What reviewers have turned down, of the features that share a column with the pool."""
    read = {name for feature in pool for name in feature.inputs}
    decided = project.features.filter(reviewed=True, status__in=[Status.DECLINED, Status.RETIRED])
    return [f for f in decided.select_related("column") if f.has_values and read & set(f.inputs)]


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
    """The refit that accepted them is the leaderboard's next fit, if it has their order."""
    if ruling.fit:
        ids, reference = ruling.fit
        if list(ids) == sorted(ids):
            by_id = {feature.pk: feature for feature in features}
            store_fit(project, [by_id[id_] for id_ in ids], reference)
