"""Handing out items to label, and recording the answers. Each step is an indexed look-up."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from flockstep_crowd.comparing.tasks import compared_rows
from flockstep_crowd.labelling.slots import requeue
from flockstep_crowd.models import Answer, Label, Participant, Question, Slot, Task
from flockstep_crowd.work.reply import Reply
from flockstep_platform.errors import InputError
from flockstep_platform.prepared import Prepared, save_fields, update_rows

BATCH = 6  # slots are leased this many at a time: as one grid, or as a task each
RUN = 4 * BATCH  # items of one question in a row


def new_labelling_tasks(
    participant: Participant, *, until: datetime | None, most: int, grid: bool
) -> list[Task]:
    """Up to `most` slots of one question, leased `until` then. A preview leases nothing."""
    slots = _next_slots(participant, most)
    if not slots:
        return []
    question = Question.objects.get(pk=slots[0].question_id)
    groups = [slots] if grid else [[slot] for slot in slots]
    tasks = Task.objects.bulk_create(
        Task(
            study=participant.study,
            participant=participant,
            kind=Task.Kind.LABEL,
            question=question,
            rows=[slot.row for slot in group],
            size=len(group),
            leased_until=until,
        )
        for group in groups
    )
    Label.objects.bulk_create(
        Label(slot=slot, participant=participant, task=task)
        for task, group in zip(tasks, groups, strict=True)
        for slot in group
    )
    if until and (leased := [slot.pk for slot in slots if not slot.gold]):
        update_rows(Slot, leased, {"leased_until": until})
    return tasks


def _next_slots(participant: Participant, most: int) -> list[Slot]:
    """Each run starts with a gold item, if there is one that they haven't had."""
    untried = _untried(participant)
    free = _wanted(untried).filter(Q(leased_until=None) | Q(leased_until__lte=timezone.now()))
    free = free.select_for_update(no_key=True, skip_locked=True)
    head = free.filter(study=participant.study).first()
    if head is None:
        return []
    # A run may go on among doubtful items, but never ahead of a pilot or an uncovered item.
    free = free.filter(tier__lte=head.tier) if head.tier < Slot.DOUBTFUL else free
    slots = []
    if participant.run_question_id and participant.run_length < RUN:
        slots = list(free.filter(question=participant.run_question_id)[:most])
    if not slots:
        participant.run_question_id, participant.run_length = head.question_id, 0
        gold = untried.filter(question=head.question_id, gold__in=Answer.values)[:1]
        slots = [*gold, *free.filter(question=head.question_id)[:most]][:most]
    participant.run_length += len(slots)
    save_fields(participant, "run_question", "run_length")
    return slots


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
    _write(task, answers, seconds=reply.seconds and reply.seconds / task.size)


def record_skip(task: Task) -> None:
    _write(task, {}, skips=1)


def clear_labels(task: Task) -> None:
    _write(task, {}, skips=-1 if task.status == Task.Status.SKIPPED else 0)


def _write(
    task: Task, answers: dict[int, str], *, seconds: float | None = None, skips: int = 0
) -> None:
    """Skipping a whole grid says nothing about any one of its items."""
    for label in _labels(task.pk):
        slot = label.slot
        label.answer, label.seconds = answers.get(slot.row, ""), seconds
        save_fields(label, "answer", "seconds")
        if task.size == 1 and not task.participant.preview:
            slot.skips += skips
        if slot.leased_until == task.leased_until:  # otherwise it is someone else's by now
            slot.leased_until = None
        if task.question:
            requeue(task.participant.study, task.question, slot)


@Prepared
def _labels(task_id: int) -> QuerySet[Label]:
    """Their slots are locked, in the order of `lock_slots`."""
    labels = Label.objects.filter(task=task_id).select_related("slot").order_by("slot")
    return labels.select_for_update(no_key=True, of=["slot"])
