"""Change a feature's status: log it, bump the project's revision and notify the other apps."""

from django.db.models import F, Q

from flockstep_features.job_kinds import SECOND_LOOK
from flockstep_features.models import Event, Feature, Status
from flockstep_features.signals import features_changed
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Project, User


def set_status(
    feature: Feature, status: Status, *, reason: str, actor: User | None = None, action: str = ""
) -> None:
    """Save the feature with its new status. Call it inside a transaction."""
    set_changed = (feature.status == Status.ACCEPTED) != (status == Status.ACCEPTED)
    feature.status = status
    if status != Status.ACCEPTED:
        feature.leak_concern = feature.pruning_reason = ""
    feature.save()
    log(feature, action or status.value, reason=reason, actor=actor)
    announce(feature.project, accepted_set_changed=set_changed)


def announce(project: Project, *, accepted_set_changed: bool) -> None:
    if accepted_set_changed:
        Project.objects.filter(pk=project.pk).update(revision=F("revision") + 1)
        project.refresh_from_db(fields=["revision"])
    if Feature.objects.filter(project=project).pooled().count() > 1:
        SECOND_LOOK.start("Testing the declined features together", project=project)
    features_changed.send(Feature, project=project)


def log(feature: Feature, action: str, *, reason: str = "", actor: User | None = None) -> None:
    Event.objects.create(
        project=feature.project, feature=feature, actor=actor, action=action, reason=reason
    )


def propose_prunings(*, project: Project, reasons: dict[int, str]) -> None:
    """Replace the pruning proposals with `reasons`, by feature id.

    Reviewed features are skipped.
    """
    with writing(project.pk):
        affected = Q(pk__in=reasons) | ~Q(pruning_reason="")
        for feature in Feature.objects.filter(affected, project=project, reviewed=False).accepted():
            reason = reasons.get(feature.pk, "")
            if reason and not feature.pruning_reason:
                log(feature, "proposed pruning", reason=reason)
            if reason != feature.pruning_reason:
                feature.pruning_reason = reason
                feature.flags = [flag for flag in feature.flags if flag != "redundant"]
                feature.flags += ["redundant"] if reason else []
                feature.save(update_fields=["pruning_reason", "flags"])
