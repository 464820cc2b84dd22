"""Saving a participant's answer exactly once, and taking a label back."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.comparing.tasks import compared_rows, record_reason, right_choice
from flockstep_crowd.labelling.tasks import clear_labels, record_labels, record_skip
from flockstep_crowd.locks import working
from flockstep_crowd.models import Participant, Task
from flockstep_crowd.naming.tasks import record_ballot, record_wording
from flockstep_crowd.participants.budget import check_spending, is_covered
from flockstep_crowd.studies.reply import Reply
from flockstep_crowd.studies.slots import tally_if_due
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.db.row_writes import save_fields

_RECORDERS = {
    Task.Kind.COMPARE: record_reason,
    Task.Kind.WRITE: record_wording,
    Task.Kind.VOTE: record_ballot,
    Task.Kind.LABEL: record_labels,
}


def answer(*, participant: Participant, key: UUID, reply: Reply) -> bool | None:
    """Only the first answer is saved, so resending is harmless. Returns if a guess was right."""
    study = participant.study
    with working(participant):
        task = _own_task(participant, key)
        if task.is_closed:
            return None
        if reply.report is not None:
            if reply.report not in range(len(task.rows)):
                raise InputError(_("Choose the item to report."))
            if not participant.preview:
                task.reported_row, task.report = task.rows[reply.report], reply.text
        skipped, covered = reply.skip or reply.report is not None, is_covered(task)
        if not skipped:
            _RECORDERS[Task.Kind(task.kind)](task, reply)
        elif task.kind == Task.Kind.LABEL:
            record_skip(task)
        task.status = Task.Status.SKIPPED if skipped else Task.Status.ANSWERED
        task.closed_at, task.leased_until = timezone.now(), None
        save_fields(task, "status", "closed_at", "leased_until", "choice", "reported_row", "report")
        if skipped:
            return None
        _count(task, task.size)
        check_spending(participant, covered=covered)
    tally_if_due(study)
    if task.kind == Task.Kind.COMPARE:
        return reply.choice == right_choice(study.project, task)
    return None


def undo(*, participant: Participant, key: UUID) -> None:
    """Reopen a labelling task. A guess can't be taken back: they have seen the right answer."""
    with working(participant):
        task = _own_task(participant, key)
        of_earlier_visit = task.closed_at and task.closed_at < participant.joined_at
        if task.kind != Task.Kind.LABEL or participant.outcome or of_earlier_visit:
            raise InputError(_("This answer can't be taken back."))
        if not compared_rows(participant).isdisjoint(task.rows):
            raise InputError(_("This answer can't be changed now that you have compared the item."))
        if not task.is_closed:
            return
        clear_labels(task)
        if task.status == Task.Status.ANSWERED:
            _count(task, -task.size)
        task.status, task.closed_at, task.reported_row = Task.Status.OPEN, None, None
        task.save(update_fields=["status", "closed_at", "reported_row"])


def _own_task(participant: Participant, key: UUID) -> Task:
    for task in _tasks(participant.pk, key):
        task.participant = participant
        return task
    raise Http404


@Prepared
def _tasks(participant_id: int, key: UUID) -> QuerySet[Task]:
    return Task.objects.filter(participant=participant_id, key=key).select_related("question")


def _count(task: Task, answers: int) -> None:
    """Call it last, since it locks the study's row for everyone until the transaction ends."""
    participant, study = task.participant, task.participant.study
    participant.answered_at = timezone.now()
    save_fields(participant, "answered_at", add={"answers": answers})
    if participant.preview:
        return
    labels = task.size if task.kind == Task.Kind.LABEL else 0
    save_fields(study, add={"spent": answers, "untallied": labels})
