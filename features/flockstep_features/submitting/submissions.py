"""Submitting a feature for a verdict."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

from django.db.models import F, Q
from django.utils import timezone

from flockstep.checks.reports import MAX_NAME_LENGTH
from flockstep.errors import InputError
from flockstep.tables.schema import Kind
from flockstep.verdicts.thresholds import LARGEST_BATCH
from flockstep_features.job_kinds import DRY_RUN, JUDGE
from flockstep_features.models import Feature, Origin, Status
from flockstep_features.stored.changes import announce, set_status
from flockstep_features.submitting.sources import UNREADABLE_ADVICE, SourceFile, checked_source
from flockstep_features.submitting.stalled import why_unjudged
from flockstep_platform.access import role_in
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Column, Job, Project, Role, User

MAX_RUNS_PER_HOUR = 500

T = TypeVar("T")


def submit_source(
    *,
    project: Project,
    source: str,
    author: User | None = None,
    credit: str = "",
    name: str = "",
    previous: Feature | None = None,
    forked_from: Feature | None = None,
) -> Feature:
    """Save the source and start the job that judges it. `name` is used if the source has none.

    This is idempotent: a member who resends the source, say after a timeout, gets the same feature.
    """
    with writing(project.pk):
        if previous is not None and (previous.author != author or previous.origin != Origin.CODE):
            raise InputError(
                "Only its author can make a new version of a feature. Fork it instead."
            )
        return _resumed(_entered(project, source, author, credit, name, previous, forked_from))


def submit_batch(
    *, project: Project, files: Sequence[SourceFile], author: User | None = None, credit: str = ""
) -> list[Feature]:
    """Submit the files as one batch. `credit` is used for files that have no author."""
    with writing(project.pk):
        features = [
            _unreadable(project, file, author, file.author or credit)
            if file.problem
            else _entered(project, file.text, author, file.author or credit, file.name)
            for file in files
        ]
        waiting = [feature for feature in features if why_unjudged(feature)]
        for batch in in_batches(list(dict.fromkeys(waiting))):
            _start_judging(*batch)
        for feature in waiting:  # a file that was given twice has two objects for its one row
            feature.refresh_from_db(fields=["job"])
        return features


def in_batches(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[at : at + LARGEST_BATCH] for at in range(0, len(items), LARGEST_BATCH)]


def _entered(
    project: Project,
    source: str,
    author: User | None,
    credit: str,
    name: str,
    previous: Feature | None = None,
    forked_from: Feature | None = None,
) -> Feature:
    source = checked_source(source)
    credits = [credit, previous.credit] if previous else [credit]
    if author and (sent := still_standing(project, source, author, credits)):
        return sent
    _require_allowance(project, author)
    return Feature.objects.create(
        project=project,
        name=name[:MAX_NAME_LENGTH],
        origin=Origin.CODE,
        author=author,
        credit=credited(credit, author),
        source=source,
        previous=previous,
        forked_from=forked_from,
    )


def _unreadable(project: Project, file: SourceFile, author: User | None, credit: str) -> Feature:
    feature = Feature(
        project=project,
        name=file.name[:MAX_NAME_LENGTH],
        origin=Origin.CODE,
        author=author,
        credit=credited(credit, author),
        message=file.problem,
        next_step=UNREADABLE_ADVICE,
    )
    set_status(feature, Status.INVALID, reason=file.problem, action="found a fault in")
    return feature


def start_dry_run(*, project: Project, source: str, user: User) -> Job:
    _require_allowance(project, user)
    return DRY_RUN.start("Dry run", project=project, user=user, source=checked_source(source))


def still_standing(
    project: Project, source: str, author: User | None, credits: list[str]
) -> Feature | None:
    """An earlier submission of the same source, if judging it again would change nothing."""
    standing = Q(status__in=[Status.PENDING, Status.ACCEPTED, Status.HELD])
    standing |= Q(status=Status.DECLINED, companions=0, judged_against=F("project__revision"))
    names = [credited(credit, author) for credit in credits]
    theirs = Feature.objects.filter(project=project, author=author, credit__in=names).listed()
    return theirs.filter(standing, origin=Origin.CODE, source=source, by_scout=False).last()


def _resumed(feature: Feature) -> Feature:
    """Start a job to judge the feature, unless it has a verdict or an unfinished job."""
    if why_unjudged(feature):
        _start_judging(feature)
    return feature


def credited(credit: str, author: User | None) -> str:
    return credit[:MAX_NAME_LENGTH] or str(author or "Command line")


def submit_column(
    *,
    column: Column,
    origin: Origin,
    credit: str,
    author: User | None = None,
    description: str = "",
    story_url: str = "",
    partial: bool = False,
) -> Feature:
    """Submit a saved column as a feature. Call this again whenever the column's values change.

    New values are judged again, unless the feature is accepted (it stays so) or a reviewer has
    decided. The features that read the column are computed again.

    `partial` means that more crowd answers are due. Each repeated test is another chance of a false
    acceptance, so a partial column gets no second look. If it is accepted, it is judged again once
    it is complete.
    """
    with writing(column.project_id):
        if not column.is_readable:
            raise InputError(f"Features can't read “{column}”: it is the target, or unavailable.")
        feature, created = Feature.objects.get_or_create(
            project=column.project,
            column=column,
            defaults={
                "name": column.name,
                "inputs": [column.name],
                "origin": origin,
                "credit": credit,
                "author": author,
            },
        )
        feature.description, feature.story_url = description, story_url
        accepted = feature.status == Status.ACCEPTED
        confirm = accepted and feature.partial and not partial
        feature.partial = partial and (feature.partial or not accepted)
        feature.save(update_fields=["description", "story_url", "partial"])
        if (confirm or not accepted) and not feature.reviewed:
            _start_judging(feature, confirm=confirm)
        if not created:
            announce(column.project, accepted_set_changed=accepted)
            for reader in readers_of(column):
                if reader.values_files and reader.status != Status.RETIRED:
                    _start_judging(reader)
        return feature


def catch_up(feature: Feature) -> None:
    """Recompute a feature if its inputs may have changed while it was out of the model."""
    changing = feature.project.columns.filter(name__in=feature.inputs).exclude(file="")
    if feature.source and changing.exists():
        _start_judging(feature)


def offer_column(*, column: Column, author: User) -> Feature:
    """Submit one of the table's columns as a feature, unchanged."""
    if column.kind in (Kind.TEXT, Kind.IMAGE):
        raise InputError(f"The model can't use “{column}” directly. Write a feature on it.")
    if offered := column.features.first():
        return _resumed(offered)
    return submit_column(
        column=column,
        origin=Origin.COLUMN,
        credit=str(author),
        author=author,
        description=column.description,
    )


