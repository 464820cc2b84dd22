"""The list of features, and each one's page."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from flockstep_features.models import Status
from flockstep_features.pages.highlighting import highlight_diff, highlight_source
from flockstep_features.review.decisions import open_decisions, review_queue
from flockstep_features.review.notes import add_comment
from flockstep_features.stored import catalogue
from flockstep_features.stored.versions import history
from flockstep_platform.access import member, project_for
from flockstep_platform.models import Job
from flockstep_platform.web.pages import render_project


@require_GET
def features(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    text, status = request.GET.get("q", ""), request.GET.get("status", "")
    found = catalogue.search(project, text=text, status=status)
    context = {
        "page": Paginator(found, 50).get_page(request.GET.get("page")),
        "suggestions": list(project.suggestions.defer("source")),
        "statuses": Status,
        "judging": project.features.filter(job__status__in=Job.UNFINISHED).exists(),
        "n_to_review": review_queue(project).count(),
    }
    return render_project(request, project, "features/features.html", context)


@require_GET
def feature(request: HttpRequest, slug: str, feature_id: int) -> HttpResponse:
    project = project_for(request.user, slug)
    found = get_object_or_404(project.features.select_related("job"), pk=feature_id)
    versions = history(found)
    chain = [version.feature for version in versions]
    columns = project.columns.filter(name__in=found.inputs)
    profile = found.column.profile if found.column else found.profile
    context = {
        "feature": found,
        "source": highlight_source(found.source, marked_line=found.line),
        "profile": profile if all(column.is_readable for column in columns) else {},
        "columns": columns,
        "versions": [(version.feature, highlight_diff(version.diff)) for version in versions],
        "comments": [
            c for version in chain[::-1] for c in version.comments.select_related("author")
        ],
        "events": found.events.select_related("actor", "feature")[:20],
        "decisions": open_decisions(found),
        "replaceable": project.features.accepted().exclude(pk=found.pk).order_by("name"),
    }
    return render_project(request, project, "features/feature.html", context)


@require_POST
def comment(request: HttpRequest, slug: str, feature_id: int) -> HttpResponse:
    found = get_object_or_404(project_for(request.user, slug).features, pk=feature_id)
    add_comment(feature=found, author=member(request.user), text=request.POST.get("text", ""))
    return redirect(found.get_absolute_url() + "#comments")
