"""Handing out items to label, and recording the answers."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.labelling.choosing import next_slots
from flockstep_crowd.models import Label, Participant, Question, Task
from flockstep_crowd.studies.reply import Reply
from flockstep_crowd.studies.slots import requeue
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.db.row_writes import insert_copies, save_each, save_fields


def new_labelling_tasks(
    participant: Participant, *, until: datetime | None, most: int, grid: bool
) -> list[Task]:
    """Up to `most` slots of one question, reserved until `until` (None in a preview)."""
    slots = next_slots(participant, most)
    if not slots:
        return []
    [question] = _question(slots[0].question_id)
    groups = [slots] if grid and not question.options else [[slot] for slot in slots]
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
    pairs = [(s.pk, task.pk) for task, group in zip(tasks, groups, strict=True) for s in group]
    insert_copies(Label(participant=participant), ["slot", "task"], pairs)
    leased = [slot for slot in slots if until and not slot.gold]
    for slot in leased:
        slot.leased_until = until
    save_each(leased, "leased_until")
    return tasks


@Prepared
def _question(pk: int) -> QuerySet[Question]:
    return Question.objects.filter(pk=pk)


def record_labels(task: Task, reply: Reply) -> None:
    possible = task.question.answers if task.question else []
    if len(reply.answers) != len(task.rows) or not set(reply.answers).issubset(possible):
        message = _("Give %(number)s answer(s), each of them one of: %(answers)s.")
        raise InputError(message % {"number": len(task.rows), "answers": ", ".join(possible)})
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
    """It also locks their slots, in the same order as `lock_slots`."""
    labels = Label.objects.filter(task=task_id).select_related("slot").order_by("slot")
    return labels.select_for_update(no_key=True, of=["slot"])
