"""Scout's suggestions: seeing them, asking for more and submitting them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from flockstep_features.pages.highlighting import highlight_source
from flockstep_features.review.decisions import review_queue
from flockstep_features.scout.services import search_to_show, start_search
from flockstep_features.scout.submitting import submit_suggestions
from flockstep_platform.access import member, project_for
from flockstep_platform.web.pages import render_project


@require_GET
def suggestions(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    found = list(project.suggestions.all())
    context = {
        "suggestions": found,
        "shown": [(one, highlight_source(one.source, marked_line=None)) for one in found],
        "job": search_to_show(project),
        "n_to_review": review_queue(project).count(),
    }
    return render_project(request, project, "features/suggestions.html", context)


@require_POST
def search(request: HttpRequest, slug: str) -> HttpResponse:
    start_search(project=project_for(request.user, slug), user=member(request.user))
    return redirect("suggestions", slug)


@require_POST
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    """Submit only the suggestions that the page showed, not any that a search has added since."""
    project = project_for(request.user, slug)
    ids = [
        int(one) for one in request.POST.getlist("suggestion") if one.isdecimal() and len(one) < 19
    ]
    features = submit_suggestions(project=project, user=member(request.user), ids=ids)
    if len(features) == 1:
        return redirect(features[0])
    messages.success(request, f"Scout's {len(features)} features are being judged together.")
    return redirect("features", slug)
