"""Pages for related tables and versions. An upload is previewed, then imported by a job."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from flockstep.tables import limits
from flockstep_features.data_versions.forms import LinkForm
from flockstep_features.data_versions.services import (
    complete_link,
    start_adding_rows,
    start_changing_positive,
    start_relating,
    start_unrelating,
)
from flockstep_features.job_kinds import ADD_ROWS, CATCH_UP, MAKE_POSITIVE, RELATE, UNRELATE
from flockstep_platform.access import member, project_for
from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.models import Role, Upload
from flockstep_platform.projects.creation_forms import ReadingForm, UploadForm
from flockstep_platform.projects.previews import preview_of
from flockstep_platform.projects.uploads import local_copy, stage_upload
from flockstep_platform.web.forms import posted
from flockstep_platform.web.pages import render_project


def versions(request: HttpRequest, slug: str) -> HttpResponse:
    return _list_or_upload(
        request, slug, "features/versions.html", [ADD_ROWS, CATCH_UP, MAKE_POSITIVE], "add-rows"
    )


def related_tables(request: HttpRequest, slug: str) -> HttpResponse:
    return _list_or_upload(request, slug, "features/related.html", [RELATE, UNRELATE], "relate")


def add_rows(request: HttpRequest, slug: str, upload_id: UUID) -> HttpResponse:
    from flockstep.tables.growth import read_new_rows
    from flockstep_platform.projects.store import column_formats, column_types

    project = project_for(request.user, slug, Role.OWNER)
    upload = get_object_or_404(Upload, pk=upload_id, user=member(request.user))
    reading = ReadingForm(request.GET, upload)
    if request.method == "POST":
        start_adding_rows(project=project, upload=upload, reading=reading.options())
        return redirect("versions", slug)
    context: dict[str, Any] = {"upload": upload, "reading": reading}
    with reading.noting_problems(), local_copy(upload) as path:
        try:
            new = read_new_rows(
                path,
                reading.options(),
                types=column_types(project),
                formats=column_formats(project),
                target=project.target,
                convert=False,
                limit=limits.MAX_REQUEST_BYTES,
            )
            context |= {"n_rows": len(new.frame), "notes": new.notes}
        except limits.TooLarge:
            context["is_large"] = True
    return render_project(request, project, "features/add_rows.html", context)


def relate(request: HttpRequest, slug: str, upload_id: UUID) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    upload = get_object_or_404(Upload, pk=upload_id, user=member(request.user))
    reading = ReadingForm(request.GET, upload)
    context: dict[str, Any] = {"upload": upload, "reading": reading}
    with reading.noting_problems():
        preview = preview_of(upload, reading.options())
        form = LinkForm(project, upload, preview, posted(request))
        context |= {"preview": preview, "form": form}
        if form.is_valid():
            upload.answers = answers = form.cleaned_data
            upload.save(update_fields=["answers"])
            start_relating(
                project=project,
                upload=upload,
                name=answers["name"],
                link=complete_link(project, answers["name"], answers),
                exclude=answers["exclude"],
                reading=reading.options(),
            )
            return redirect("related-tables", slug)
    return render_project(request, project, "features/relate.html", context)


@require_POST
def unrelate(request: HttpRequest, slug: str) -> HttpResponse:
    project, name = project_for(request.user, slug, Role.OWNER), request.POST.get("name", "")
    start_unrelating(project=project, name=name, user=member(request.user))
    return redirect("related-tables", slug)


@require_POST
def change_positive(request: HttpRequest, slug: str) -> HttpResponse:
    project, label = project_for(request.user, slug, Role.OWNER), request.POST.get("label", "")
    start_changing_positive(project=project, label=label, user=member(request.user))
    return redirect("versions", slug)


def _list_or_upload(
    request: HttpRequest, slug: str, template: str, kinds: list[JobKind], next_page: str
) -> HttpResponse:
    role = Role.OWNER if request.method == "POST" else Role.CONTRIBUTOR
    project, user = project_for(request.user, slug, role), member(request.user)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        upload = stage_upload(user=user, file=form.cleaned_data["file"], project=project)
        return redirect(next_page, slug, upload.pk)
    job = project.jobs.filter(kind__in=[kind.name for kind in kinds]).order_by("pk").last()
    context: dict[str, Any] = {
        "form": form,
        "job": job,
        "versions": project.versions.select_related("author"),
    }
    if (
        job
        and job.can_retry
        and Upload.objects.filter(pk=job.args.get("upload"), user=user).exists()
    ):
        answers = job.args["reading"]
        context["again"] = reverse(next_page, args=[slug, job.args["upload"]], query=answers)
    return render_project(request, project, template, context)
