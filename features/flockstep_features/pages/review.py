"""The review queue, reviewers' decisions and the log."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from flockstep.errors import InputError
from flockstep.tables.wording import count
from flockstep_features.models import Feature
from flockstep_features.review.decisions import (
    Decision,
    decide,
    open_decisions,
    proposed_prunings,
    retire_proposed,
    review_queue,
)
from flockstep_platform.access import member, project_for
from flockstep_platform.models import Role
from flockstep_platform.web.pages import back, render_project


class DecisionForm(forms.Form):
    decision = forms.TypedChoiceField(choices=Decision.choices, coerce=Decision)
    reason = forms.CharField(required=False)
    replaces = forms.ModelChoiceField(Feature.objects.none(), required=False)


@require_GET
def review(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    page = Paginator(review_queue(project), 50).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "queue": [(feature, open_decisions(feature)) for feature in page],
        "n_to_review": page.paginator.count,
        "proposed": list(proposed_prunings(project).values_list("pk", flat=True)),
    }
    return render_project(request, project, "features/review.html", context)


@require_GET
def log(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    events = project.events.select_related("feature", "actor")
    context = {
        "page": Paginator(events, 50).get_page(request.GET.get("page")),
        "n_to_review": review_queue(project).count(),
    }
    return render_project(request, project, "features/log.html", context)


@require_POST
def record_decision(request: HttpRequest, slug: str, feature_id: int) -> HttpResponse:
    project = project_for(request.user, slug, Role.REVIEWER)
    feature = get_object_or_404(project.features, pk=feature_id)
    form = DecisionForm(request.POST)
    form.fields["replaces"].queryset = project.features.all()  # type: ignore[attr-defined]
    if not form.is_valid():
        raise InputError("Choose one of the decisions on offer.")
    decide(feature=feature, reviewer=member(request.user), **form.cleaned_data)
    messages.success(request, f"“{feature}” is now {feature.status}.")
    return back(request)


@require_POST
def retire_all(request: HttpRequest, slug: str) -> HttpResponse:
    """Retire only the proposals that the page listed, not any that were made since."""
    retired = retire_proposed(
        project=project_for(request.user, slug, Role.REVIEWER),
        features=[int(pk) for pk in request.POST.get("features", "").split() if pk.isdecimal()],
        reason=request.POST.get("reason", ""),
        reviewer=member(request.user),
    )
    messages.success(request, f"Retired {count(retired, 'feature')}.")
    return redirect("review", slug)
