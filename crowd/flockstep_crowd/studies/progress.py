"""How far a study has come, how long it has to go, and what its owner should do next."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Min, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from flockstep_crowd.models import Participant, Question, Round, Slot, Stage, Study, Task
from flockstep_crowd.studies.columns import shown_columns

RECENT = timedelta(minutes=5)
LABELS_PER_ITEM = 2.6  # to settle one, on average
LABELS_BESIDE_A_MODEL = 1.5  # for one that the stand-in can't settle alone
LABELS_PER_DOUBT = 1.5  # further labels for an item that has some but is not settled


@dataclass(frozen=True)
class QuestionProgress:
    question: Question
    items: int = 0
    covered: int = 0
    settled: int = 0
    labels: int = 0

    @property
    def unsettled(self) -> int:
        return self.items - self.settled

    def labels_left(self, max_votes: int) -> float:
        each = LABELS_BESIDE_A_MODEL if self.question.record.get("votes") else LABELS_PER_ITEM
        uncovered, doubtful = self.items - self.covered, self.covered - self.settled
        return uncovered * min(each, max_votes) + doubtful * LABELS_PER_DOUBT


@dataclass(frozen=True)
class Progress:
    round: Round
    people: int
    active: int  # in the last few minutes
    answers: int  # that are stored; `Study.spent` also counts erased ones, which were paid for
    reasons: int  # this and the next three are of the current round
    clusters: int
    wordings: int
    ballots: int
    questions: list[QuestionProgress]
    items: int  # this and the next two are summed over the questions being asked
    covered: int
    settled: int
    labels_left: int  # an estimate
    minutes_left: int | None  # at the recent pace
    withheld: list[str]  # columns that were chosen, but can no longer be shown


def read_progress(study: Study) -> Progress:
    round = study.current_round()
    questions = question_progress(study)
    asked = [entry for entry in questions if entry.question.status == Question.Status.ASKED]
    items = sum(entry.items for entry in asked)
    covered = sum(entry.covered for entry in asked)
    settled = sum(entry.settled for entry in asked)
    left = int(sum(entry.labels_left(study.max_votes) for entry in asked))
    people = study.participants.filter(preview=False)
    named = round.tasks.filter(status=Task.Status.ANSWERED, participant__preview=False)
    shown = {column.name for column in shown_columns(study)}
    return Progress(
        round=round,
        people=people.count(),
        active=people.filter(answered_at__gt=timezone.now() - RECENT).count(),
        answers=people.aggregate(given=Sum("answers", default=0))["given"],
        reasons=round.reasons.count(),
        clusters=round.clusters.filter(discarded=False, phrases__isnull=False).distinct().count(),
        wordings=named.filter(kind=Task.Kind.WRITE).count(),
        ballots=named.filter(kind=Task.Kind.VOTE).count(),
        questions=questions,
        items=items,
        covered=covered,
        settled=settled,
        labels_left=left,
        minutes_left=_minutes_for(study, left),
        withheld=[name for name in study.columns if name not in shown],
    )


def with_totals(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Each with `n_people` and `n_answers`, which leave out whoever was erased."""
    people = Participant.objects.filter(study=OuterRef("pk"), preview=False).values("study")
    return studies.annotate(
        n_people=Coalesce(Subquery(people.annotate(n=Count("pk")).values("n")), 0),
        n_answers=Coalesce(Subquery(people.annotate(n=Sum("answers")).values("n")), 0),
    )


def question_progress(study: Study) -> list[QuestionProgress]:
    settled = Q(tier=Slot.SETTLED)
    slots = study.slots.filter(order__lt=study.sample_size).exclude(row__in=study.hidden_rows)
    counted = slots.values("question").annotate(
        items=Count("pk"),
        covered=Count("pk", Q(votes__gt=0) | settled),
        settled=Count("pk", settled),
        given=Sum("votes"),
    )
    counts = {c["question"]: (c["items"], c["covered"], c["settled"], c["given"]) for c in counted}
    questions = study.questions.prefetch_related("column__features")
    return [QuestionProgress(question, *counts.get(question.pk, ())) for question in questions]


def _minutes_for(study: Study, labels: int) -> int | None:
    now = timezone.now()
    recent = study.tasks.filter(
        closed_at__gt=now - RECENT,
        kind=Task.Kind.LABEL,
        status=Task.Status.ANSWERED,
        participant__preview=False,
    ).aggregate(labels=Sum("size"), since=Min("closed_at"))
    if study.budget:
        labels = min(labels, max(study.budget - study.spent, 0))
    if not labels or (recent["labels"] or 0) < 10 or study.status != Study.Status.OPEN:
        return None
    if not study.leased_tasks().exists():  # nobody is answering
        return None
    minutes = (now - recent["since"]) / timedelta(minutes=1)
    return max(1, round(float(labels * minutes / recent["labels"])))


@dataclass(frozen=True)
class Advice:
    step: str  # which button goes with it
    text: str


def advise(study: Study, progress: Progress) -> Advice:
    if study.status == Study.Status.FINISHED:
        return Advice("results", "The study is finished. See what its questions are worth.")
    if study.status == Study.Status.PAUSED:
        return Advice("resume", "The study is paused. People who are in it wait for you.")
    if len(progress.withheld) == len(study.columns):
        return Advice("columns", "People have nothing to look at. Choose other columns to show.")
    if study.budget and study.spent >= study.budget:
        return Advice("budget", "The budget is spent. Raise it, or finish the study.")
    if study.stage == Stage.COMPARE:
        return _comparing_advice(study, progress)
    if study.stage == Stage.NAME:
        return Advice(
            "choose",
            "People are writing questions and voting on them. When the votes slow down, choose "
            "the questions to ask.",
        )
    if not progress.items:
        return Advice("choose", "No question is being asked. Choose some on the board.")
    if progress.settled == progress.items:
        return Advice("finish", "Every item is settled. Finish the study to see its results.")
    if all(entry.question.unlikely for entry in progress.questions if entry.unsettled):
        return Advice(
            "finish", "Only questions that are unlikely to help are left. Drop them, or finish."
        )
    if progress.covered and not study.leased_tasks().exists():
        return Advice(
            "finish",
            "Nobody is answering just now. No one is asked about an item twice, or about one that "
            "they compared, so the rest may need new people. Share the link, or finish.",
        )
    return Advice(
        "label",
        "People are answering the questions. Any that looks unclear or useless gets a warning "
        "below. Features appear as answers come in, so you can finish at any time.",
    )


def _comparing_advice(study: Study, progress: Progress) -> Advice:
    if progress.clusters:
        return Advice("board", "The reasons are grouped. Check the clusters and move on.")
    if not progress.reasons:
        return Advice(
            "share", "Share the link. People will compare items and write why they differ."
        )
    due = progress.people * study.pairs_each
    if progress.reasons >= min(max(0.8 * due, 10), 200):
        return Advice("group", "There are enough reasons to group them into clusters.")
    return Advice(
        "group", "Reasons are coming in. Group them when most people have written theirs."
    )
