"""Probes for load balancers and container runtimes."""

import logging
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from flockstep_platform.models import Project
from flockstep_platform.storage import files_under
from flockstep_platform.web.middleware import Handler

logger = logging.getLogger(__name__)


def probes(get_response: Handler) -> Handler:
    """This is middleware because a probe calls by IP address, which host validation refuses."""

    def answer(request: HttpRequest) -> HttpResponse:
        if request.path == "/health":
            return JsonResponse({"alive": True})
        if request.path == "/ready":
            parts = {
                "database": _answers(Project.objects.exists),
                "storage": _answers(lambda: list(files_under("probe"))),
            }
            return JsonResponse(parts, status=200 if all(parts.values()) else 503)
        return get_response(request)

    return answer


def _answers(ask: Callable[[], object]) -> bool:
    try:
        ask()
    except Exception as error:
        logger.warning("Not ready: %s", error)
        return False
    return True
