"""Handing out a pair, and recording the guess and the reason."""

import random
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep.tables import schema
from flockstep_crowd.methods.language.phrases import split_reason
from flockstep_crowd.models import Participant, Phrase, Reason, Round, Task
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_crowd.studies.notations import known_names, target_values
from flockstep_crowd.studies.reply import Reply
from flockstep_platform.db.prepared import Prepared
from flockstep_platform.models import Project

if TYPE_CHECKING:
    from flockstep_crowd.comparing.pairs import Rows

DRAWS = 30  # tries at a pair that is new to this person
SKIPS = 10  # in a round. Further skips use up comparisons, so that nobody can browse the items


def compared_rows(participant: Participant) -> set[int]:
    """The items whose class this person has learned, or may be about to."""
    return {row for task in _comparisons(participant.pk) for row in task.rows}


@Prepared
def _comparisons(participant_id: int) -> QuerySet[Task]:
    return Task.objects.filter(participant=participant_id, kind=Task.Kind.COMPARE).only("rows")


def new_comparison(participant: Participant, round: Round) -> Task | None:
    """The next pair that is new to this person, for the caller to save."""
    from flockstep_crowd.comparing.pairs import nth_pair

    study = participant.study
    own = participant.tasks.filter(kind=Task.Kind.COMPARE, round=round)
    statuses = list(own.exclude(status=Task.Status.WITHDRAWN).values_list("status", flat=True))
    if len(statuses) - min(statuses.count(Task.Status.SKIPPED), SKIPS) >= study.pairs_each:
        return None
    pools = _pools(round, study.project.splits_file, tuple(study.columns))
    if len(pools) < 2:
        return None
    if not participant.preview:
        round.refresh_from_db(fields=["pairs_drawn"])  # others have drawn since it was read
    barred = compared_rows(participant).union(study.hidden_rows)
    for skipped in range(DRAWS):
        pair = nth_pair(pools, round.pairs_drawn + skipped)
        if barred.isdisjoint(pair):
            round.pairs_drawn += skipped + 1
            if not participant.preview:
                round.save(update_fields=["pairs_drawn"])
            return Task(
                study=study,
                participant=participant,
                kind=Task.Kind.COMPARE,
                round=round,
                rows=random.SystemRandom().sample(pair, 2),
            )
    return None


@lru_cache(maxsize=64)
def _pools(round: Round, *version: object) -> "list[Rows]":
    """`version` is only part of the cache's key, so that a change to the data is noticed."""
    import numpy as np

    from flockstep_crowd.comparing.pairs import make_pools

    project = round.study.project
    rows = np.random.default_rng(round.pk).permutation(shuffled_rows(round.study))
    numeric = project.task == schema.Task.NUMERIC
    return make_pools(target_values(project), rows, round.rows, numeric=numeric)


def record_reason(task: Task, reply: Reply) -> None:
    if reply.choice not in (0, 1):
        raise InputError(_("Choose one of the two."))
    if not reply.text.strip():
        raise InputError(_("Write what made you choose it. A few words will do."))
    if task.participant.preview or task.round is None:
        return
    project = task.participant.study.project
    reason = Reason.objects.create(
        task=task,
        round=task.round,
        participant=task.participant,
        chosen_row=task.rows[reply.choice],
        other_row=task.rows[1 - reply.choice],
        correct=reply.choice == right_choice(project, task),
        text=reply.text,
        pasted=reply.pasted,
    )
    names = known_names(project)
    remarks = split_reason(
        reply.text,
        class_names=[name for pair in names for name in pair],
        target=project.target,
        chosen=reply.choice,
        chosen_class=names[int(target_values(project)[task.rows].max())] if names else (),
    )
    Phrase.objects.bulk_create(
        Phrase(round=task.round, reason=reason, participant=task.participant, **vars(remark))
        for remark in remarks
    )


def right_choice(project: Project, task: Task) -> int:
    """People are asked for the higher number, or the later of the two classes."""
    return int(target_values(project)[task.rows].argmax())
