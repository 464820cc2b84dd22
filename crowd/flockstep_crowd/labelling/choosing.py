"""Which items a participant labels next. Each step is an indexed look-up."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, Least, StrIndex
from django.utils import timezone

from flockstep_crowd.comparing.tasks import compared_rows
from flockstep_crowd.models import ALL_ANSWERS, Label, Participant, Slot
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.db.row_writes import save_fields

BATCH = 6  # slots are reserved this many at a time: as one grid, or as a task each
RUN = 4 * BATCH  # items of one question in a row


def next_slots(participant: Participant, most: int) -> list[Slot]:
    """Lock and return slots of one question.

    A person gets a run of items for the same question. It starts with a gold item, if there is one
    that they haven't had.
    """
    who, now = (participant.pk, _barred(participant)), timezone.now()
    head = next(iter(_first_in_study(participant.study_id, now, *who)), None)
    if head is None:
        return []
    # A run may go on through doubtful items, unless a pilot item or an unlabelled one is waiting.
    last_tier = head.tier if head.tier < Slot.DOUBTFUL else max(head.tier, Slot.UNLIKELY - 1)
    slots = []
    if participant.run_question_id and participant.run_length < RUN:
        slots = _first_of_question(participant.run_question_id, last_tier, now, *who)[:most]
    if not slots:
        participant.run_question_id, participant.run_length = head.question_id, 0
        gold = _gold(head.question_id, *who)
        slots = [*gold, *_first_of_question(head.question_id, last_tier, now, *who)][:most]
    participant.run_length += len(slots)
    save_fields(participant, "run_question", "run_length")
    return slots


def may_get_more(participant: Participant) -> bool:
    """Whether any item is left for them, counting those that others hold for now."""
    return bool(_any_wanted(participant.study_id, participant.pk, _barred(participant)))


def _barred(participant: Participant) -> str:
    """The rows that they must not label, as " 3 17 ": a prepared query can't take a list."""
    rows = compared_rows(participant).union(participant.study.hidden_rows)
    return f" {' '.join(map(str, rows))} "


@Prepared
def _first_in_study(study: int, now: datetime, participant: int, barred: str) -> QuerySet[Slot]:
    return _free(now, participant, barred).filter(study=study)[:1]


@Prepared
def _first_of_question(
    question: int, last_tier: int, now: datetime, participant: int, barred: str
) -> QuerySet[Slot]:
    return _free(now, participant, barred).filter(question=question, tier__lte=last_tier)[:BATCH]


@Prepared
def _gold(question: int, participant: int, barred: str) -> QuerySet[Slot]:
    return _untried(participant, barred).filter(question=question, gold__in=ALL_ANSWERS)[:1]


@Prepared
def _any_wanted(study: int, participant: int, barred: str) -> QuerySet[Slot]:
    return _wanted(participant, barred).filter(study=study)[:1]


def _free(now: datetime, participant: int, barred: str) -> QuerySet[Slot]:
    free = _wanted(participant, barred).filter(Q(leased_until=None) | Q(leased_until__lte=now))
    return free.select_for_update(no_key=True, skip_locked=True)


def _wanted(participant: int, barred: str) -> QuerySet[Slot]:
    return _untried(participant, barred).filter(tier__lt=Slot.SETTLED).order_by("tier", "order")


def _untried(participant: int, barred: str) -> QuerySet[Slot]:
    tried = Label.objects.filter(slot=OuterRef("pk"), participant=participant)
    row = Concat(Value(" "), "row", Value(" "), output_field=TextField())
    # With `= 0`, PostgreSQL's planner expects few rows, and sorts instead of using the index.
    slots = Slot.objects.alias(is_barred=Least(StrIndex(barred, row), 1)).exclude(is_barred=1)
    return slots.filter(~Exists(tried))