def readers_of(column: Column) -> list[Feature]:
    features = Feature.objects.filter(project=column.project).listed()
    return [feature for feature in features if column.name in feature.inputs]


def _require_allowance(project: Project, user: User | None) -> None:
    """Rate-limit a contributor.

    The limit is per account, since a classroom shares an IP address.
    """
    if user is None or role_in(user, project) != Role.CONTRIBUTOR:
        return
    recent = Q(created_at__gt=timezone.now() - timedelta(hours=1))
    # Submissions are counted by feature instead.
    jobs = project.jobs.filter(recent, user=user).exclude(kind=JUDGE.name)
    if jobs.count() + project.features.filter(recent, author=user).count() >= MAX_RUNS_PER_HOUR:
        raise InputError(
            f"A contributor can submit or try {MAX_RUNS_PER_HOUR} features in an hour. Wait a "
            "little, or ask a reviewer to import a large folder."
        )


def _start_judging(feature: Feature, *others: Feature, confirm: bool = False) -> None:
    what = f"{len(others) + 1} features" if others else feature.name or "a new feature"
    job = JUDGE.start(
        f"Judging {what}",
        project=feature.project,
        user=feature.author,
        feature_id=feature.pk,
        others=[other.pk for other in others],
        confirm=confirm,
    )
    for each in (feature, *others):
        each.job = job
        each.save(update_fields=["job"])
