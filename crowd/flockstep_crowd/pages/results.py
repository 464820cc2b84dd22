from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from flockstep_crowd.models import Question
from flockstep_crowd.serializers.studies import RoundSerializer
from flockstep_crowd.studies.basis import changes_since_analysis
from flockstep_crowd.studies.items import show_to_members
from flockstep_crowd.studies.lifecycle import request_analysis, start_round
from flockstep_crowd.studies.lookup import form_values, own_study, render_study, study_for
from flockstep_platform.access import project_for
from flockstep_platform.web.pages import back, render_project

EXAMPLES = 4


@require_GET
def results(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = study_for(request.user, slug, study_id)
    asked = study.questions.filter(status=Question.Status.ASKED)
    spots = [
        (spot, [item for item in show_to_members(study, spot["rows"][:EXAMPLES]) if item.picture])
        for spot in study.report.get("weak_spots", [])
    ]
    context = {
        "report": study.report,
        "outdated": changes_since_analysis(study),
        "questions": asked.prefetch_related("column__features"),
        "spots": spots,
    }
    return render_study(request, study, "results", context)


@require_POST
def analyse(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    request_analysis(study=own_study(request.user, slug, study_id))
    return back(request)


@require_GET
def round_buttons(request: HttpRequest, slug: str) -> HttpResponse:
    """Submit buttons for another page's form of rows, one for each study that can take them."""
    project = project_for(request.user, slug)
    context = {"studies": project.studies.filter(simulated=False)}
    return render_project(request, project, "crowd/partials/round_buttons.html", context)


@require_POST
def new_round(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    """Any page can start a round, by posting a `rows` for each row and a `focus`."""
    study = own_study(request.user, slug, study_id)
    round = start_round(study=study, **form_values(RoundSerializer, request))
    messages.success(request, f"{round} has begun. The link is the same as before.")
    return redirect(study)
