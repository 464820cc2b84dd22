"""Participants answer concurrently, and wait only while the owner changes their study.

Locks are taken in this order: project, study, participant, turn, slots by id, the study's row.
So nothing that a participant does may start a job, or call `writing`, before it has committed.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from flockstep_crowd.models import Participant, Study
from flockstep_platform.db.locks import locking, writing


def working(participant: Participant, *, in_turn: bool = False) -> AbstractContextManager[None]:
    """A participant's transaction. Those that are `in_turn` run one at a time in the study."""
    study = participant.study_id
    turn = [f"turn in study {study}"] if in_turn else []
    return locking(f"participant {participant.pk}", *turn, sharing=f"study {study}")


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """Like `writing`, but the study's participants wait too."""
    with writing(study.project_id), locking(f"study {study.pk}"):
        yield
