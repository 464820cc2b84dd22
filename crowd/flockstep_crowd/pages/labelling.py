from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from flockstep_crowd.labelling import questions
from flockstep_crowd.labelling.questions import NewQuestion
from flockstep_crowd.labelling.story import reasons_behind, warnings_for
from flockstep_crowd.models import Question, Slot
from flockstep_crowd.serializers.labelling import (
    GoldSerializer,
    QuestionChangeSerializer,
    VersionSerializer,
)
from flockstep_crowd.studies.items import show_to_members
from flockstep_crowd.studies.lookup import form_values, own_study, question_for, render_study
from flockstep_platform.models import Role
from flockstep_platform.web.pages import back

ITEMS_PER_PAGE = 12


@require_POST
def ask(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    """The board sends `text-ID` and `options-ID` for each ticked cluster, the dashboard no ID."""
    study = own_study(request.user, slug, study_id)
    ticked = [pk for pk in request.POST.getlist("cluster") if pk.isdecimal() and len(pk) < 19]
    new = [
        NewQuestion(text, None, _lines(request, "options")) for text in request.POST.getlist("text")
    ]
    new += [
        NewQuestion(request.POST.get(f"text-{pk}", ""), int(pk), _lines(request, f"options-{pk}"))
        for pk in ticked
    ]
    how = {option: option in request.POST for option in ("start_labelling", "model_only")}
    for question in questions.ask_questions(study=study, questions=new, **how):
        _warn(request, question)
    return redirect(study)


@require_GET
def question(request: HttpRequest, slug: str, study_id: int, question_id: int) -> HttpResponse:
    from flockstep_crowd.labelling.counting import count_labels

    question = question_for(request.user, slug, study_id, question_id, Role.CONTRIBUTOR)
    count = count_labels(question)
    slots, question.summary = count.slots, count.summary(question.study)
    shown = request.GET.get("answer", "")
    if shown in question.answers:
        slots = [slot for slot in slots if slot.answer == shown]
    elif shown == "model":
        slots = [slot for slot in slots if slot.modelled]
    page = Paginator(slots, ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    items = show_to_members(question.study, [slot.row for slot in page])
    labels = question.labels | {"tied": "Tied"}
    context = {
        "question": question,
        "answered": any(slot.is_answered or slot.modelled for slot in count.slots),
        "unsettled": any(slot.tier != Slot.SETTLED for slot in count.slots),
        "warnings": warnings_for(question),
        "reasons": reasons_behind(question),
        "counts": [(labels[answer], n) for answer, n in question.summary["answers"].items()],
        "shown": shown,
        "page": page,
        "items": [
            (slot, item, labels.get(slot.answer)) for slot, item in zip(page, items, strict=True)
        ],
    }
    return render_study(request, question.study, "question", context)


@require_POST
def change(request: HttpRequest, slug: str, study_id: int, question_id: int) -> HttpResponse:
    question = question_for(request.user, slug, study_id, question_id)
    questions.change_question(question=question, **form_values(QuestionChangeSerializer, request))
    return back(request)


@require_POST
def reword(request: HttpRequest, slug: str, study_id: int, question_id: int) -> HttpResponse:
    question = question_for(request.user, slug, study_id, question_id)
    version = form_values(VersionSerializer, request)
    version["options"] = _lines(request, "options") if "options" in request.POST else None
    return redirect(questions.reword(question=question, **version))


@require_POST
def gold(
    request: HttpRequest, slug: str, study_id: int, question_id: int, row: int
) -> HttpResponse:
    question = question_for(request.user, slug, study_id, question_id)
    questions.set_gold(question=question, row=row, **form_values(GoldSerializer, request))
    return back(request)


def _lines(request: HttpRequest, name: str) -> list[str]:
    return request.POST.get(name, "").splitlines()


def _warn(request: HttpRequest, question: Question) -> None:
    for warning in warnings_for(question):
        messages.warning(request, f"“{question}” {warning}")
