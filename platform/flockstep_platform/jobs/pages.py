from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from flockstep_platform.access import project_for
from flockstep_platform.jobs import control
from flockstep_platform.web.pages import back, render_project


@require_GET
def job_progress(request: HttpRequest, job_id: int) -> HttpResponse:
    """Polled by a progress bar. When the job ends, the page that shows the bar reloads."""
    job = control.job_for(request.user, job_id)
    if not job.is_unfinished:
        return HttpResponseClientRefresh()
    return render(request, "partials/job.html", {"job": job})


@require_GET
def project_jobs(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    jobs = project.jobs.select_related("user").defer("args", "result").order_by("-pk")[:100]
    return render_project(request, project, "platform/jobs.html", {"jobs": jobs})


@require_POST
def cancel_job(request: HttpRequest, job_id: int) -> HttpResponse:
    control.cancel(job=control.job_for(request.user, job_id), user=request.user)
    return back(request)


@require_POST
def retry_job(request: HttpRequest, job_id: int) -> HttpResponse:
    control.retry(job=control.job_for(request.user, job_id), user=request.user)
    return back(request)
