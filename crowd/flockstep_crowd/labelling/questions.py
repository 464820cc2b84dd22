"""Asking, rewording and dropping questions, and setting their gold answers."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from flockstep.errors import InputError
from flockstep_crowd.board.edits import keep
from flockstep_crowd.labelling.options import clean_options
from flockstep_crowd.locks import changing
from flockstep_crowd.methods.stand_ins.readers import check_language
from flockstep_crowd.models import Question, Slot, Stage, Study
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_crowd.studies.readers import reader_for
from flockstep_crowd.studies.sample import draw_sample
from flockstep_crowd.studies.slots import open_slots, request_tally, requeue, start_tally
from flockstep_crowd.studies.stages import check_unfinished, set_stage
from flockstep_platform.db.row_writes import analyse_table

MAX_QUESTION_LENGTH = 180
MAX_QUESTIONS = 50  # being asked at one time


class NewQuestion(NamedTuple):
    text: str
    cluster: int | None = None  # the id of the one that it came from
    options: Sequence[str] = ()  # none, for yes or no


def clean_question(text: str) -> str:
    text = " ".join(text.split())
    if "\0" in text or not any(letter.isalnum() for letter in text):
        raise InputError(_("Write a question that can be answered with yes or no."))
    if len(text.removesuffix("?")) > MAX_QUESTION_LENGTH:
        too_long = _("Keep the question to %(number)s characters.")
        raise InputError(too_long % {"number": MAX_QUESTION_LENGTH})
    return text[0].upper() + text[1:] + ("" if text[-1] in "?？؟" else "?")


def ask_questions(
    *,
    study: Study,
    questions: Sequence[NewQuestion | tuple[str, int | None]],
    start_labelling: bool = True,
    model_only: bool = False,
) -> list[Question]:
    """Without `start_labelling`, people answer them once they are through with the present stage.
    With `model_only`, a model answers for every row, and people go on as they were.
    """
    if not questions:
        raise InputError("Tick at least one question to ask.")
    rows = shuffled_rows(study)
    with changing(study):
        asked, sample = [], draw_sample(study, rows)
        for text, cluster_id, options in (NewQuestion(*new) for new in questions):
            if cluster_id is not None:
                round = study.rounds.filter(clusters=cluster_id).first()
                keep(round or study.current_round(), [cluster_id])
            question = Question(study=study, text=clean_question(text), cluster_id=cluster_id)
            question.options, question.model_only = clean_options(options), model_only
            _check_askable(question)
            question.save()
            open_slots(question, sample)
            asked.append(question)
        if start_labelling and not model_only:
            set_stage(study=study, stage=Stage.LABEL)
    analyse_table(Slot)
    return asked


def reword(
    *,
    question: Question,
    text: str,
    options: Sequence[str] | None = None,
    model_only: bool | None = None,
) -> Question:
    """Ask a new version from scratch. By default it has the old one's options and `model_only`.

    The old version keeps its answers and its feature.
    """
    rows = shuffled_rows(question.study)
    with changing(question.study):
        _check_current(question)
        new = Question(
            study=question.study,
            cluster=question.cluster,
            text=clean_question(text),
            options=question.options if options is None else clean_options(options),
            version=question.version + 1,
            previous=question,
            model_only=question.model_only if model_only is None else model_only,
        )
        same_words = (new.text, new.options) == (question.text, question.options)
        if same_words and new.model_only == question.model_only:
            raise InputError("That is the present wording. Change it to make a new version.")
        if same_words and question.reading.get("portable"):  # an endpoint never answers alone
            new.reading = question.reading
        _stop(question, Question.Status.REWORDED)
        _check_askable(new)
        new.save()
        open_slots(new, draw_sample(new.study, rows))
        if new.reading:
            start_tally(new.study)
    analyse_table(Slot)
    return new


def change_question(*, question: Question, dropped: bool | None, use_stand_in: bool | None) -> None:
    if use_stand_in is not None:
        _set_stand_in(question, use_stand_in)
    if dropped is not None:
        _set_dropped(question, dropped)


def _set_dropped(question: Question, dropped: bool) -> None:
    """Stop asking it, or ask it again. Its answers are kept either way."""
    rows = shuffled_rows(question.study)
    with changing(question.study):
        _check_current(question)
        if dropped:
            _stop(question, Question.Status.DROPPED)
        else:
            _check_askable(question)
            question.status = Question.Status.ASKED
            question.save(update_fields=["status"])
            open_slots(question, draw_sample(question.study, rows))
        request_tally(question.study)


def set_gold(*, question: Question, row: int, answer: str) -> None:
    """Set an item's true answer, to check people against. An empty answer removes it."""
    if answer and answer not in question.answers:
        raise InputError(f"The answer must be one of: {', '.join(question.answers)}.")
    with changing(question.study):
        slot = question.slots.filter(row=row).first()
        if slot is None:
            raise InputError(f"Row {row} is not among the items that are labelled.")
        slot.gold = answer
        requeue(question.study, question, slot)
        request_tally(question.study)


def _set_stand_in(question: Question, use: bool) -> None:
    with changing(question.study):
        if use and not question.stand_in_file:
            raise InputError(
                question.stand_in.get("reason")
                or "There is no stand-in yet. Analyse the study first."
            )
        question.use_stand_in = use
        question.save(update_fields=["use_stand_in"])
        request_tally(question.study)


def _stop(question: Question, status: Question.Status) -> None:
    question.status = status
    question.save(update_fields=["status"])
    question.slots.update(tier=Slot.SETTLED)


def _check_current(question: Question) -> None:
    question.refresh_from_db(fields=["status"])
    if question.status == Question.Status.REWORDED:
        raise InputError("This question has been reworded. Change its newest version instead.")


def _check_askable(question: Question) -> None:
    check_unfinished(question.study)
    if question.model_only and question.options:
        raise InputError("Without people, a model answers only yes/no questions.")
    if question.model_only:
        if not (reader := reader_for(question.study)):
            raise InputError(
                "No model can answer this study's questions without people. That needs a study of "
                "pictures, or of one column of text, and a model that has not been turned off."
            )
        check_language(reader, question.text)
    others = question.study.questions.filter(status=Question.Status.ASKED).exclude(pk=question.pk)
    texts = [other.text.casefold() for other in others]
    if question.text.casefold() in texts:
        raise InputError(f"“{question}” is already being asked.")
    if len(texts) >= MAX_QUESTIONS:
        raise InputError(f"A study asks at most {MAX_QUESTIONS} questions at once. Drop some.")
