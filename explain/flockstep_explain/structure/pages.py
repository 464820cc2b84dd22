from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from flockstep.tables.wording import count
from flockstep_explain.structure import figures
from flockstep_explain.structure.models import View
from flockstep_explain.structure.questions import (
    CLUSTER_COUNTS,
    OVER_VARIABLES,
    Question,
    ask,
    question_in,
    whole_number,
)
from flockstep_explain.structure.reports import report_of
from flockstep_explain.structure.reports.clusters import RowClusters
from flockstep_explain.structure.reports.components import Components
from flockstep_explain.structure.reports.correlation import Correlation
from flockstep_explain.structure.reports.elimination import Elimination, keeps
from flockstep_explain.structure.reports.groups import GapGroups
from flockstep_explain.structure.reports.importance import Importance
from flockstep_explain.structure.reports.parts import Report
from flockstep_explain.structure.services import propose_pruning, save_as_feature
from flockstep_explain.vocabulary.loading import load_vocabulary
from flockstep_platform.access import member, project_for
from flockstep_platform.web.pages import back, render_project


def url_name(view: View) -> str:
    return "relations" if view == View.CORRELATION else f"relations-{view}"


@require_http_methods(["GET", "POST"])
def show(request: HttpRequest, slug: str, view: View) -> HttpResponse:
    """Posting to a view's own address saves what it shows as a feature."""
    project, user = project_for(request.user, slug), member(request.user)
    question = question_in(request.GET, project, view)
    if request.method == "POST" and view in OVER_VARIABLES:
        number = whole_number(request.POST.get("number", ""))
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
    return render_project(request, project, f"structure/{view}.html", context)


def _drawn(request: HttpRequest, question: Question, report: Report) -> dict[str, Any]:
    savable = {"all_columns": all(variable.is_column for variable in question.variables)}
    match report:
        case Correlation():
            return figures.correlation(report)
        case Importance():
            overrated = [feature for feature in report.features if feature.overrated]
            return {**figures.importance(report), "overrated": overrated}
        case Elimination(enough=int(enough), order=order):
            steps = {step.size: step for step in report.steps}
            step = steps.get(whole_number(request.GET.get("size", "")), steps[enough])
            chosen = {"step": step, "staying": order[: step.size], "going": order[step.size :]}
            curve = figures.elimination(report, step.size, request.path)
            return {**chosen, **curve, "keeps": keeps(step, len(order))}
        case Components() if report.components:
            return {**figures.components(report, load_vocabulary(question.project, [])), **savable}
        case RowClusters():
            return {**figures.clusters(report), **savable}
        case GapGroups() if report.groups:
            return figures.groups(report)
    return {}


@require_POST
def prune(request: HttpRequest, slug: str) -> HttpResponse:
    features = propose_pruning(
        project=project_for(request.user, slug),
        feature_ids=[whole_number(pk) for pk in request.POST.getlist("feature")],
        reason=request.POST.get("reason", ""),
        member=member(request.user),
    )
    messages.success(
        request, f"Proposed pruning {count(len(features), 'feature')}. A reviewer will decide."
    )
    return back(request)
