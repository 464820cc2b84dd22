"""Creating a study, changing its settings, and pausing, finishing or resuming it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from flockstep.errors import InputError
from flockstep_crowd.job_kinds import ANALYSE
from flockstep_crowd.locks import changing
from flockstep_crowd.models import Question, Round, Stage, Study
from flockstep_crowd.studies.columns import check_columns, default_columns, shown_columns
from flockstep_crowd.studies.endpoint import check_endpoint_offered
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_crowd.studies.panels import check_return_addresses
from flockstep_crowd.studies.readers import request_estimates
from flockstep_crowd.studies.sample import draw_sample
from flockstep_crowd.studies.slots import open_slots, request_tally
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Job, Project, User

if TYPE_CHECKING:
    from flockstep.stats.sampling import Rows

BASIC_SETTINGS = ["name", "columns", "language", "instructions", "consent"]
QUEUE_SETTINGS = ["max_items", "max_votes", "machine_votes", "stop_early"]
WORK_SETTINGS = ["pairs_each", "budget", *QUEUE_SETTINGS, "grid"]
PANEL_SETTINGS = [
    *("id_parameter", "quota", "completion_code", "completion_url", "no_work_code", "no_work_url")
]
ENDPOINT_SETTINGS = ["use_endpoint", "endpoint_cap"]
SETTINGS = [*BASIC_SETTINGS, *WORK_SETTINGS, *ENDPOINT_SETTINGS, *PANEL_SETTINGS]


def create_study(*, project: Project, owner: User | None, **settings: Any) -> Study:
    settings.setdefault("columns", default_columns(project))
    study = Study(project=project, owner=owner, **settings)
    check_columns(project, study.columns)
    if study.use_endpoint:
        check_endpoint_offered()
    check_return_addresses(study)
    with writing(project.pk):
        study.save()
        Round.objects.create(study=study, number=1)
    return study


def change_study(*, study: Study, **settings: Any) -> None:
    before = Study.objects.get(pk=study.pk)
    shown = {column.name for column in shown_columns(before)}
    if set(settings.get("columns", shown)) != shown:
        check_columns(study.project, settings["columns"])
        if shown and study.questions.exists():
            raise InputError(
                "The columns can't change once labelling has begun: earlier answers were about "
                "the old ones. Start another study instead."
            )
    switched_on = settings.get("use_endpoint") and not before.use_endpoint
    if switched_on:
        check_endpoint_offered()
    limit = settings.get("max_items", before.max_items)
    if limit < before.max_items:  # it is the whole sample's size, so no waiting rows come on top
        settings |= {"extra_items": 0, "sampled_splits": study.project.splits_file}
    elif limit > before.max_items:  # a sample that is larger already keeps its size
        settings["extra_items"] = max(before.sample_size - limit, 0)
    for name, value in settings.items():
        setattr(study, name, value)
    check_return_addresses(study)
    rows = shuffled_rows(study)
    with changing(study):
        study.save(update_fields=list(settings))
        _fill_queue(study, rows)
        if any(getattr(study, name) != getattr(before, name) for name in QUEUE_SETTINGS):
            request_tally(study)
        if switched_on and study.status != Study.Status.FINISHED:
            request_estimates(study.current_round())


def set_status(*, study: Study, status: str) -> None:
    """Answers that are under way are still saved after a pause or the finish."""
    rows = shuffled_rows(study)
    with changing(study):
        study.status = status
        study.save(update_fields=["status"])
        if status == Study.Status.OPEN:  # the table may have gained rows meanwhile
            _fill_queue(study, rows)
        if status == Study.Status.FINISHED and study.questions.exists():
            request_tally(study)  # it makes the verdicts on partial answers final
            request_analysis(study=study)
        elif study.untallied:
            request_tally(study)


def take_new_rows(*, study: Study) -> None:
    """Queue a share of the rows that the table has gained, or that have left the holdout."""
    rows = shuffled_rows(study)
    with changing(study):
        _fill_queue(study, rows)


def _fill_queue(study: Study, rows: "Rows") -> None:
    if asked := study.questions.filter(status=Question.Status.ASKED):
        sample = draw_sample(study, rows)
        for question in asked:
            open_slots(question, sample)


def delete_study(*, study: Study) -> None:
    with changing(study):
        if study.questions.filter(column__isnull=False).exists():
            raise InputError(
                "Features come from this study, so it stays as their record. Finish it instead; "
                "you can erase participants one by one."
            )
        study.delete()


def request_analysis(*, study: Study) -> Job:
    with writing(study.project_id):
        request_tally(study)
        job = ANALYSE.start(f"Analysing {study}", project=study.project, study_id=study.pk)
        study.analysis_job = job
        study.save(update_fields=["analysis_job"])
        return job


def start_round(*, study: Study, rows: Sequence[int] = (), focus: str = "") -> Round:
    """Compare again, drawing pairs from `rows` of the table (from 0), or from all of them.

    Asking twice starts one round: an added round that has no reasons yet is not repeated.
    """
    if study.simulated:
        raise InputError("People can't join a simulated study. Start the round in another one.")
    usable = shuffled_rows(study)
    chosen = sorted(set(usable.tolist()).intersection(rows))
    if rows and len(chosen) < 2:
        raise InputError("A round needs at least two development rows that have an item to show.")
    with changing(study):
        last = study.current_round()
        study.stage, study.status = Stage.COMPARE, Study.Status.OPEN
        study.save(update_fields=["stage", "status"])
        _fill_queue(study, usable)  # the table may have gained rows while it was not open
        focus = (focus or "Chosen rows") if chosen else ""
        if (
            last.number > 1
            and (last.rows, last.focus) == (chosen, focus)
            and not last.reasons.exists()
        ):
            return last
        return Round.objects.create(study=study, number=last.number + 1, rows=chosen, focus=focus)


def hide_item(*, study: Study, row: int, hidden: bool) -> None:
    """Stop showing an item that somebody reported, or show it again."""
    with changing(study):
        if not study.tasks.filter(reported_row=row).exists() and row not in study.hidden_rows:
            raise InputError("Only an item that somebody has reported can be withdrawn.")
        rows = set(Study.objects.get(pk=study.pk).hidden_rows)
        study.hidden_rows = sorted(rows | {row} if hidden else rows - {row})
        study.save(update_fields=["hidden_rows"])
        request_tally(study)
