"""Creating a project in the browser: upload, set up, wait."""

from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET

from flockstep_platform.access import member
from flockstep_platform.errors import InputError
from flockstep_platform.job_kinds import IMPORT
from flockstep_platform.models import Job, Upload
from flockstep_platform.projects.creation_forms import ReadingForm, SetupForm, UploadForm
from flockstep_platform.projects.uploads import local_copy, stage_upload, start_import
from flockstep_platform.tables.schema import ReadOptions
from flockstep_platform.web.forms import posted

if TYPE_CHECKING:
    from flockstep_platform.tables.preview import Preview


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        staged = stage_upload(user=member(request.user), file=form.cleaned_data["file"])
        return redirect("set-up", staged.pk)
    return render(request, "platform/upload.html", {"form": form})


def set_up(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    staged = get_object_or_404(Upload, pk=upload_id, user=member(request.user))
    reading = ReadingForm(request.GET)
    context: dict[str, Any] = {"upload": staged, "reading": reading}
    try:
        preview = _preview(staged, reading.options())
    except InputError as error:
        return render(request, "platform/set_up.html", context | {"problem": str(error)})

    initial = {"name": PurePath(staged.name).stem.replace("_", " ").capitalize()} | staged.answers
    form = SetupForm(preview, posted(request), initial=initial)
    if form.is_valid():
        staged.answers = form.cleaned_data
        staged.save(update_fields=["answers"])
        name, setup = form.cleaned_data["name"], form.setup(reading.options())
        job = start_import(upload=staged, name=name, setup=setup)
        return redirect(reverse("importing", args=[upload_id, job.pk], query=request.GET))
    return render(request, "platform/set_up.html", context | {"form": form, "preview": preview})


@require_GET
def importing(request: HttpRequest, upload_id: UUID, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, kind=IMPORT.name, user=member(request.user))
    if job.is_unfinished:
        return render(request, "platform/importing.html", {"job": job})
    if job.status == Job.Status.DONE:
        return redirect("project", job.result["project"])
    messages.error(request, job.message)
    return redirect(reverse("set-up", args=[upload_id], query=request.GET))


@lru_cache(maxsize=8)
def _preview(staged: Upload, options: ReadOptions) -> "Preview":
    from flockstep_platform.tables.preview import preview

    with local_copy(staged) as path:
        return preview(path, options)
