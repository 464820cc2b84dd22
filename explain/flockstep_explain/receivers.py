from typing import TYPE_CHECKING, Any

from django.dispatch import receiver

from flockstep.errors import InputError
from flockstep_explain.leaderboard.services import start_scoring
from flockstep_explain.releases.models import Release
from flockstep_explain.workbench.expectations import expectations_of
from flockstep_features.signals import (
    features_changed,
    names_wanted,
    notations_wanted,
    positive_changing,
)
from flockstep_platform.models import Project

if TYPE_CHECKING:
    from flockstep.scout.names import Names
    from flockstep.vocabulary.notation import Notation


@receiver(features_changed)
def score_again(project: Project, **_: Any) -> None:
    start_scoring(project=project)


@receiver(names_wanted)
def give_scout_the_vocabulary(project: Project, **_: Any) -> "Names":
    from flockstep_explain.vocabulary.for_scout import names_for_scout

    return names_for_scout(project)


@receiver(notations_wanted)
def say_how_columns_are_written(
    project: Project, names: tuple[str, ...], **_: Any
) -> "dict[str, Notation]":
    from flockstep_explain.vocabulary.notations import column_notations

    return column_notations(project, names)


@receiver(positive_changing)
def keep_the_class_that_was_relied_on(project: Project, **_: Any) -> None:
    features = {f.pk: f for f in project.features.listed() if f.has_values}
    for pk in expectations_of(list(features.values()), project.task):
        raise InputError(
            f"“{features[pk]}” is expected to raise or lower the probability of the positive "
            "class. Clear that expectation in the workbench first."
        )
    if Release.objects.filter(project=project).exists():
        raise InputError(
            "The positive class must stay, because this project has a release, and later "
            "releases are compared with it."
        )
