"""Handing out items to label, and recording the answers. Each step is an indexed look-up."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from flockstep_crowd.comparing.tasks import compared_rows
from flockstep_crowd.labelling.slots import requeue
from flockstep_crowd.models import Answer, Label, Participant, Question, Slot, Task
from flockstep_crowd.work.reply import Reply
from flockstep_platform.errors import InputError

RUN = 20  # items of one question in a row
GRID = 6


def new_labelling_task(participant: Participant, *, until: datetime, most: int) -> Task | None:
    """Lease up to `most` slots of one question. A preview leases nothing."""
    untried = _untried(participant)
    free = _wanted(untried).filter(Q(leased_until=None) | Q(leased_until__lte=timezone.now()))
    head = free.filter(study=participant.study).first()
    if head is None:
        return None
    slots = []
    if participant.run_question_id and participant.run_length < RUN:
        # A run may go on among doubtful items, but never ahead of a pilot or an uncovered item.
        last_tier = head.tier if head.tier < Slot.DOUBTFUL else Slot.SETTLED
        same = free.filter(question=participant.run_question_id, tier__lte=last_tier)
        slots = list(same[:most])
    if not slots:
        participant.run_question_id, participant.run_length = head.question_id, 0
        gold = untried.filter(question=head.question_id, gold__in=Answer.values)[:1]
        slots = [*gold, *free.filter(question=head.question_id)[:most]][:most]
    participant.run_length += len(slots)
    participant.save(update_fields=["run_question", "run_length"])

    task = Task.objects.create(
        study=participant.study,
        participant=participant,
        kind=Task.Kind.LABEL,
        question_id=participant.run_question_id,
        rows=[slot.row for slot in slots],
        size=len(slots),
    )
    Label.objects.bulk_create(Label(slot=s, participant=participant, task=task) for s in slots)
    if not participant.preview:
        Slot.objects.filter(pk__in=[slot.pk for slot in slots]).update(leased_until=until)
    return task


def may_get_more(participant: Participant) -> bool:
    """Whether something that they could label is only in someone else's hands for now."""
    return _wanted(_untried(participant)).filter(study=participant.study).exists()


def _untried(participant: Participant) -> QuerySet[Slot]:
    tried = Label.objects.filter(slot=OuterRef("pk"), participant=participant)
    barred = compared_rows(participant).union(participant.study.hidden_rows)
    return Slot.objects.filter(~Exists(tried)).exclude(row__in=barred)


def _wanted(slots: QuerySet[Slot]) -> QuerySet[Slot]:
    return slots.filter(tier__lt=Slot.SETTLED).order_by("tier", "order")


def record_labels(task: Task, reply: Reply) -> None:
    if len(reply.answers) != len(task.rows) or not set(reply.answers) <= set(Answer.values):
        raise InputError(f"Give {len(task.rows)} answer(s), each of them yes, no or unsure.")
    answers = dict(zip(task.rows, reply.answers, strict=True))
    _write(task, answers, seconds=reply.seconds if len(answers) == 1 else None)


def record_skip(task: Task) -> None:
    _write(task, {}, skips=1)


def clear_labels(task: Task) -> None:
    _write(task, {}, skips=-1 if task.status == Task.Status.SKIPPED else 0)


def _write(
    task: Task, answers: dict[int, str], *, seconds: float | None = None, skips: int = 0
) -> None:
    """Skipping a whole grid says nothing about any one of its items."""
    question = Question.objects.only("status").get(pk=task.question_id or 0)
    for label in task.labels.select_related("slot").order_by("slot"):
        label.answer, label.seconds = answers.get(label.slot.row, ""), seconds
        label.save(update_fields=["answer", "seconds"])
        if task.size == 1 and not task.participant.preview:
            label.slot.skips += skips
        requeue(task.participant.study, question, label.slot)


def release(task: Task) -> None:
    """End the task's lease. If that ran out, the slots may be someone else's by now."""
    if task.kind == Task.Kind.LABEL and task.leased_until:
        slots = Slot.objects.filter(pk__in=task.labels.values("slot"))
        slots.filter(leased_until=task.leased_until).update(leased_until=None)
    task.leased_until = None
