from typing import Any

from django.dispatch import receiver

from flockstep_explain.services import start_scoring
from flockstep_features.signals import features_changed
from flockstep_platform.models import Project


@receiver(features_changed)
def score_again(project: Project, **_: Any) -> None:
    start_scoring(project=project)
