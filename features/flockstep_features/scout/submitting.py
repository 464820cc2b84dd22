"""Submitting Scout's suggestions."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from flockstep.errors import InputError
from flockstep_features.models import SCOUT, Event, Feature, Suggestion
from flockstep_features.submitting.sources import SourceFile
from flockstep_features.submitting.submissions import submit_batch
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Job, Project, User


def submit_suggestions(
    *, project: Project, user: User | None, ids: Collection[int] | None = None
) -> list[Feature]:
    """As one batch, credited to Scout. `ids` picks some; by default they all go."""
    with writing(project.pk):
        chosen = project.suggestions.all()
        chosen = chosen if ids is None else chosen.filter(pk__in=ids)
        if not (suggestions := list(chosen)):
            raise InputError(
                "There is no such suggestion now. It may have been submitted, or replaced by a "
                "newer search."
            )
        files = [SourceFile(one.name, one.source, "", one.name) for one in suggestions]
        features = submit_batch(project=project, files=files, credit=SCOUT)
        for feature, one in zip(features, suggestions, strict=True):
            told = {"description": one.why, "inputs": one.inputs, "readable": one.readable}
            vars(feature).update(told, by_scout=True)
            feature.save(update_fields=[*told, "by_scout"])
        judging_of(features).update(user=user)
        Suggestion.objects.filter(pk__in=[one.pk for one in suggestions]).delete()
        action = f"submitted {len(features)} of Scout's suggestions"
        Event.objects.create(project=project, actor=user, action=action)
        return features


def judging_of(features: Sequence[Feature]) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=[feature.job_id for feature in features if feature.job_id])
