"""Decide what a participant should do now. The same link serves every stage of a study."""

from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.comparing.tasks import new_comparison
from flockstep_crowd.job_kinds import TALLY
from flockstep_crowd.labelling.choosing import BATCH, may_get_more
from flockstep_crowd.labelling.tasks import clear_labels, new_labelling_tasks
from flockstep_crowd.locks import working
from flockstep_crowd.models import Participant, Question, Round, Slot, Stage, Study, Task
from flockstep_crowd.naming.tasks import new_naming_task
from flockstep_crowd.participants.budget import has_budget, is_covered, unpromised
from flockstep_crowd.studies.columns import noun_for, shown_columns
from flockstep_crowd.studies.slots import lock_slots, request_tally, start_tally
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.db.row_writes import save_fields
from flockstep_platform.models import Column, Job

IN_HAND = 3  # the task on the screen, and those loaded behind it
LEASE = timedelta(minutes=3)  # how long a task's items and its share of the budget are reserved
LONGEST_WAIT = timedelta(minutes=1)  # from someone's last answer, for it to be counted


class State(StrEnum):
    WORKING = "working"
    WAIT = "wait"  # nothing just now, but more may come
    PAUSED = "paused"
    DONE = "done"


@dataclass(frozen=True)
class Work:
    state: State
    tasks: list[Task]
    columns: list[Column] = field(default_factory=list)  # what is shown of the tasks' items


def work_for(*, participant: Participant) -> Work:
    """Their open tasks, with new ones added up to `IN_HAND`. Asking again gives the same ones."""
    study = participant.study
    if not participant.preview:
        if study.status == Study.Status.PAUSED and not participant.outcome:
            return Work(State.PAUSED, [])
        if participant.outcome or participant.excluded or study.status == Study.Status.FINISHED:
            return _done(participant)
    if not (columns := shown_columns(study)):  # none can be shown, so the owner must choose others
        return Work(State.WAIT, [])
    round = None if study.stage == Stage.LABEL else study.current_round()
    tasks = _in_hand(participant)
    if len(tasks) < IN_HAND or not all(_is_wanted(t, round) and is_covered(t) for t in tasks):
        # A round's pairs and a budget are shared counters, so people take turns at them.
        # Items to label need no turns, since each is locked on its own.
        with working(participant, in_turn=bool(round or study.budget)):
            tasks = _top_up(participant, round)
    if tasks:
        return Work(State.WORKING, tasks[:IN_HAND], columns)
    if _is_spent(participant) or (study.stage == Stage.LABEL and _has_labelled_all(participant)):
        return _done(participant)
    _tally_if_last_out(study)
    return Work(State.WAIT, [])


def finish(*, participant: Participant) -> None:
    """Record that they have finished, before any completion code is shown."""
    with working(participant):
        participant.refresh_from_db(fields=["answers", "earlier_answers", "outcome", "codes"])
        if participant.outcome:
            return
        _withdraw(_in_hand(participant))
        outcomes, worked = Participant.Outcome, participant.answers_this_visit
        participant.outcome = outcomes.COMPLETED if worked else outcomes.NO_WORK
        participant.finished_at, participant.codes = timezone.now(), participant.study.codes
        participant.save(update_fields=["outcome", "finished_at", "codes"])


def leave(*, participant: Participant) -> None:
    """Let a paid participant finish now, instead of waiting for more work."""
    if work_for(participant=participant).state is State.WORKING:
        raise InputError(_("There is more work for you now."))
    finish(participant=participant)


def _has_labelled_all(participant: Participant) -> bool:
    """If only the count of their last labels is lacking, this starts it."""
    # In this order, a tally that ends between the two checks is not missed.
    uncounted = _awaits_tally(participant)
    if may_get_more(participant):
        return False
    study = participant.study
    if uncounted and not _tallies(study).filter(status__in=Job.UNFINISHED).exists():
        start_tally(study)
    return not uncounted


