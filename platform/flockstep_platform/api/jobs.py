from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from flockstep_platform.access import project_for
from flockstep_platform.api.serializers import JobSerializer
from flockstep_platform.jobs import control


@extend_schema(tags=["jobs"], responses=JobSerializer(many=True))
@api_view(["GET"])
def project_jobs(request: Request, slug: str) -> Response:
    """The project's latest hundred jobs, newest first."""
    jobs = project_for(request.user, slug).jobs.order_by("-pk")[:100]
    seen = [control.as_seen_by(request.user, job) for job in jobs]
    return Response(JobSerializer(seen, many=True).data)


@extend_schema(tags=["jobs"], responses=JobSerializer)
@api_view(["GET"])
def job(request: Request, job_id: int) -> Response:
    """A job's progress. Ask until its status is neither `queued` nor `running`."""
    return _describe(request, job_id)


@extend_schema(tags=["jobs"], request=None, responses=JobSerializer)
@api_view(["POST"])
def cancel(request: Request, job_id: int) -> Response:
    """Cancel a job that you started, or any job of a project that you own."""
    control.cancel(job=control.job_for(request.user, job_id), user=request.user)
    return _describe(request, job_id)


@extend_schema(tags=["jobs"], request=None, responses=JobSerializer)
@api_view(["POST"])
def retry(request: Request, job_id: int) -> Response:
    """Start a failed or cancelled job again."""
    control.retry(job=control.job_for(request.user, job_id), user=request.user)
    return _describe(request, job_id)


def _describe(request: Request, job_id: int) -> Response:
    job = control.job_for(request.user, job_id)
    return Response(JobSerializer(control.as_seen_by(request.user, job)).data)
