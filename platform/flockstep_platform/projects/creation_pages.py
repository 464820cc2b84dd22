"""Creating a project in the browser: upload, set up, wait."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET

from flockstep_platform.access import member
from flockstep_platform.advice import for_pages
from flockstep_platform.job_kinds import IMPORT
from flockstep_platform.models import Job, Upload
from flockstep_platform.projects.creation_forms import ReadingForm, SetupForm, UploadForm
from flockstep_platform.projects.uploads import stage_upload, start_import
from flockstep_platform.web.forms import posted
from flockstep_platform.web.pages import is_htmx


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        staged = stage_upload(user=member(request.user), file=form.cleaned_data["file"])
        return redirect("set-up", staged.pk)
    return render(request, "platform/upload.html", {"form": form})


def set_up(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    staged = get_object_or_404(Upload, pk=upload_id, user=member(request.user))
    reading = ReadingForm(request.GET, staged)
    form = None
    with reading.noting_problems():
        # Redraw the form after a choice changed, without validating.
        if is_htmx(request) and request.method == "POST":
            form = SetupForm(staged, reading, answers=request.POST.dict())
        else:
            form = SetupForm(staged, reading, posted(request), answers=staged.answers)
    if form is not None and form.is_valid():
        staged.answers = form.cleaned_data
        staged.save(update_fields=["answers"])
        job = start_import(upload=staged, name=form.cleaned_data["name"], setup=form.setup())
        return redirect(reverse("importing", args=[upload_id, job.pk], query=request.GET))
    context = {"upload": staged, "reading": reading, "form": form}
    return render(request, "platform/set_up.html", context)


@require_GET
def importing(request: HttpRequest, upload_id: UUID, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, kind=IMPORT.name, user=member(request.user))
    if job.is_unfinished:
        return render(request, "platform/importing.html", {"job": job})
    if job.status == Job.Status.DONE:
        return redirect("project", job.result["project"])
    messages.error(request, for_pages(job.message))
    return redirect(reverse("set-up", args=[upload_id], query=request.GET))
