"""Fetching a study for a member, and rendering its pages."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from flockstep.errors import InputError
from flockstep_crowd.models import Question, Round, Study
from flockstep_platform.access import Visitor, project_for
from flockstep_platform.api.serializers import Plain
from flockstep_platform.models import Role
from flockstep_platform.web.pages import render_project


def study_for(user: Visitor, slug: str, study_id: int, needs: Role = Role.CONTRIBUTOR) -> Study:
    return get_object_or_404(project_for(user, slug, needs).studies, pk=study_id)


def own_study(user: Visitor, slug: str, study_id: int) -> Study:
    return study_for(user, slug, study_id, Role.OWNER)


def own_round(user: Visitor, slug: str, study_id: int, number: int) -> Round:
    return get_object_or_404(own_study(user, slug, study_id).rounds, number=number)


def question_for(
    user: Visitor, slug: str, study_id: int, question_id: int, needs: Role = Role.OWNER
) -> Question:
    return get_object_or_404(study_for(user, slug, study_id, needs).questions, pk=question_id)


def form_values(serializer: type[Plain], request: HttpRequest) -> dict[str, Any]:
    """A small form's values, checked by the rules of the API's endpoint for the same action."""
    form = serializer(
        data=request.POST.dict() | request.FILES.dict() if request.FILES else request.POST
    )
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise InputError(
            f"{name.capitalize()}: {errors[0] if isinstance(errors, list) else 'invalid'}"
        )
    return dict(form.validated_data)


def render_study(
    request: HttpRequest, study: Study, page: str, context: dict[str, Any]
) -> HttpResponse:
    return render_project(request, study.project, f"crowd/{page}.html", {"study": study} | context)
