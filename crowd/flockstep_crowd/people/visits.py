"""A panel may send the same person again, for another of its studies, and pay them again.

They stay one participant, so they still never label an item twice, or one that they compared.
"""

from collections.abc import Mapping

from django.utils import timezone

from flockstep_crowd.locks import working
from flockstep_crowd.models import Participant, Visit
from flockstep_crowd.studies.panels import other_parameters

PANEL_STUDY = "STUDY_ID"  # the part of an entry link that names the panel's own study


def visits_of(participant: Participant) -> list[Visit]:
    """Every visit, oldest first."""
    return [*participant.earlier_visits.all(), _latest(participant)]


def is_new_visit(participant: Participant, parameters: Mapping[str, str]) -> bool:
    """Whether the link has a panel's `STUDY_ID` that this person has not arrived with before."""
    sender = _panel_study(other_parameters(participant.study, parameters))
    return bool(sender) and all(
        _panel_study(v.parameters) != sender for v in visits_of(participant)
    )


def start_visit(*, participant: Participant, parameters: Mapping[str, str]) -> None:
    """Their count of answers restarts from zero, and they must earn a new completion code."""
    with working(participant):
        participant.refresh_from_db()
        _latest(participant).save()
        participant.parameters = other_parameters(participant.study, parameters)
        participant.joined_at, participant.finished_at = timezone.now(), None
        participant.outcome, participant.codes = "", {}
        participant.earlier_answers = participant.answers
        participant.save()


def _latest(participant: Participant) -> Visit:
    return Visit(
        participant=participant,
        parameters=participant.parameters,
        joined_at=participant.joined_at,
        finished_at=participant.finished_at,
        outcome=participant.outcome,
        answers=participant.answers_this_visit,
    )


def _panel_study(parameters: Mapping[str, str]) -> str:
    return next(
        (text.strip() for key, text in parameters.items() if key.upper() == PANEL_STUDY), ""
    )
