"""Where a question came from, and what may be wrong with it."""

from flockstep_crowd.board.reading import warnings_about
from flockstep_crowd.models import ImportedReason, Question, Reason


def reasons_behind(question: Question) -> list[Reason | ImportedReason]:
    """The reasons with a phrase in the question's cluster, in order, and imported ones last."""
    if question.cluster_id is None:
        return []
    reasons = Reason.objects.filter(
        phrases__cluster=question.cluster_id, participant__excluded=False
    )
    imported = ImportedReason.objects.filter(phrases__cluster=question.cluster_id)
    return [
        *reasons.distinct().select_related("participant__study").order_by("pk"),
        *imported.distinct().order_by("pk"),
    ]


def warnings_for(question: Question) -> list[str]:
    earlier = question.study.questions.filter(status=Question.Status.ASKED, pk__lt=question.pk)
    return warnings_about(question.study, question.text, [other.text for other in earlier])
