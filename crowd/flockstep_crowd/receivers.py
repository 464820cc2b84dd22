from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from flockstep.errors import InputError
from flockstep_crowd.job_kinds import PICTURE_DEMO
from flockstep_crowd.locks import changing
from flockstep_crowd.models import Study
from flockstep_crowd.studies.columns import showable_columns
from flockstep_crowd.studies.lifecycle import take_new_rows
from flockstep_crowd.studies.readers import request_reading
from flockstep_features.signals import crowd_columns_wanted, positive_changing, table_changed
from flockstep_features.stored.crowd_columns import CrowdColumn
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project
from flockstep_platform.signals import demo_requested, project_deleting


@receiver(demo_requested)
def start_demo(**kwargs: Any) -> None:
    PICTURE_DEMO.start_once("Painting the picture demo")


@receiver(positive_changing)
def keep_the_class_that_people_were_asked_for(project: Project, **kwargs: Any) -> None:
    if project.studies.exists():
        raise InputError("The positive class must stay: a study asks people about it.")


@receiver(table_changed)
def check_the_shown_columns_again(project: Project, **kwargs: Any) -> None:
    """With more rows, the leak checks may find what they missed before."""
    if project.studies.exists():
        showable_columns(project)


@receiver(table_changed)
def have_models_answer_for_new_rows(project: Project, **kwargs: Any) -> None:
    for study in project.studies.filter(questions__model_only=True).distinct():
        request_reading(study)


@receiver(table_changed)
def have_people_answer_for_new_rows(project: Project, **kwargs: Any) -> None:
    """A study that is not open takes them when it opens."""
    for study in project.studies.filter(status=Study.Status.OPEN):
        take_new_rows(study=study)


@receiver(crowd_columns_wanted)
def describe_the_questions(run: Run, names: Collection[str], **kwargs: Any) -> list[CrowdColumn]:
    from flockstep_crowd.results.for_releases import describe_columns  # slow to import

    return list(describe_columns(run, names))


@receiver(project_deleting)
def delete_studies_with_nobody_at_work(project: Project, **kwargs: Any) -> None:
    for study in project.studies.all():
        with changing(study):
            study.delete()
