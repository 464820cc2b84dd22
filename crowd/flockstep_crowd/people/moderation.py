"""The owner's say over a participant's answers. None of it bears on whether they are paid."""

from django.db.models import Count, F, Q, QuerySet

from flockstep_crowd.locks import changing
from flockstep_crowd.models import Participant, Study
from flockstep_crowd.studies.slots import request_tally


def people_of(study: Study) -> QuerySet[Participant]:
    return (
        study.participants.filter(preview=False)
        .annotate(
            reasons_given=Count("reasons"), reasons_pasted=Count("reasons", Q(reasons__pasted=True))
        )
        .prefetch_related("earlier_visits")
        .order_by("number")
    )


def set_excluded(*, participant: Participant, excluded: bool) -> None:
    """Their answers are kept but not counted, and their items are offered to others."""
    with changing(participant.study):
        participant.excluded = excluded
        participant.save(update_fields=["excluded"])
        _recount(participant.study)


def erase(*, participant: Participant) -> None:
    """Delete them with their id, reasons, phrases, proposed questions and labels."""
    with changing(participant.study):
        participant.delete()
        _recount(participant.study)


def _recount(study: Study) -> None:
    study.rounds.update(edits=F("edits") + 1)
    request_tally(study)
