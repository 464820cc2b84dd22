from flockstep_crowd.models.columns import ColumnCheck
from flockstep_crowd.models.labels import ALL_ANSWERS, Answer, Label, Question, Slot
from flockstep_crowd.models.reasons import (
    Cluster,
    ImportedReason,
    Phrase,
    PhraseVector,
    Reason,
    ReasonFile,
    Wording,
)
from flockstep_crowd.models.studies import Participant, Round, Stage, Study, Visit
from flockstep_crowd.models.tasks import Task

__all__ = [
    "ALL_ANSWERS",
    "Answer",
    "Cluster",
    "ColumnCheck",
    "ImportedReason",
    "Label",
    "Participant",
    "Phrase",
    "PhraseVector",
    "Question",
    "Reason",
    "ReasonFile",
    "Round",
    "Slot",
    "Stage",
    "Study",
    "Task",
    "Visit",
    "Wording",
]
