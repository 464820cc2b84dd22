"""Read a round's board: its clusters of phrases, and the question proposed for each."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from flockstep_crowd.board.ballots import Candidate, candidates_by_cluster
from flockstep_crowd.board.direction import Classes, Direction
from flockstep_crowd.methods.language.choices import Choice, draft_choice
from flockstep_crowd.methods.language.question_warnings import question_warnings
from flockstep_crowd.methods.language.questions import draft_question, is_english
from flockstep_crowd.models import Cluster, Phrase, Question, Round, Study
from flockstep_crowd.studies.columns import noun_for, shown_columns
from flockstep_crowd.studies.notations import known_names

SAMPLE = 500  # phrases, the most central first, are enough to draft from


@dataclass(frozen=True)
class Pile:
    """A cluster, with its phrases, its proposed questions and their statistics."""

    id: int
    title: str
    people: int
    phrases: list[Phrase]  # the most central first
    discarded: bool
    draft: str
    drafted_from: Phrase
    choice: Choice | None  # if it is a topic with several values
    suggestion: dict[str, Any] | None  # a language model's wording, if its source phrases remain
    direction: Direction
    correction: str  # the owner's own wording
    options: list[str]  # of the correction, if it is a choice question
    ticked: bool | None
    tried: dict[str, Any]  # how much of the target a model's answers explain; empty if not tried
    candidates: list[Candidate]  # the crowd's favourite first
    asked: list[Question]

    @property
    def proposal(self) -> str:
        """The best yes/no question: the owner's, or else the crowd's favourite, or the draft."""
        if self.correction and not self.options:
            return self.correction
        return next((one.text for one in self.candidates if not one.options), self.draft)

    @property
    def offered(self) -> Choice:
        """The question that the board shows, yes/no or choice. A yes/no one has no options."""
        if self.correction:
            return Choice(self.correction, tuple(self.options))
        if self.candidates and (favourite := self.candidates[0]).votes:
            return Choice(favourite.text, tuple(favourite.options))
        return self.choice or Choice(self.proposal, ())

    @property
    def wording_digest(self) -> str:
        """A hash is stored instead of the words, which must go if their writer is erased."""
        return hashlib.sha256(self.proposal.encode()).hexdigest()[:16]

    @property
    def worth(self) -> dict[str, Any] | None:
        current = self.tried.get("wording") == self.wording_digest
        return self.tried | {"current": current} if self.tried else None

    @property
    def clear_worth(self) -> float:
        """Zero unless significant, since a model that finds nothing may just be weak."""
        return float(self.tried["explained"]) if self.tried.get("clear") else 0.0


@dataclass(frozen=True)
class Board:
    clusters: list[Pile]  # ranked by likely worth, then by how many different people said it
    discarded_clusters: list[Pile]
    unsorted: list[Phrase]
    discarded_phrases: list[Phrase]
    new_phrases: int  # those that came after the last grouping


def counted_phrases(round: Round) -> QuerySet[Phrase]:
    return round.phrases.exclude(participant__excluded=True).order_by("-centrality", "pk")


def read_board(round: Round) -> Board:
    phrases = list(counted_phrases(round).select_related("reason", "imported"))
    members: defaultdict[int | None, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        if not phrase.discarded:
            members[phrase.cluster_id].append(phrase)
    noun = noun_for(shown_columns(round.study))
    candidates = candidates_by_cluster(round)
    asked = list(round.study.questions.filter(status=Question.Status.ASKED))
    classes = Classes(round.study.project)
    english = is_english([phrase.text for phrase in phrases[:SAMPLE]])

    def pile(cluster: Cluster, own: list[Phrase]) -> Pile:
        texts = [phrase.text for phrase in own[:SAMPLE]]
        draft = draft_question(texts, noun=noun, thing=round.thing, english=english)
        sent = set(cluster.suggestion.get("phrases", []))
        return Pile(
            id=cluster.pk,
            title=own[0].text,
            people=len(set(map(_writer, own)) - {None}),
            phrases=own,
            discarded=cluster.discarded,
            draft=draft.text,
            drafted_from=own[draft.source],
            choice=draft_choice(texts, thing=round.thing) if english else None,
            suggestion=cluster.suggestion if sent and sent <= {p.pk for p in own} else None,
            direction=classes.direction(own, draft.trait, round.thing),
            correction=cluster.correction,
            options=cluster.options,
            ticked=cluster.ticked,
            tried=cluster.worth,
            candidates=candidates.get(cluster.pk, []),
            asked=[question for question in asked if question.cluster_id == cluster.pk],
        )

    piles = [pile(cluster, own) for cluster in round.clusters.all() if (own := members[cluster.pk])]
    piles.sort(key=lambda pile: (-pile.clear_worth, -pile.people, -len(pile.phrases), pile.id))
    return Board(
        clusters=[pile for pile in piles if not pile.discarded],
        discarded_clusters=[pile for pile in piles if pile.discarded],
        unsorted=members[None],
        discarded_phrases=[phrase for phrase in phrases if phrase.discarded],
        new_phrases=sum(p.x is None and not p.discarded and not p.pinned for p in phrases),
    )


def _writer(phrase: Phrase) -> object:
    """Where a file doesn't say who wrote what, its reasons count as phrases but not as people."""
    if phrase.imported and phrase.imported.writer is not None:
        return phrase.imported.file_id, phrase.imported.writer
    return phrase.participant_id


def warnings_about(study: Study, text: str, others: list[str]) -> list[str]:
    project = study.project
    names = [name for pair in known_names(project) for name in pair]
    return question_warnings(text, target=project.target, class_names=names, others=others)