def _awaits_tally(participant: Participant) -> bool:
    """Whether a voting stand-in has yet to learn their latest labels. It may then doubt some of
    its own answers and ask for people's, so they should not be sent away before that."""
    study, last = participant.study, participant.answered_at
    if participant.preview or last is None or timezone.now() - last > LONGEST_WAIT:
        return False
    if not study.questions.filter(status=Question.Status.ASKED, record__votes=True).exists():
        return False
    tallies = _tallies(study)
    if tallies.filter(created_at__gte=last).exclude(status__in=Job.UNFINISHED).exists():
        return False
    return bool(study.untallied) or tallies.filter(status__in=Job.UNFINISHED).exists()


def _tallies(study: Study) -> QuerySet[Job]:
    return study.project.jobs.filter(kind=TALLY.name, args__study_id=study.pk)


def _done(participant: Participant) -> Work:
    """Only paid people are recorded as finished. The others can still join a later round."""
    study = participant.study
    if study.uses_panel and not participant.outcome:
        finish(participant=participant)
    _tally_if_last_out(study)
    return Work(State.DONE, [])


def _tally_if_last_out(study: Study) -> None:
    if study.untallied and not study.leased_tasks().exists():
        request_tally(study)


def _in_hand(participant: Participant) -> list[Task]:
    tasks = _open_tasks(participant.pk)
    for task in tasks:
        task.participant = participant
    return sorted(tasks, key=lambda task: task.pk)


@Prepared
def _open_tasks(participant_id: int) -> QuerySet[Task]:
    tasks = Task.objects.filter(participant=participant_id, status=Task.Status.OPEN)
    return tasks.select_related("question")


def _is_wanted(task: Task, round: Round | None) -> bool:
    study = task.participant.study
    if not set(task.rows).isdisjoint(study.hidden_rows):
        return False
    if task.question:
        return task.question.status == Question.Status.ASKED
    stage = Stage.COMPARE if task.kind == Task.Kind.COMPARE else Stage.NAME
    return round is not None and task.round_id == round.pk and study.stage == stage


def _top_up(participant: Participant, round: Round | None) -> list[Task]:
    held = _in_hand(participant)  # again, now that no other request can change them
    tasks = [
        task for task in held if _is_wanted(task, round) and (is_covered(task) or _renew(task))
    ]
    _withdraw([task for task in held if task not in tasks])
    while len(tasks) < IN_HAND and (more := _new_tasks(participant, round, tasks)):
        tasks += more
    return tasks


def _renew(task: Task) -> bool:
    """Reserve its share of the budget again, unless others have used that up meanwhile."""
    if unpromised(task.participant.study) < task.size:
        return False
    task.leased_until = timezone.now() + LEASE
    save_fields(task, "leased_until")
    return True


def _withdraw(tasks: list[Task]) -> None:
    if len(tasks) > 1:
        lock_slots(Slot.objects.filter(labels__task__in=tasks))
    for task in tasks:
        if task.kind == Task.Kind.LABEL:
            clear_labels(task)
        task.status, task.leased_until = Task.Status.WITHDRAWN, None
        save_fields(task, "status", "leased_until")


def _new_tasks(participant: Participant, round: Round | None, in_hand: list[Task]) -> list[Task]:
    """Comparing or naming tasks come first. Someone who has none left gets items to label."""
    study = participant.study
    until = None if participant.preview else timezone.now() + LEASE
    room = _room(participant, in_hand)
    if room < 1:
        return []
    new = new_comparison if study.stage == Stage.COMPARE else new_naming_task
    if round and (task := new(participant, round)):
        task.leased_until = until
        task.save()
        return [task]
    grid = study.grid and noun_for(shown_columns(study)) == "picture"
    return new_labelling_tasks(participant, until=until, most=room, grid=grid)


def _room(participant: Participant, in_hand: list[Task]) -> int:
    """How many answers new tasks may ask for, within the person's quota and the budget."""
    study, room = participant.study, BATCH
    if study.quota:
        participant.refresh_from_db(fields=["answers"])
        taken = participant.answers_this_visit + sum(task.size for task in in_hand)
        room = min(room, study.quota - taken)
    if has_budget(participant):
        room = min(room, unpromised(study))
    return room


def _is_spent(participant: Participant) -> bool:
    study = participant.study
    return bool(
        (study.quota and participant.answers_this_visit >= study.quota)
        or (study.budget and study.spent >= study.budget)
    )
