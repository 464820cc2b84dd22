"""What a participant is sent. It never includes an item's row number, file name or class."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flockstep_crowd.comparing.prompts import comparison_prompt
from flockstep_crowd.models import Participant, Task
from flockstep_crowd.naming.tasks import example_phrases, option_texts
from flockstep_crowd.participants.handout import State, work_for
from flockstep_crowd.studies.columns import noun_for
from flockstep_crowd.studies.items import Item, item_shower
from flockstep_crowd.studies.panels import Completion, completion_for
from flockstep_platform.models import Column, Project

# Whole sentences, since the noun changes the words around it in other languages.
WRITING_HINTS = {
    "picture": gettext_noop("Anyone should be able to answer it by looking at a single picture."),
    "text": gettext_noop("Anyone should be able to answer it by looking at a single text."),
    "row": gettext_noop("Anyone should be able to answer it by looking at a single row."),
}
VOTING_HINTS = {
    "picture": gettext_noop("Pick the one that is easiest to answer about a single picture."),
    "text": gettext_noop("Pick the one that is easiest to answer about a single text."),
    "row": gettext_noop("Pick the one that is easiest to answer about a single row."),
}


@dataclass(frozen=True)
class Screen:
    id: str
    kind: str
    prompt: str
    hint: str = ""
    items: list[Item] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Desk:
    """All that the participant's page shows at one moment."""

    state: State
    tasks: list[Screen]
    answered: int
    quota: int | None
    language: str
    may_leave: bool
    completion: Completion | None
    correct: bool | None  # whether the guess that was just sent was right


def desk_of(participant: Participant, *, correct: bool | None = None) -> Desk:
    study = participant.study
    work = work_for(participant=participant)
    show = item_shower(study.project, work.columns)
    return Desk(
        state=work.state,
        tasks=[_screen(study.project, work.columns, task, show) for task in work.tasks],
        answered=participant.answers_this_visit,
        quota=study.quota,
        language=study.language,
        may_leave=study.uses_panel and work.state in (State.WAIT, State.PAUSED),
        completion=completion_for(participant),
        correct=correct,
    )


def _screen(
    project: Project, columns: list[Column], task: Task, show: Callable[..., Item]
) -> Screen:
    noun, key = noun_for(columns), str(task.key)
    items = [
        show(row, partial(reverse, "task-picture", args=[key, position]))
        for position, row in enumerate(task.rows)
    ]
    if task.question:
        return Screen(
            key, task.kind, task.question.text, items=items, options=task.question.options
        )
    if task.kind == Task.Kind.COMPARE:
        return Screen(key, task.kind, *comparison_prompt(project, task, noun), items=items)
    if task.kind == Task.Kind.WRITE:
        prompt, hint = _("Turn these into one yes/no question"), _(WRITING_HINTS[noun])
    else:
        prompt, hint = _("Which question sums these up best?"), _(VOTING_HINTS[noun])
    phrases, options = example_phrases(task), option_texts(task)
    return Screen(key, task.kind, prompt, hint, phrases=phrases, options=options)
