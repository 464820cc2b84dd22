from typing import Any

from django.dispatch import receiver

from flockstep_crowd.job_kinds import PICTURE_DEMO
from flockstep_platform.signals import demo_requested


@receiver(demo_requested)
def start_demo(**kwargs: Any) -> None:
    PICTURE_DEMO.start_once("Painting the picture demo")
