"""Health checks for load balancers and container runtimes."""

import logging
import shutil
import tempfile
import uuid
from collections.abc import Callable

from django.conf import settings
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, JsonResponse

from flockstep_platform.models import Project
from flockstep_platform.web.middleware import Handler

LEAST_FREE_BYTES = 50 * 1024**2
SECONDS_BETWEEN_WRITES = 5

logger = logging.getLogger(__name__)


def probes(get_response: Handler) -> Handler:
    """This is middleware because health checks use an IP address, which `ALLOWED_HOSTS` refuses."""

    def answer(request: HttpRequest) -> HttpResponse:
        if request.path == "/health":
            return JsonResponse({"alive": True})
        if request.path == "/ready":
            parts = {
                "database": _answers(Project.objects.exists),
                "storage": _answers(_check_storage),
            }
            return JsonResponse(parts, status=200 if all(parts.values()) else 503)
        return get_response(request)

    return answer


def _check_storage() -> None:
    """Check the free space and a test write.

    A nearly full disk may still accept a small file, so the write alone is not enough. The
    temporary folder is checked too, since uploads pass through it.
    """
    for folder in (settings.HOME, tempfile.gettempdir()):
        if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
            raise OSError(f"The disk of {folder} is full.")
    if not cache.get("storage-writable"):  # throttled: this URL is public, and S3 bills writes
        name = default_storage.save(f"probe/{uuid.uuid4().hex}", ContentFile(b"ready"))
        default_storage.delete(name)
        cache.set("storage-writable", True, SECONDS_BETWEEN_WRITES)


def _answers(ask: Callable[[], object]) -> bool:
    try:
        ask()
    except Exception as error:
        logger.warning("Not ready: %s", error)
        return False
    return True
