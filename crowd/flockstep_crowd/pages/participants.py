"""The participant's page. It has one address from consent to completion code."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_GET, require_http_methods

from flockstep.errors import InputError
from flockstep_crowd.models import Participant, Study, Task
from flockstep_crowd.pages.script_words import script_words
from flockstep_crowd.people import joining
from flockstep_crowd.people.visits import is_new_visit
from flockstep_crowd.studies.columns import noun_for, shown_columns
from flockstep_crowd.studies.items import picture_of
from flockstep_crowd.studies.lookup import own_study
from flockstep_crowd.studies.panels import panel_id_in
from flockstep_platform.access import role_in
from flockstep_platform.models import Role

COOKIE = "flockstep_participant"
COOKIE_SECONDS = 90 * 24 * 3600


@login_not_required
@never_cache
@csrf_exempt  # `_join` checks the form, so that its refusal is in the study's language too
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, key: str) -> HttpResponse:
    study = get_object_or_404(Study, key=key, simulated=False)
    with translation.override(study.language):
        return _join(request, study)


@csrf_protect
def _join(request: HttpRequest, study: Study) -> HttpResponse:
    parameters = {name: request.GET.get(name, "") for name in request.GET}
    known = joining.participant_of(request.COOKIES.get(COOKIE, ""))
    if known and known.study_id != study.pk:
        known = None
    try:
        # On a shared computer, a link with another id is another person.
        if known and parameters and panel_id_in(study, parameters) != known.panel_id:
            known = None
        if known and is_new_visit(known, parameters):
            known = None
        if known is None:
            panel_id_in(study, parameters)
        if request.method == "POST":
            consents = "consent" in request.POST
            joining.limit_joining(request, study)
            known = known or joining.join(study=study, consents=consents, parameters=parameters)
            return _remember(known, redirect(request.get_full_path()))
    except InputError as error:
        return render(request, "crowd/refused.html", {"study": study, "error": error}, status=400)
    if known:
        return _work_page(request, known)
    context = {"study": study, "noun": noun_for(shown_columns(study))}
    return render(request, "crowd/join.html", context)


@never_cache
@require_http_methods(["GET", "POST"])
def preview(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = own_study(request.user, slug, study_id)
    with translation.override(study.language):
        if request.method == "POST":
            return _work_page(request, joining.start_preview(study=study))
        context = {"study": study, "noun": noun_for(shown_columns(study)), "preview": True}
        return render(request, "crowd/join.html", context)


@login_not_required
@require_GET
def task_picture(request: HttpRequest, key: UUID, position: int) -> FileResponse:
    """Anyone with the task's random key may see it. The key says nothing about the item."""
    task = get_object_or_404(Task.objects.select_related("study__project"), key=key)
    if position >= len(task.rows):
        raise Http404
    return picture_of(task.study, task.rows[position])


def _work_page(request: HttpRequest, participant: Participant) -> HttpResponse:
    context = {
        "study": participant.study,
        "words": script_words(),
        "token": joining.token_of(participant),
        "preview": participant.preview,
        "is_owner": role_in(request.user, participant.study.project) == Role.OWNER,
    }
    return render(request, "crowd/work.html", context)


def _remember(participant: Participant, response: HttpResponse) -> HttpResponse:
    response.set_cookie(
        COOKIE,
        joining.token_of(participant),
        max_age=COOKIE_SECONDS,
        path=participant.study.join_path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
