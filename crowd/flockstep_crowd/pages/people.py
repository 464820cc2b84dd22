from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_POST

from flockstep_crowd.people.moderation import erase, people_of, set_excluded
from flockstep_crowd.studies.lookup import own_study, render_study
from flockstep_platform.web.pages import back


@require_GET
def people(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    study = own_study(request.user, slug, study_id)
    flagged_first = sorted(people_of(study), key=lambda person: not person.flags)
    page = Paginator(flagged_first, 100).get_page(request.GET.get("page"))
    return render_study(request, study, "people", {"page": page})


@require_POST
def change_person(request: HttpRequest, slug: str, study_id: int, number: int) -> HttpResponse:
    study = own_study(request.user, slug, study_id)
    person = get_object_or_404(study.participants, number=number, preview=False)
    if "erase" in request.POST:
        erase(participant=person)
        messages.success(request, f"{person} and all their answers are erased.")
    else:
        set_excluded(participant=person, excluded="exclude" in request.POST)
    return back(request)
