from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_POST

from flockstep.measures.results import LABELS, MEASURES, QUESTIONS
from flockstep.stats.metric_names import METRICS
from flockstep.tables.schema import Task
from flockstep_explain.leaderboard.contributors import list_contributors
from flockstep_explain.leaderboard.drawing import Scales, growth_chart, headline_text
from flockstep_explain.leaderboard.services import choose_metric
from flockstep_explain.leaderboard.standings import RANKED, Standings, load_standings, scoring_job
from flockstep_explain.models import Board
from flockstep_explain.vocabulary.names import readable_names
from flockstep_features.models import Event, Origin, Status
from flockstep_platform.access import project_for
from flockstep_platform.models import Job, Project, Role
from flockstep_platform.web.pages import back, render_project

PAGE_SIZE = 50
CHOICES = {"sort": [*MEASURES, "name"], "status": RANKED, "origin": Origin.values}


@require_GET
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    """htmx asks for this whole page too, and picks the parts that it replaces."""
    project = project_for(request.user, slug)
    job = scoring_job(project)
    version = _version(project, job)
    if request.headers.get("Seen-Version") == version:
        return HttpResponse(status=204)
    standings = load_standings(project)
    context = {
        "standings": standings,
        "job": job,
        "version": version,
        "metrics": METRICS[Task(project.task)],
        "headline": headline_text(standings),
        "chart": growth_chart(standings),
        "contributors": list_contributors(project),
        "contributed": sum(
            entry.feature.status == Status.ACCEPTED and not entry.feature.baseline
            for entry in standings.entries
        ),
        "by_people": any(
            entry.feature.status == Status.ACCEPTED
            and not (entry.feature.baseline or entry.feature.by_scout)
            for entry in standings.entries
        ),
        "has_baseline": any(entry.feature.baseline for entry in standings.entries),
    }
    context |= _ranking(request, standings)
    return render_project(request, project, "explain/leaderboard.html", context)


def _ranking(request: HttpRequest, standings: Standings) -> dict[str, Any]:
    chosen = {key: value for key in CHOICES if (value := request.GET.get(key, "")) in CHOICES[key]}
    chosen = {"sort": MEASURES[0], "q": request.GET.get("q", "")} | chosen
    page = Paginator(standings.select(**chosen), PAGE_SIZE).get_page(request.GET.get("page"))
    by = chosen["sort"] if chosen["sort"] in MEASURES else MEASURES[0]
    accepted = standings.select(sort=by, status=Status.ACCEPTED)
    ranks = {entry.feature.pk: rank for rank, entry in enumerate(accepted, 1) if entry.measures}
    scales = Scales(standings)
    names = readable_names(standings.project, [entry.feature for entry in page])
    rows = [(ranks.get(e.feature.pk), e, names[e.feature.pk], scales.bars(e)) for e in page]
    return {
        "chosen": chosen,
        "page": page,
        "rows": rows,
        "measures": [(name, LABELS[name], QUESTIONS[name]) for name in MEASURES],
        "statuses": RANKED,
        "origins": list(Origin),
    }


def _version(project: Project, job: Job | None) -> str:
    """Changes whenever the page would, and is cheap enough to ask for every second."""
    updated = Board.objects.filter(project=project).values_list("updated_at", flat=True).first()
    event = Event.objects.filter(project=project).values_list("pk", flat=True).first()
    work = (job.pk, job.status, job.progress) if job else ()
    parts = project.revision, project.metric, updated and updated.timestamp(), event, *work
    return "-".join(map(str, parts))


@require_POST
def set_metric(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    choose_metric(project=project, metric=request.POST.get("metric", ""))
    return back(request)


@require_GET
def feature_scores(request: HttpRequest, slug: str, feature_id: int) -> HttpResponse:
    """A card for the feature's own page."""
    project = project_for(request.user, slug)
    feature = get_object_or_404(project.features, pk=feature_id)
    standings = load_standings(project)
    entry = standings.entry_of(feature.pk)
    context = {
        "entry": entry,
        "bars": Scales(standings).bars(entry) if entry else [],
        "job": scoring_job(project),
    }
    return render_project(request, project, "explain/feature_scores.html", context)
