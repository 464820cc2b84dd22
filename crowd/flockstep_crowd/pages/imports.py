from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from flockstep.tables.wording import count
from flockstep_crowd.board.imports import import_reasons, remove_import
from flockstep_crowd.serializers.imports import ReasonUploadSerializer, RemovalSerializer
from flockstep_crowd.studies.lookup import form_values, own_round


@require_POST
def add(request: HttpRequest, slug: str, study_id: int, number: int) -> HttpResponse:
    round = own_round(request.user, slug, study_id, number)
    file = import_reasons(round=round, **form_values(ReasonUploadSerializer, request))
    reasons = count(file.reasons.count(), "reason")
    messages.success(request, f"Imported {reasons}. Group them when you are ready.")
    return redirect("board", slug, study_id, number)


@require_POST
def remove(request: HttpRequest, slug: str, study_id: int, number: int) -> HttpResponse:
    round = own_round(request.user, slug, study_id, number)
    remove_import(round=round, **form_values(RemovalSerializer, request))
    return redirect("board", slug, study_id, number)
