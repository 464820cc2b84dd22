"""The queue of items to label: a pilot, then every item once, then the least certain items.

An item's place depends on chance, its own answers and the stand-in's vote, never on its target.
"""

from collections.abc import Sequence
from itertools import chain

from django.db import connection
from django.db.models import F, QuerySet

from flockstep_crowd.job_kinds import TALLY
from flockstep_crowd.methods.votes.pilot import PILOT_ITEMS, PILOT_VOTES
from flockstep_crowd.methods.votes.stopping import doubt, needs_vote
from flockstep_crowd.methods.votes.with_model import confirmed, is_audited, joint_answer
from flockstep_crowd.models import Label, Question, Slot, Study
from flockstep_crowd.studies.readers import reader_of, request_reading
from flockstep_platform.db.locks import writing
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.db.row_writes import insert_copies, save_fields

DOUBT_STEPS = 10
HARDLY_KNOWN = 0.7  # if the stand-in is less sure than this, its item is queued as unlabelled
MOST_SKIPS = 3  # without a limit, an item that nobody can answer would go to everyone
FEWEST_BETWEEN_TALLIES = 30
GROWTH_BETWEEN_TALLIES = 0.15


def open_slots(question: Question, rows: Sequence[int]) -> None:
    """Add the slots that the question lacks. `rows` come from `draw_sample`."""
    study = question.study
    present = dict(question.slots.values_list("row", "order"))
    free = sorted(set(range(study.sample_size)).difference(present.values()))
    # The rows of the free places come first, even if the question's other rows are its own.
    first = min(free, default=0)
    lacking = (row for row in chain(rows[first:], rows[:first]) if row not in present)
    slot, places = Slot(study=study, question=question), []
    for order, row in zip(free, lacking, strict=False):
        slot.row, slot.order = row, order
        places.append((row, order, tier_of(study, question, slot, [], [])))
    insert_copies(slot, ["row", "order", "tier"], places)
    if (study.machine_votes or question.model_only) and reader_of(question):
        request_reading(study)


def is_offered(study: Study, slot: Slot) -> bool:
    """Whether it is in the sample, and has been neither given up nor withdrawn."""
    in_sample = slot.order < study.sample_size
    return in_sample and slot.skips < MOST_SKIPS and slot.row not in study.hidden_rows


def tier_of(
    study: Study,
    question: Question,
    slot: Slot,
    answers: Sequence[str],
    reliabilities: Sequence[float | None],
) -> int:
    """One slot's place in the queue. `labelling/tiers.py` applies this rule to all at once."""
    asked = question.status == Question.Status.ASKED and not question.model_only
    if not asked or slot.gold or not is_offered(study, slot):
        return Slot.SETTLED
    tier = _tier_by_people(study, slot, answers, reliabilities)
    if slot.model_chances and tier not in (Slot.PILOT, Slot.SETTLED):
        tier = _tier_with_model(slot, answers, reliabilities)
    return Slot.UNLIKELY if question.unlikely and tier != Slot.SETTLED else tier


def _tier_with_model(
    slot: Slot, answers: Sequence[str], reliabilities: Sequence[float | None]
) -> int:
    if not answers and is_audited(slot.order):
        return Slot.UNCOVERED
    if confirmed(slot.model_chances, answers, reliabilities) if answers else slot.model_answer:
        return Slot.SETTLED
    _, chance = joint_answer(slot.model_chances, answers, reliabilities)
    if not answers and chance < HARDLY_KNOWN:
        return Slot.UNCOVERED
    return Slot.DOUBTFUL + int(chance * DOUBT_STEPS)


def _tier_by_people(
    study: Study, slot: Slot, answers: Sequence[str], reliabilities: Sequence[float | None]
) -> int:
    if slot.order < PILOT_ITEMS and len(answers) < min(PILOT_VOTES, study.max_votes):
        return Slot.PILOT
    if not answers:
        return Slot.UNCOVERED
    unchecked = len(answers) == 1 < study.max_votes  # even the most reliable person makes mistakes
    if not unchecked and not needs_vote(answers, reliabilities, max_votes=study.max_votes):
        return Slot.SETTLED
    return Slot.DOUBTFUL + int((1 - doubt(answers, reliabilities)) * DOUBT_STEPS)


def lock_slots(slots: QuerySet[Slot]) -> None:
    """Call it before changing several slots. Locking them in one order prevents deadlocks."""
    if connection.features.has_select_for_update:
        list(slots.select_for_update(no_key=True, of=["self"]).order_by("pk").values("pk"))


def lock_slots_by_id(ids: Sequence[int]) -> None:
    if connection.features.has_select_for_update:  # even building the query is slow for many ids
        lock_slots(Slot.objects.filter(pk__in=ids))


def requeue(study: Study, question: Question, slot: Slot) -> None:
    """Recompute a slot's tier from its labels and save it, in the transaction that read it."""
    given = [(label.answer, label.participant.reliability) for label in _counted(slot.pk)]
    tier = tier_of(study, question, slot, [a for a, _ in given], [r for _, r in given])
    slot.tier, slot.votes, slot.changes = tier, len(given), slot.changes + 1
    save_fields(slot, "tier", "votes", "changes", "skips", "gold", "leased_until")


@Prepared
def _counted(slot_id: int) -> QuerySet[Label]:
    labels = Label.objects.filter(slot=slot_id).counted().select_related("participant")
    return labels.only("answer", "participant__reliability")


def tally_if_due(study: Study) -> None:
    """Tallies grow further apart, so that their total cost stays linear in the labels."""
    since = min(study.untallied, study.spent - study.spent_at_tally)
    if since >= max(FEWEST_BETWEEN_TALLIES, GROWTH_BETWEEN_TALLIES * study.spent):
        unclaimed = Study.objects.filter(pk=study.pk, spent_at_tally=study.spent_at_tally)
        if unclaimed.update(spent_at_tally=F("spent")):  # only one concurrent request succeeds
            start_tally(study)


def request_tally(study: Study) -> None:
    """Count every label so far, and bring the features up to date."""
    with writing(study.project_id):
        if study.questions.exists():
            study.untallied = 0
            Study.objects.filter(pk=study.pk).update(
                spent_at_tally=F("spent"),
                untallied=0,
                full_tallies_asked=F("full_tallies_asked") + 1,
            )
            start_tally(study)


def start_tally(study: Study) -> None:
    """Unless a full tally was requested, it updates only the features whose labels doubled."""
    TALLY.start(f"Counting the answers of {study}", project=study.project, study_id=study.pk)
