"""Reviewers' decisions. Only they undo an acceptance, unless it was on partial answers."""

from django.db import models
from django.db.models import Q

from flockstep.errors import InputError
from flockstep.reviewing import (
    AFTER_A_LEAK,
    NOT_A_REPLACEMENT,
    OUTCOMES,
    SETTLED_BY_ACCEPTING,
    decisions_on,
    reads_a_leak,
    reads_a_suspect,
    require_open,
)
from flockstep.tables.schema import Use
from flockstep_features.models import Event, Feature, FeatureQuerySet, Status
from flockstep_features.review.notes import within_limit
from flockstep_features.stored.baseline import pass_on_place
from flockstep_features.stored.changes import announce, log, propose_prunings, set_status
from flockstep_features.submitting.submissions import catch_up, readers_of
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Column, Project, User


class Decision(models.TextChoices):
    ACCEPT = "accept"
    DECLINE = "decline"
    KEEP = "keep"
    RETIRE = "retire"
    RESTORE = "restore"


def review_queue(project: Project) -> FeatureQuerySet:
    """Held features, suspect baseline columns and proposed prunings."""
    waiting = Q(status=Status.HELD) | ~Q(leak_concern="") | ~Q(pruning_reason="")
    return Feature.objects.filter(waiting, project=project).listed().order_by("pk")


def proposed_prunings(project: Project) -> FeatureQuerySet:
    return Feature.objects.filter(project=project).exclude(pruning_reason="").accepted()


def open_decisions(feature: Feature) -> list[Decision]:
    if feature.status == Status.DECLINED and feature.reviewed:  # declining again changes nothing
        return [Decision.ACCEPT]
    return list(map(Decision, decisions_on(feature.status, questioned=_is_questioned(feature))))


def decide(
    *,
    feature: Feature,
    decision: Decision,
    reason: str,
    reviewer: User | None,
    replaces: Feature | None = None,
) -> None:
    """`replaces` retires another feature in the same step: one that is less readable."""
    reason = _required(reason)
    with writing(feature.project_id):
        _require_open(feature, decision)
        status, action = OUTCOMES[decision]
        if status == Status.ACCEPTED:
            _require_available_inputs(feature)
            feature.flags = [flag for flag in feature.flags if flag not in SETTLED_BY_ACCEPTING]
        suspect, concern = None, ""
        if replaces is not None:
            if status != Status.ACCEPTED or replaces == feature:
                raise InputError(NOT_A_REPLACEMENT)
            _require_open(replaces, Decision.RETIRE)
            suspect, concern = replaces.column, replaces.leak_concern
            _retire(replaces, f"Replaced by “{feature}”: {reason}", reviewer, replacement=feature)
            feature.flags = [flag for flag in feature.flags if flag != "duplicate"]
            feature.twin = None
        if decision == Decision.RETIRE:
            if feature.leak_concern and feature.column:
                _hold_readers(feature.column, reason, reviewer)
                feature.flags = [flag for flag in feature.flags if flag != "redundant"]
            _retire(feature, reason, reviewer)
        else:
            vars(feature).update(_decided(action, reason, reviewer))
            set_status(feature, Status(status), reason=reason, actor=reviewer, action=action)
        _pass_on_concern(suspect, concern)
        if decision in (Decision.ACCEPT, Decision.RESTORE):
            catch_up(feature)


def retire_proposed(*, project: Project, features: list[int], reason: str, reviewer: User) -> int:
    """Retire those of `features` that are still proposed for pruning. Returns how many."""
    reason = _required(reason)
    with writing(project.pk):
        proposed = proposed_prunings(project).values_list("pk", flat=True)
        standing = sorted(set(proposed).intersection(features))
        if not standing:
            raise InputError("None of these features is proposed for pruning now.")
        pruned = list(project.features.filter(pk__in=standing).select_related("column"))
        concerns = [(feature.column, feature.leak_concern) for feature in pruned]
        for feature in pruned:
            _retire(feature, reason, reviewer)
        for column, concern in concerns:
            _pass_on_concern(column, concern)
        return len(standing)


