"""Choose a study's reader (its zero-shot model), and start the jobs that run it."""

from functools import partial

from flockstep.errors import InputError
from flockstep.tables.schema import Kind
from flockstep_crowd.job_kinds import ESTIMATE, READ, SUGGEST
from flockstep_crowd.methods.endpoint.reader import EndpointReader
from flockstep_crowd.methods.stand_ins.readers import Reader, local_reader
from flockstep_crowd.models import Question, Round, Study
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_crowd.studies.endpoint import endpoint_for, spend_call


def reader_for(study: Study) -> Reader | None:
    """Table rows have none. Nor has a simulated study, which must run without a large download."""
    main = main_column(shown_columns(study))
    if main is None or study.simulated:
        return None
    return local_reader(pictures=main.kind == Kind.IMAGE)


def reader_of(question: Question) -> Reader | None:
    """Never the endpoint for a model-only question: that would send it the holdout."""
    study = question.study
    endpoint = None if question.model_only else endpoint_for(study)
    if endpoint and main_column(shown_columns(study)):
        return EndpointReader(endpoint, partial(_spend_on, question))
    return reader_for(study)


def _spend_on(question: Question) -> None:
    wanted = Question.objects.filter(status=Question.Status.ASKED, study__machine_votes=True)
    if not wanted.exclude(study__status=Study.Status.FINISHED).filter(pk=question.pk).exists():
        raise InputError("Its answers were no longer needed.")
    spend_call(question.study_id)


def request_reading(study: Study) -> None:
    """Have the worker prepare whatever the stand-ins still lack."""
    READ.start(f"Reading the items of {study}", project=study.project, study_id=study.pk)


def request_estimates(round: Round) -> None:
    """Have the worker estimate what the board's questions would be worth, and word them."""
    study = round.study
    if endpoint_for(study):
        SUGGEST.start("Wording the board's questions", project=study.project, round_id=round.pk)
    if study.machine_votes and reader_for(study):
        ESTIMATE.start("Trying out the board's questions", project=study.project, round_id=round.pk)
