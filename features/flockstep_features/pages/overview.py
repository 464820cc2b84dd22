from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET

from flockstep.kit import WHEEL_NAME, build_wheel
from flockstep_features.review.decisions import review_queue
from flockstep_platform.access import project_for
from flockstep_platform.models import Job
from flockstep_platform.web.pages import public_url, render_project


@require_GET
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    context = {
        "n_accepted": project.features.accepted().count(),
        "n_to_review": review_queue(project).count(),
        "suggestions": list(project.suggestions.defer("source")),
        "jobs": project.jobs.filter(status__in=Job.UNFINISHED).order_by("pk")[:3],
        "events": project.events.select_related("feature", "actor")[:6],
        "install": f"pip install {public_url(request, reverse('kit', args=[WHEEL_NAME]))}",
        "address": public_url(request, project.get_absolute_url()),
    }
    return render_project(request, project, "features/overview.html", context)


@login_not_required  # pip can't sign in, and the kit holds no private data
@require_GET
def kit(request: HttpRequest, name: str) -> HttpResponse:
    if name != WHEEL_NAME:
        raise Http404
    return HttpResponse(build_wheel(), content_type="application/zip")
