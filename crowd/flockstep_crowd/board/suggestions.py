"""The job that asks a language model to word the board's questions, for the owner to pick from."""

from functools import partial

from flockstep.errors import InputError
from flockstep_crowd.board.reading import Pile, read_board, warnings_about
from flockstep_crowd.methods.endpoint.chat import chatting
from flockstep_crowd.methods.endpoint.wording import word_question
from flockstep_crowd.models import Cluster, Phrase, Round, Study
from flockstep_crowd.studies.columns import noun_for, shown_columns
from flockstep_crowd.studies.endpoint import PHRASES_SENT, endpoint_for, spend_call
from flockstep_platform.jobs.run import Run

MOST_CLUSTERS = 20
LONGEST_PHRASE = 200


def suggest_wordings(run: Run, *, round_id: int) -> None:
    """Each cluster is sent once, whatever the reply, and again if it loses a sent phrase."""
    round = Round.objects.select_related("study__project").filter(pk=round_id).first()
    if round is None or not (endpoint := endpoint_for(round.study)):
        return
    study, noun = round.study, noun_for(shown_columns(round.study))
    piles = read_board(round).clusters[:MOST_CLUSTERS]
    piles = [pile for pile in piles if pile.suggestion is None and not pile.asked]
    replies = []
    with chatting(endpoint, partial(spend_call, study.pk)) as chat:
        for done, pile in enumerate(piles):
            run.progress(done / len(piles), f"Asking {endpoint.name}")
            sent = _examples(study, pile)
            still_there = Phrase.objects.filter(pk__in=list(sent))  # their writers may be erased
            if not sent or still_there.count() < len(sent):
                continue
            text = word_question(chat, list(sent.values()), noun)
            replies.append(text)
            text = "" if warnings_about(study, text, []) else text
            with run.fenced():
                if still_there.count() == len(sent):
                    suggestion = {"text": text, "model": endpoint.name, "phrases": list(sent)}
                    Cluster.objects.filter(pk=pile.id).update(suggestion=suggestion)
    if len(replies) > 1 and not any(replies):
        raise InputError(f"{endpoint.name} wrote no usable question. The drafts stand.")


def _examples(study: Study, pile: Pile) -> dict[int, str]:
    """The most central distinct phrases, by id, except any that name the target or a class."""
    ids: dict[str, int] = {}
    for phrase in pile.phrases[: 10 * PHRASES_SENT]:
        ids.setdefault(phrase.text[:LONGEST_PHRASE], phrase.pk)
    harmless = [text for text in ids if not warnings_about(study, text, [])]
    return {ids[text]: text for text in harmless[:PHRASES_SENT]}
