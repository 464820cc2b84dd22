"""Where a question came from, and what may be wrong with it."""

from flockstep_crowd.board.reading import warnings_about
from flockstep_crowd.models import Question, Reason


def reasons_behind(question: Question) -> list[Reason]:
    """The reasons with a phrase in the question's cluster, in the order they were written."""
    if question.cluster_id is None:
        return []
    reasons = Reason.objects.filter(
        phrases__cluster=question.cluster_id, participant__excluded=False
    )
    return list(reasons.distinct().select_related("participant__study").order_by("pk"))


def warnings_for(question: Question) -> list[str]:
    earlier = question.study.questions.filter(status=Question.Status.ASKED, pk__lt=question.pk)
    return warnings_about(question.study, question.text, [other.text for other in earlier])
