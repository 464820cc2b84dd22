from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import segno
from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from flockstep.errors import InputError
from flockstep_crowd.job_kinds import READ, TALLY
from flockstep_crowd.models import Question, Study
from flockstep_crowd.pages.forms import StudyForm
from flockstep_crowd.results import exports
from flockstep_crowd.serializers.studies import StudyStageSerializer, StudyStatusSerializer
from flockstep_crowd.studies import lifecycle, stages
from flockstep_crowd.studies.complaints import read_reports
from flockstep_crowd.studies.items import picture_of
from flockstep_crowd.studies.lookup import form_values, own_study, render_study, study_for
from flockstep_crowd.studies.progress import advise, read_progress, with_totals
from flockstep_crowd.studies.readers import reader_for
from flockstep_crowd.studies.slots import request_tally
from flockstep_platform.access import member, project_for
from flockstep_platform.models import Job, Role
from flockstep_platform.web.forms import posted
from flockstep_platform.web.pages import back, public_url, render_project


@require_GET
def studies(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    listed = with_totals(project.studies.annotate(n_questions=Count("questions")).order_by("-pk"))
    return render_project(request, project, "crowd/studies.html", {"studies": listed})


@require_http_methods(["GET", "POST"])
def new_study(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    form = StudyForm(posted(request), project=project)
    if form.is_valid():
        try:
            owner = member(request.user)
            return redirect(
                lifecycle.create_study(project=project, owner=owner, **form.cleaned_data)
            )
        except InputError as error:
            form.add_error(None, str(error))
    return render_project(request, project, "crowd/new_study.html", {"form": form})


@require_http_methods(["GET", "POST"])
def study_settings(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = own_study(request.user, slug, study_id)
    edited = Study.objects.get(pk=study.pk)  # a form writes to its instance even when refused
    form = StudyForm(posted(request), project=study.project, instance=edited)
    if form.is_valid():
        try:
            lifecycle.change_study(study=edited, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect(study)
        except InputError as error:
            form.add_error(None, str(error))
    return render_study(request, study, "settings", {"form": form})


@require_GET
def dashboard(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = study_for(request.user, slug, study_id)
    link = public_url(request, study.join_path)
    context = {
        "link": link,
        "panel_link": _panel_link(study, link),
        "qr": segno.make(link).svg_data_uri(scale=8, border=3, light="#fff"),
        "reach": _reach(link),
        "has_reader": reader_for(study) is not None,
    }
    return render_study(request, study, "dashboard", context | _live(study))


@require_GET
def live(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = study_for(request.user, slug, study_id)
    return render_study(request, study, "partials/live", _live(study))


def _live(study: Study) -> dict[str, Any]:
    progress = read_progress(study)
    asked = [e.question for e in progress.questions if e.question.status == Question.Status.ASKED]
    tallies = study.project.jobs.filter(kind=TALLY.name, args__study_id=study.pk)
    readings = study.project.jobs.filter(kind=READ.name, args__study_id=study.pk).order_by("pk")
    return {
        "reading": readings.filter(status=Job.Status.RUNNING).first() or readings.last(),
        "progress": progress,
        "model_labelled": sum(question.summary.get("model_labelled", 0) for question in asked),
        "reports": read_reports(study),
        "advice": advise(study, progress),
        "tally": tallies.order_by("pk").last(),
    }


def _reach(link: str) -> str:
    """From where the link can be opened: this "computer", its "network", or "anywhere"."""
    host = urlsplit(link).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return "computer" if host == "localhost" else "anywhere"
    if address.is_loopback:
        return "computer"
    return "anywhere" if address.is_global else "network"


def _panel_link(study: Study, link: str) -> str:
    if study.id_parameter != "PROLIFIC_PID":
        return f"{link}?{study.id_parameter}=" if study.id_parameter else ""
    names = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
    return link + "?" + "&".join(name + "={{%" + name + "%}}" for name in names)


@require_POST
def set_status(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = own_study(request.user, slug, study_id)
    lifecycle.set_status(study=study, **form_values(StudyStatusSerializer, request))
    if study.status == Study.Status.FINISHED:
        return redirect("study-results", slug, study_id)
    return back(request)


@require_POST
def set_stage(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = own_study(request.user, slug, study_id)
    stages.set_stage(study=study, **form_values(StudyStageSerializer, request))
    return back(request)


@require_POST
def tally(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    request_tally(own_study(request.user, slug, study_id))
    return back(request)


@require_POST
def delete(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    lifecycle.delete_study(study=own_study(request.user, slug, study_id))
    return redirect("studies", slug)


@require_POST
def hide_item(request: HttpRequest, slug: str, study_id: int, row: int) -> HttpResponse:
    study = own_study(request.user, slug, study_id)
    lifecycle.hide_item(study=study, row=row, hidden="restore" not in request.POST)
    return back(request)


@require_GET
def item_picture(request: HttpRequest, slug: str, study_id: int, row: int) -> FileResponse:
    return picture_of(study_for(request.user, slug, study_id), row)


@require_GET
def export(request: HttpRequest, slug: str, study_id: int, name: str) -> HttpResponseBase:
    return exports.export(request.user, slug, study_id, name)
