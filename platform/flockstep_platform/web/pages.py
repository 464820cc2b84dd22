"""Helpers for views."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from flockstep_platform.access import role_in
from flockstep_platform.models import Project, Role


def render_project(
    request: HttpRequest, project: Project, template: str, context: dict[str, Any]
) -> HttpResponse:
    """Render a project's page or fragment, adding the project and the viewer's role."""
    role = role_in(request.user, project)
    shared = {
        "project": project,
        "is_owner": role == Role.OWNER,
        "is_reviewer": role is not None and role.covers(Role.REVIEWER),
    }
    response = render(request, template, shared | context)
    response["Vary"] = "HX-Request"  # one URL may return a whole page or an htmx fragment
    return response


def is_htmx(request: HttpRequest) -> bool:
    return bool(HtmxDetails(request))


def back(request: HttpRequest) -> HttpResponse:
    """Return to the page from which an action was sent."""
    if is_htmx(request):
        return HttpResponseClientRefresh()
    referer = request.headers.get("Referer", "")
    ours = url_has_allowed_host_and_scheme(referer, allowed_hosts={request.get_host()})
    return redirect(referer if ours else "/")


def public_url(request: HttpRequest, path: str) -> str:
    """The URL to share with other people, which may differ from the one in the viewer's browser."""
    base: str = settings.PUBLIC_URL
    return base + path if base else request.build_absolute_uri(path)
