from dataclasses import dataclass
from statistics import median

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from flockstep_crowd.board import edits
from flockstep_crowd.board.reading import Board, Pile, read_board, warnings_about
from flockstep_crowd.board.workload import workload_of
from flockstep_crowd.job_kinds import ESTIMATE, SUGGEST
from flockstep_crowd.models import Question, Study
from flockstep_crowd.naming.tasks import start_naming
from flockstep_crowd.serializers.board import (
    DiscardSerializer,
    MergeSerializer,
    MoveSerializer,
    NewClusterSerializer,
)
from flockstep_crowd.studies.lookup import form_values, own_round, render_study, study_for
from flockstep_platform.web.pages import back


@dataclass(frozen=True)
class Card:
    pile: Pile
    warnings: list[str]
    ticked: bool
    centre: tuple[float, float] | None  # on the map


@require_GET
def board(request: HttpRequest, slug: str, study_id: int, number: int = 0) -> HttpResponse:
    study = study_for(request.user, slug, study_id)
    current = study.current_round()
    round = get_object_or_404(study.rounds, number=number) if number else current
    board, workload = read_board(round), workload_of(study)
    jobs = study.project.jobs.filter(args__round_id=round.pk).order_by("pk")
    context = {
        "round": round,
        "rounds": study.rounds.defer("rows"),
        "is_current": round == current,
        "board": board,
        "estimating": jobs.filter(kind=ESTIMATE.name).last(),
        "suggesting": jobs.filter(kind=SUGGEST.name).last() if study.use_endpoint else None,
        "cards": _cards(study, board, workload.questions),
        "workload": workload,
        "has_map": any(phrase.x is not None for pile in board.clusters for phrase in pile.phrases),
        "n_reasons": round.reasons.count(),
        "reasons": round.reasons.select_related("participant__study").order_by("-pk")[:200],
    }
    return render_study(request, study, "board", context)


def _cards(study: Study, board: Board, leading: int) -> list[Card]:
    """The first `leading` clusters start out ticked, except for those with a warning."""
    taken = [question.text for question in study.questions.filter(status=Question.Status.ASKED)]
    cards = []
    for rank, pile in enumerate(board.clusters):
        warnings = [] if pile.asked else warnings_about(study, pile.offered.text, taken)
        suggested = rank < leading and not warnings
        ticked = not pile.asked and (suggested if pile.ticked is None else pile.ticked)
        taken += [pile.offered.text] if ticked else []
        points = [(p.x, p.y) for p in pile.phrases if p.x is not None and p.y is not None]
        xs, ys = [x for x, _ in points], [y for _, y in points]
        cards.append(Card(pile, warnings, ticked, (median(xs), median(ys)) if points else None))
    return cards


@require_POST
def sort(request: HttpRequest, slug: str, study_id: int, number: int) -> HttpResponse:
    edits.request_sorting(round=own_round(request.user, slug, study_id, number))
    return redirect("board", slug, study_id, number)


@require_POST
def move(request: HttpRequest, slug: str, study_id: int, number: int) -> HttpResponse:
    round = own_round(request.user, slug, study_id, number)
    edits.move_phrases(round=round, **form_values(MoveSerializer, request))
    return back(request)


@require_POST
def add(request: HttpRequest, slug: str, study_id: int, number: int) -> HttpResponse:
    round = own_round(request.user, slug, study_id, number)
    edits.add_cluster(round=round, **form_values(NewClusterSerializer, request))
    return back(request)


@require_POST
def change(
    request: HttpRequest, slug: str, study_id: int, number: int, cluster_id: int
) -> HttpResponse:
    round = own_round(request.user, slug, study_id, number)
    if "into" in request.POST:
        target = form_values(MergeSerializer, request)
        edits.merge_clusters(round=round, cluster_id=cluster_id, **target)
    else:
        state = form_values(DiscardSerializer, request)
        edits.discard_cluster(round=round, cluster_id=cluster_id, **state)
    return back(request)


@require_POST
def name(request: HttpRequest, slug: str, study_id: int, number: int) -> HttpResponse:
    start_naming(round=own_round(request.user, slug, study_id, number))
    messages.success(request, "Everyone's screen now moves on to writing questions.")
    return redirect("study", slug, study_id)
