"""The Data pages: each column's profile, the features that read it, and which to try next."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from flockstep.tables.schema import Kind
from flockstep_features.review.decisions import set_availability
from flockstep_features.review.notes import describe_column
from flockstep_features.stored import catalogue
from flockstep_features.submitting.submissions import offer_column
from flockstep_platform.access import member, project_for
from flockstep_platform.models import Column, Project, Role
from flockstep_platform.web.pages import render_project

SAMPLE_SIZE = 18


@require_GET
def data(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    uses = catalogue.column_uses(project)
    query = request.GET.get("q", "").strip().casefold()
    found = [u for u in uses if query in f"{u.column.name} {u.column.description}".casefold()]
    if request.GET.get("sort") != "table":
        found.sort(key=lambda u: (u.column.name != project.target, -u.column.profile["strength"]))
    pictures = next((use.column for use in uses if use.column.kind == Kind.IMAGE), None)
    context = {
        "page": Paginator(found, 100).get_page(request.GET.get("page")),
        "promising": catalogue.promising(uses)[:6],
        "questions": catalogue.codable_questions(project)[:6],
        "pictures": pictures,
        "sample": _sample(project, pictures) if pictures else [],
    }
    return render_project(request, project, "features/data.html", context)


@require_GET
def column(request: HttpRequest, slug: str, column_id: int) -> HttpResponse:
    project = project_for(request.user, slug)
    found = get_object_or_404(project.columns, pk=column_id)
    use = next(use for use in catalogue.column_uses(project) if use.column == found)
    context = {
        "column": found,
        "use": use,
        "can_offer": found.is_readable
        and found.kind not in (Kind.TEXT, Kind.IMAGE)
        and not found.features.exists(),
    }
    return render_project(request, project, "features/column.html", context)


@require_GET
def picture(request: HttpRequest, slug: str, column_id: int, position: int) -> FileResponse:
    """Serve a picture. `position` indexes the development rows, so no URL reaches the holdout."""
    from flockstep_platform.projects.images import image_response
    from flockstep_platform.projects.store import development_rows

    project = project_for(request.user, slug)
    found = get_object_or_404(project.columns, pk=column_id, kind=Kind.IMAGE)
    names = development_rows(project, [found])[found.name].iloc[position : position + 1].dropna()
    if names.empty:
        raise Http404
    return image_response(project, names.iloc[0])


@require_POST
def describe(request: HttpRequest, slug: str, column_id: int) -> HttpResponse:
    found = get_object_or_404(project_for(request.user, slug).columns, pk=column_id)
    describe_column(column=found, description=request.POST.get("description", ""))
    messages.success(request, "The description is saved.")
    return redirect("column", slug, column_id)


@require_POST
def availability(request: HttpRequest, slug: str, column_id: int) -> HttpResponse:
    project = project_for(request.user, slug, Role.REVIEWER)
    set_availability(
        column=get_object_or_404(project.columns, pk=column_id),
        available="available" in request.POST,
        reason=request.POST.get("reason", ""),
        reviewer=member(request.user),
    )
    return redirect("column", slug, column_id)


@require_POST
def offer(request: HttpRequest, slug: str, column_id: int) -> HttpResponse:
    found = get_object_or_404(project_for(request.user, slug).columns, pk=column_id)
    return redirect(offer_column(column=found, author=member(request.user)))


def _sample(project: Project, pictures: Column) -> list[tuple[int, object]]:
    """The first development rows that have a picture, each with its target."""
    from flockstep_platform.projects.store import development_rows, load_problem

    y = load_problem(project).y
    present = development_rows(project, [pictures]).dropna().index[:SAMPLE_SIZE]
    return [(at, project.classes[y[at]] if project.classes else f"{y[at]:g}") for at in present]
