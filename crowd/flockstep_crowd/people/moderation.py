"""Excluding or erasing a participant. Neither changes whether they get a completion code."""

from django.db.models import Count, F, Q, QuerySet

from flockstep_crowd.locks import changing
from flockstep_crowd.models import Cluster, Participant, Phrase, Study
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
        _forget_suggestions(participant)
        participant.delete()
        _recount(participant.study)


def _forget_suggestions(participant: Participant) -> None:
    """A language model's wordings may repeat the phrases that they were made from."""
    own = set(Phrase.objects.filter(participant=participant).values_list("pk", flat=True))
    clusters = Cluster.objects.filter(round__study=participant.study)
    made = [c.pk for c in clusters if own.intersection(c.suggestion.get("phrases", []))]
    clusters.filter(pk__in=made).update(suggestion={})


def _recount(study: Study) -> None:
    study.rounds.update(edits=F("edits") + 1)
    request_tally(study)
