"""Detect that an analysis is out of date, from stored hashes of each of its inputs."""

import hashlib

from flockstep_crowd.models import ALL_ANSWERS, Question, Study
from flockstep_crowd.studies.columns import showable_columns

CHANGES = {
    "answers": "Answers have come in, or have been taken back, excluded or erased.",
    "gold": "The gold answers have changed.",
    "questions": "Questions have been asked, reworded or dropped.",
    "stand-ins": "A stand-in has been switched on or off.",
    "data": "The project's data or its usable columns have changed.",
}
FEATURES_CHANGED = "The crowd's features have new values."
UNKNOWN = "They were made by an earlier version of Flockstep."


def read_basis(study: Study) -> dict[str, str]:
    """A digest for each of `CHANGES`."""
    project, asked = study.project, study.questions.filter(status=Question.Status.ASKED)
    people = study.participants.filter(preview=False, excluded=False, answers__gt=0)
    gold = study.slots.filter(question__in=asked, gold__in=ALL_ANSWERS).order_by("pk")
    columns = [column.pk for column in showable_columns(project)]
    return {
        "answers": _digest(list(people.values_list("pk", "answers", "answered_at"))),
        "gold": _digest(list(gold.values_list("pk", "gold"))),
        "questions": _digest([question.pk for question in asked]),
        "stand-ins": _digest([question.pk for question in asked if question.use_stand_in]),
        "data": _digest([project.table_file, project.splits_file, columns, study.columns]),
    }


def features_digest(study: Study) -> str:
    """Taken later than the other hashes, since an analysis first updates the features."""
    asked = study.questions.filter(status=Question.Status.ASKED)
    return _digest(list(asked.values_list("column__file", "column__use")))


def changes_since_analysis(study: Study) -> list[str]:
    """A sentence for each reason why the study's report is out of date."""
    if not study.report:
        return []
    if "basis" not in study.report:
        return [UNKNOWN]
    then, now = study.report["basis"], read_basis(study)
    if causes := [sentence for part, sentence in CHANGES.items() if then[part] != now[part]]:
        return causes
    return [] if study.report["features"] == features_digest(study) else [FEATURES_CHANGED]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
