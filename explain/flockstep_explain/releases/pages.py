import uuid
from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from flockstep.errors import InputError
from flockstep.releasing.conclusions import ALL
from flockstep_explain.leaderboard.drawing import headline_text
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_explain.releases import downloads, services
from flockstep_explain.releases.comparing import compare
from flockstep_explain.releases.findings import ROUTES
from flockstep_explain.releases.job_kinds import MAKE
from flockstep_explain.releases.models import Batch, Release
from flockstep_explain.releases.wording import holdout_sentence
from flockstep_features.models import Status
from flockstep_platform.access import member, project_for
from flockstep_platform.models import Role
from flockstep_platform.projects.creation_forms import ReadingForm
from flockstep_platform.storage.files import load_head
from flockstep_platform.web.pages import render_project

SHOWN_PREDICTIONS = 50


@require_GET
def releases(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    made = list(project.releases.all())
    accepted = project.features.accepted()
    black_boxes = accepted.filter(readable=False).count()
    standings = load_standings(project) if black_boxes else None
    context = {
        "releases": made,
        "usable": services.usable_among(request.user, project, made),
        "job": project.jobs.filter(kind=MAKE.name).order_by("pk").last(),
        "holdout": holdout_sentence(project),
        "accepted": accepted.count(),
        "black_boxes": black_boxes,
        "headline": (
            headline_text(standings) if standings and not standings.model_is_stale else None
        ),
        "standings": standings,
        "questioned": accepted.exclude(leak_concern="").count(),
        "pending": project.features.filter(status=Status.PENDING).count(),
        "unchanged": bool(made) and made[0].revision == project.revision,
        "crowd": services.released_crowd_columns(project),
        "routes": ROUTES,
        "note_length": services.MAX_NOTE_LENGTH,
    }
    return render_project(request, project, "releases/releases.html", context)


@require_POST
def make(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug, Role.REVIEWER)
    asked = zip(request.POST.getlist("column"), request.POST.getlist("route"), strict=False)
    services.start_release(
        project=project,
        user=member(request.user),
        note=request.POST.get("note", "").replace("\0", ""),
        crowd={column: route for column, route in asked if route},
        quick="quick" in request.POST,
        readable="readable" in request.POST,
        rows=request.POST.get("rows", ALL),
    )
    return redirect("releases", slug)


@require_GET
def release(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    found = services.find_release(request.user, slug, number)
    fit, holdout = services.fit_for(request.user, found), holdout_sentence(found.project)
    usable = services.usable_among(request.user, found.project, [found])
    return _render(request, found, "release.html", fit=fit, usable=usable, holdout=holdout)


@require_GET
def comparison(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug)
    numbers = [request.GET.get(side, "") for side in ("new", "old")]
    if not all(number.isdecimal() and len(number) < 9 for number in numbers):
        return redirect("releases", slug)
    new, old = (get_object_or_404(project.releases, number=number) for number in numbers)
    context = {
        "comparison": asdict(compare(new, old)),
        "releases": project.releases.all(),
        "sides": [old, new],
    }
    return render_project(request, project, "releases/comparison.html", context)


@require_http_methods(["GET", "POST"])
def predict(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    found, user = services.usable_fit(request.user, slug, number).release, member(request.user)
    if request.method == "GET":
        batches = found.batches.filter(user=user).order_by("-created_at")[:10]
        return _render(request, found, "predict.html", reading=ReadingForm(), batches=batches)
    if (file := request.FILES.get("file")) is None:
        raise InputError("Choose a file of rows to predict.")
    batch = services.start_batch(
        release=found,
        user=user,
        file=file,
        related=services.related_among(found, request.FILES),
        options=ReadingForm(request.POST).options(),
    )
    return redirect(batch)


@require_GET
def batch(request: HttpRequest, slug: str, number: int, batch_id: uuid.UUID) -> HttpResponse:
    sent = services.find_batch(request.user, slug, number, batch_id)
    shown = _first_predictions(sent) if sent.predictions_file else {}
    days, reading = services.BATCH_DAYS, ReadingForm()
    return _render(
        request, sent.release, "batch.html", batch=sent, days=days, reading=reading, **shown
    )


@require_GET
def predictions(
    request: HttpRequest, slug: str, number: int, batch_id: uuid.UUID, suffix: str
) -> HttpResponseBase:
    sent = services.find_batch(request.user, slug, number, batch_id)
    return downloads.predictions_response(sent, suffix)


@require_GET
def folder(request: HttpRequest, slug: str, number: int) -> HttpResponseBase:
    return downloads.folder_response(services.downloadable_fit(request.user, slug, number))


@require_GET
def report(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    return downloads.report_response(services.find_release(request.user, slug, number))


@require_GET
def export(request: HttpRequest, slug: str, what: str, suffix: str) -> HttpResponseBase:
    return downloads.export_response(project_for(request.user, slug), what, suffix)


def _render(request: HttpRequest, found: Release, template: str, **context: object) -> HttpResponse:
    shared = {"release": found, "found": found.findings}
    return render_project(request, found.project, f"releases/{template}", shared | context)


def _first_predictions(sent: Batch) -> dict[str, object]:
    from flockstep.vocabulary.terms import Vocabulary

    wording = sent.fit.runnable().manifest.wording
    target = Vocabulary.from_json(wording["vocabulary"]).target
    top, total = load_head(sent.predictions_file, SHOWN_PREDICTIONS)
    start = list(top.columns).index("prediction")
    chances, reasons = (
        top.iloc[:, start:].filter(regex=f"^{n}_") for n in ("probability", "reason")
    )
    rows = [
        {
            "name": " ".join(top.iloc[row, :start]) or row + 1,
            "prediction": target.text(value),
            "chance": chances.iloc[row].max() if chances.size else None,
            "reasons": list(filter(None, reasons.iloc[row])),
        }
        for row, value in enumerate(top["prediction"])
    ]
    return {"rows": rows, "total": total}
