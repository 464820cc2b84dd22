from typing import Any

from django.dispatch import receiver

from flockstep_features.job_kinds import FLAG_BASELINE, TABLE_DEMO
from flockstep_features.models import Feature, Origin, Status
from flockstep_features.scout.services import discard_outdated, search_if_due
from flockstep_features.signals import features_changed
from flockstep_features.stored.changes import announce
from flockstep_platform.models import Column, Project
from flockstep_platform.signals import demo_requested, project_created, tidying


@receiver(project_created)
def accept_baseline(project: Project, baseline: list[Column], **kwargs: Any) -> None:
    Feature.objects.bulk_create(
        Feature(
            project=project,
            name=column.name,
            origin=Origin.COLUMN,
            column=column,
            inputs=[column.name],
            baseline=True,
            status=Status.ACCEPTED,
            message="A column of the table that the model started with.",
        )
        for column in baseline
    )
    FLAG_BASELINE.start("Looking for leaks", project=project)
    announce(project, accepted_set_changed=True)


@receiver(features_changed)
def keep_suggestions_current(project: Project, **kwargs: Any) -> None:
    """This signal also follows a new project, a new data version and a change of availability."""
    discard_outdated(project)
    search_if_due(project)


@receiver(tidying)
def search_idle_projects(**kwargs: Any) -> None:
    """Start Scout on any project whose current data it has not searched."""
    for project in Project.objects.all():
        search_if_due(project)


@receiver(demo_requested)
def start_demo(**kwargs: Any) -> None:
    TABLE_DEMO.start_once("Loading the table demo")
