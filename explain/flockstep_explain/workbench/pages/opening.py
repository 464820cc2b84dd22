"""Every view needs the stored model, and waits for the job that makes it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.request import Request
from rest_framework.response import Response

from flockstep.errors import InputError
from flockstep_explain.workbench.bench import Bench, open_bench
from flockstep_explain.workbench.services import request_snapshot
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import JobSerializer
from flockstep_platform.models import Job, Project
from flockstep_platform.web.pages import is_htmx, render_project

NO_FEATURES = "There is no model to inspect until a feature is accepted."
View = Callable[..., HttpResponseBase]


def bench_page(tab: str) -> Callable[[View], View]:
    """The view is called as `view(request, bench, ...)`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            project = project_for(request.user, slug)
            bench, job = _open(project, request)
            if bench is not None:
                return view(request, bench, **arguments)
            if is_htmx(request):
                return HttpResponseClientRefresh()
            context = {"job": job, "tab": tab, "no_features": NO_FEATURES}
            return render_project(request, project, "workbench/waiting.html", context)

        return page

    return decorate


def render_bench(
    request: HttpRequest, bench: Bench, name: str, context: dict[str, Any]
) -> HttpResponse:
    shared = {"terms": bench.vocabulary.terms, "classes": bench.classes}
    return render_project(request, bench.project, f"workbench/{name}.html", shared | context)


def bench_endpoint(view: View) -> View:
    """While the model is being prepared, the answer is 202 with the job."""

    @wraps(view)
    def endpoint(request: Request, slug: str, **arguments: Any) -> HttpResponseBase:
        bench, job = _open(project_for(request.user, slug), request)
        if bench is not None:
            return view(request, bench, **arguments)
        if job is None:
            raise InputError(NO_FEATURES)
        return Response(JobSerializer(job).data, status=202)

    return endpoint


def _open(project: Project, request: HttpRequest) -> tuple[Bench | None, Job | None]:
    bench = open_bench(project)
    if bench is not None or not project.features.accepted().exists():
        return bench, None
    return None, request_snapshot(project=project, user=member(request.user))
