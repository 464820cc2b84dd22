from typing import Any

from django.dispatch import receiver

from flockstep_crowd.job_kinds import PICTURE_DEMO
from flockstep_features.signals import positive_changing
from flockstep_platform.errors import InputError
from flockstep_platform.models import Project
from flockstep_platform.signals import demo_requested


@receiver(demo_requested)
def start_demo(**kwargs: Any) -> None:
    PICTURE_DEMO.start_once("Painting the picture demo")


@receiver(positive_changing)
def keep_the_class_that_people_were_asked_for(project: Project, **kwargs: Any) -> None:
    if project.studies.exists():
        raise InputError("The positive class must stay: a study asks people about it.")
