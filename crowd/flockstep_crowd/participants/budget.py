"""Keep a study's answers within its budget. An open task reserves its answers while leased."""

from django.db.models import QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.models import Participant, Study, Task
from flockstep_platform.db.prepared import Prepared


def has_budget(participant: Participant) -> bool:
    return bool(participant.study.budget) and not participant.preview


def unpromised(study: Study) -> int:
    """How many of the budget's answers are neither given nor reserved by a task."""
    # In this order, an answer that arrives in between is counted twice rather than never.
    promised = study.leased_tasks().aggregate(answers=Sum("size"))["answers"] or 0
    return _unspent(study) - promised


def is_covered(task: Task) -> bool:
    """Whether the budget, if there is one, still has this task's answers reserved."""
    if not has_budget(task.participant):
        return True
    study = task.participant.study
    leased = task.leased_until is not None and task.leased_until > timezone.now()
    return leased and study.spent + task.size <= (study.budget or 0)


def check_spending(participant: Participant, *, covered: bool) -> None:
    """Call it once an answer is counted, before the commit: the study's row is then locked.

    An answer whose reservation has expired may use only what nobody else has reserved.
    """
    if has_budget(participant) and (_unspent if covered else unpromised)(participant.study) < 0:
        raise InputError(_("That answer wasn't needed: the study had no room left for it."))


def _unspent(study: Study) -> int:
    study.spent = _counters(study.pk)[0].spent
    return (study.budget or 0) - study.spent


@Prepared
def _counters(study_id: int) -> QuerySet[Study]:
    return Study.objects.filter(pk=study_id).only("spent")
