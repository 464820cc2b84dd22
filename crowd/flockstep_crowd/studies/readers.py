"""Which model answers a study's questions from their words, and asking it to."""

from flockstep.tables.schema import Kind
from flockstep_crowd.job_kinds import ESTIMATE, READ
from flockstep_crowd.methods.stand_ins.readers import Reader, local_reader
from flockstep_crowd.models import Round, Study
from flockstep_crowd.studies.columns import main_column, shown_columns


def reader_for(study: Study) -> Reader | None:
    """Table rows have none. Nor has a simulated study, which must run without a large download."""
    main = main_column(shown_columns(study))
    if main is None or study.simulated:
        return None
    return local_reader(pictures=main.kind == Kind.IMAGE)


def request_reading(study: Study) -> None:
    """Have the worker prepare whatever the stand-ins still lack."""
    READ.start(f"Reading the items of {study}", project=study.project, study_id=study.pk)


def request_estimates(round: Round) -> None:
    """Have the worker estimate what the board's questions would be worth."""
    study = round.study
    if study.machine_votes and reader_for(study):
        ESTIMATE.start("Trying out the board's questions", project=study.project, round_id=round.pk)
