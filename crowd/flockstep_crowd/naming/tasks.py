"""Handing out clusters to write questions for, and the questions to vote on."""

import random

from django.db.models import Count, Q
from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.board.edits import keep
from flockstep_crowd.board.reading import read_board
from flockstep_crowd.labelling.questions import clean_question
from flockstep_crowd.locks import changing, working
from flockstep_crowd.models import Participant, Round, Stage, Task, Wording
from flockstep_crowd.naming.drafts import put_correction_on_ballots
from flockstep_crowd.studies.reply import Reply
from flockstep_crowd.studies.stages import set_stage

NAMED_CLUSTERS = 12
WRITES_EACH = 3
VOTES_EACH = 6
OPTIONS = 5
EXAMPLES = 6


def start_naming(*, round: Round) -> None:
    """Have the crowd word the top clusters. Each starts with the owner's wording, or drafts."""
    study = round.study
    if round != study.current_round():
        raise InputError("The crowd can name only the clusters of the current round.")
    piles = read_board(round).clusters[:NAMED_CLUSTERS]
    if not piles:
        raise InputError("There are no clusters to name yet. Group the reasons, or add a cluster.")
    with changing(round.study):
        for cluster, pile in zip(keep(round, [pile.id for pile in piles]), piles, strict=True):
            if cluster.correction:
                put_correction_on_ballots(cluster)
            elif not cluster.wordings.exists():
                author = pile.drafted_from.participant_id
                cluster.wordings.create(text=pile.draft, is_draft=True, participant_id=author)
                if choice := pile.choice:
                    cluster.wordings.create(text=choice.text, options=choice.options, is_draft=True)
        set_stage(study=study, stage=Stage.NAME)


def new_naming_task(participant: Participant, round: Round) -> Task | None:
    """First the clusters that fewest have written for, then those that fewest have voted on."""
    tasks = participant.tasks.filter(kind__in=[Task.Kind.WRITE, Task.Kind.VOTE], round=round)
    own = list(tasks.exclude(status=Task.Status.WITHDRAWN))
    named = round.clusters.filter(discarded=False, pk__in=Wording.objects.values("cluster"))
    for kind, limit in ((Task.Kind.WRITE, WRITES_EACH), (Task.Kind.VOTE, VOTES_EACH)):
        had = [task.cluster_id for task in own if task.kind == kind]
        writing = [task.cluster_id for task in own if task.status == Task.Status.OPEN]
        if len(had) >= limit:
            continue
        handed = Count("task", filter=Q(task__kind=kind, task__participant__preview=False))
        for cluster in named.annotate(handed=handed).order_by("handed", "pk"):
            if cluster.pk in had + writing:
                continue
            options = []
            if kind == Task.Kind.VOTE:
                wordings = cluster.wordings.exclude(participant__excluded=True)
                ids = list(wordings.values_list("pk", flat=True))
                if len(ids) < 2:
                    continue
                options = random.sample(ids, min(len(ids), OPTIONS))
            return Task(
                study=participant.study,
                participant=participant,
                kind=kind,
                round=round,
                cluster=cluster,
                options=options,
            )
    return None


def example_phrases(task: Task) -> list[str]:
    if task.cluster is None:
        return []
    phrases = task.cluster.phrases.exclude(participant__excluded=True).order_by("-centrality", "pk")
    texts = {text.casefold(): text for text in phrases.values_list("text", flat=True)[:100]}
    return list(texts.values())[:EXAMPLES]


def option_texts(task: Task) -> list[str]:
    texts = {
        w.pk: f"{w.text} ({' / '.join(w.options)})" if w.options else w.text
        for w in Wording.objects.filter(pk__in=task.options)
    }
    return [texts.get(pk) or _("(This question was withdrawn.)") for pk in task.options]


def record_wording(task: Task, reply: Reply) -> None:
    text = clean_question(reply.text)
    if task.participant.preview or task.cluster is None:
        return
    with working(task.participant, in_turn=True):
        known = {
            wording.text.casefold()
            for wording in task.cluster.wordings.all()
            if not wording.options
        }
        if text.casefold() not in known:
            task.cluster.wordings.create(text=text, participant=task.participant)


def record_ballot(task: Task, reply: Reply) -> None:
    if reply.choice not in range(len(task.options)):
        raise InputError(_("Choose one of the questions."))
    if not task.participant.preview:
        task.choice = reply.choice
