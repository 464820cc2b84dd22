"""Which kind of task a study hands out first, and whether it hands out any."""

from flockstep.errors import InputError
from flockstep_crowd.locks import changing
from flockstep_crowd.models import Question, Stage, Study


def check_unfinished(study: Study) -> None:
    """Refuse new work in a finished study. Call it inside `changing`."""
    study.refresh_from_db(fields=["status"])
    if study.status == Study.Status.FINISHED:
        advice = "" if study.simulated else " Reopen it first."
        raise InputError(f"The study is finished, so nobody could answer.{advice}")


def set_stage(*, study: Study, stage: str) -> None:
    """Move everyone to a stage of the current round. Answers under way are still saved."""
    with changing(study):
        check_unfinished(study)
        if stage == Stage.LABEL and not study.questions.filter(status=Question.Status.ASKED):
            raise InputError("There is nothing to label yet. Ask a question first.")
        study.stage = stage
        study.save(update_fields=["stage"])
