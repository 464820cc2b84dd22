from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from flockstep_explain.readable.loading import load_vocabulary
from flockstep_explain.relations import figures
from flockstep_explain.relations.feature_reports import keeps
from flockstep_explain.relations.models import View
from flockstep_explain.relations.questions import (
    CLUSTER_COUNTS,
    OVER_VARIABLES,
    Question,
    ask,
    pose,
)
from flockstep_explain.relations.reports import report_of
from flockstep_explain.relations.services import propose_pruning, save_as_feature
from flockstep_platform.access import member, project_for
from flockstep_platform.errors import InputError
from flockstep_platform.models import Project
from flockstep_platform.tables.wording import count, quote
from flockstep_platform.web.pages import back, render_project


def url_name(view: View) -> str:
    return "relations" if view == View.CORRELATION else f"relations-{view}"


def question_in(query: QueryDict, project: Project, view: View) -> Question:
    method, k = query.get("method", ""), _whole(query.get("k", ""))
    return pose(project, view, method=method, k=k, keys=query.getlist("use"))


@require_http_methods(["GET", "POST"])
def show(request: HttpRequest, slug: str, view: View) -> HttpResponse:
    """Posting to a view's own address saves what it shows as a feature."""
    project, user = project_for(request.user, slug), member(request.user)
    question = question_in(request.GET, project, view)
    if request.method == "POST" and view in OVER_VARIABLES:
        number = _whole(request.POST.get("number", ""))
        return redirect(save_as_feature(question=question, number=number, author=user))
    context: dict[str, Any] = {
        "question": question,
        "views": [(each, reverse(url_name(each), args=[slug])) for each in View],
        "counts": CLUSTER_COUNTS,
        "obstacle": question.obstacle,
    }
    if not context["obstacle"]:
        answer = ask(question=question, user=user)
        context |= {"job": answer.job, "can_act": answer.job is None}
        if answer.data is not None:
            report = report_of(question, answer.data)
            context |= {"report": report} | _drawn(request, question, report)
    return render_project(request, project, f"relations/{view}.html", context)


def _drawn(request: HttpRequest, question: Question, report: dict[str, Any]) -> dict[str, Any]:
    savable = {"all_columns": all(variable.is_column for variable in question.variables)}
    match question.view:
        case View.CORRELATION:
            return figures.correlation(report)
        case View.IMPORTANCE:
            overrated = [feature for feature in report["features"] if feature["overrated"]]
            return figures.importance(report) | {"overrated": overrated}
        case View.ELIMINATION if report["enough"]:
            steps = {step["size"]: step for step in report["steps"]}
            step = steps.get(_whole(request.GET.get("size", "")), steps[report["enough"]])
            size, order = step["size"], report["order"]
            chosen = {"step": step, "staying": order[:size], "going": order[size:]}
            curve = figures.elimination(report, size, request.path)
            return chosen | curve | {"keeps": keeps(step, len(order))}
        case View.COMPONENTS if report["components"]:
            return figures.components(report, load_vocabulary(question.project, [])) | savable
        case View.CLUSTERS:
            return figures.clusters(report) | savable
        case View.GROUPS if report["groups"]:
            return figures.groups(report)
    return {}


@require_POST
def prune(request: HttpRequest, slug: str) -> HttpResponse:
    features = propose_pruning(
        project=project_for(request.user, slug),
        feature_ids=[_whole(pk) for pk in request.POST.getlist("feature")],
        reason=request.POST.get("reason", ""),
        member=member(request.user),
    )
    messages.success(
        request, f"Proposed pruning {count(len(features), 'feature')}. A reviewer will decide."
    )
    return back(request)


def _whole(text: str) -> int:
    """Empty is 0."""
    if text and not (text.isdecimal() and len(text) < 18):
        raise InputError(f"{quote(text)} is not a whole number.")
    return int(text or 0)