def set_availability(*, column: Column, available: bool, reason: str, reviewer: User) -> None:
    """Say whether a column is known at prediction time. If not, retire what reads it."""
    reason = _required(reason)
    with writing(column.project_id):
        column.refresh_from_db()
        if column.use == Use.TARGET:
            raise InputError("The target is never available to features.")
        if available == column.is_readable:
            return
        project = column.project
        column.mark_available(available)
        column.save(update_fields=["use", "former_use"])
        action = f"marked “{column.name}” as {'available' if available else 'unavailable'}"
        Event.objects.create(project=project, actor=reviewer, action=action, reason=reason)
        announce(project, accepted_set_changed=column.features.filter(baseline=True).exists())
        if available:
            return
        for feature in readers_of(column):
            if feature.status == Status.ACCEPTED:
                propose_prunings(project=project, reasons={})
            if feature.status in (Status.ACCEPTED, Status.HELD, Status.DECLINED):
                feature.reviewed = True
                feature.message = f"It reads “{column.name}”, which is unavailable: {reason}"
                feature.next_step = "Build it from columns that are known at prediction time."
                set_status(
                    feature,
                    Status.RETIRED,
                    reason=feature.message,
                    actor=reviewer,
                    action="withdrew",
                )


def _require_open(feature: Feature, decision: Decision) -> None:
    feature.refresh_from_db()
    require_open(decision, feature.name, feature.status, questioned=_is_questioned(feature))


def _is_questioned(feature: Feature) -> bool:
    return bool(feature.leak_concern or feature.pruning_reason)


def _retire(
    feature: Feature, reason: str, reviewer: User | None, replacement: Feature | None = None
) -> None:
    was_proposed = bool(feature.pruning_reason)
    pass_on_place(feature, replacement)
    vars(feature).update(_decided("retired", reason, reviewer))
    set_status(feature, Status.RETIRED, reason=reason, actor=reviewer, action="retired")
    if not was_proposed:  # the proposed prunings assumed that this feature stays
        propose_prunings(project=feature.project, reasons={})


def _hold_readers(leak: Column, reason: str, reviewer: User | None) -> None:
    """Send the features that read a leak back to review. Superseded versions are retired."""
    if readers := _accepted_readers(leak):
        propose_prunings(project=leak.project, reasons={})
    for reader in readers:
        reader.message, reader.next_step = reads_a_leak(leak.name, reason), AFTER_A_LEAK
        reader.flags = sorted({*reader.flags, "leak"} - {"redundant"})
        reader.reviewed = not reader.latest
        status = Status.HELD if reader.latest else Status.RETIRED
        set_status(reader, status, reason=reader.message, actor=reviewer)


def _pass_on_concern(column: Column | None, concern: str) -> None:
    if column is None or not concern:
        return
    for reader in _accepted_readers(column):
        reader.leak_concern = reader.leak_concern or reads_a_suspect(column.name, concern)
        reader.flags = sorted({*reader.flags, "leak"})
        reader.save(update_fields=["leak_concern", "flags"])
        log(reader, "suspected a leak in", reason=reads_a_suspect(column.name, concern))


def _accepted_readers(column: Column) -> list[Feature]:
    return [f for f in readers_of(column) if f.status == Status.ACCEPTED and f.source]


def _required(reason: str) -> str:
    if not reason.strip():
        raise InputError("Give a reason. It goes in the log, where the team will read it.")
    return within_limit(reason)


def _decided(action: str, reason: str, reviewer: User | None) -> dict[str, object]:
    """The `Feature` fields that record a reviewer's decision, which no job overrides."""
    return {
        "reviewed": True,
        "message": f"{action.capitalize()} by {reviewer or 'an owner'}: {reason}",
        "next_step": "",
        "leak_concern": "",
        "pruning_reason": "",
    }


def _require_available_inputs(feature: Feature) -> None:
    unavailable = feature.project.columns.filter(name__in=feature.inputs, use=Use.UNAVAILABLE)
    if column := unavailable.first():
        raise InputError(f"“{feature}” reads “{column}”, which is marked as unavailable.")
