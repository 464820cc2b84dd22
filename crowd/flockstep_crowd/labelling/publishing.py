"""A question's aggregated answers become a column, and the column a feature."""

from collections.abc import Sequence

import pandas as pd

from flockstep_crowd.labelling.gaps import usable_slots
from flockstep_crowd.labelling.model_votes import read_answers
from flockstep_crowd.methods.stand_ins.by_answer import likeliest
from flockstep_crowd.methods.votes.with_model import is_audited
from flockstep_crowd.models import Question, Slot, Study
from flockstep_features.models import Feature, ModelLabelled, Origin
from flockstep_features.submitting.submissions import submit_column
from flockstep_platform.jobs.run import Run
from flockstep_platform.projects.store import load_column, stage_column
from flockstep_platform.storage.files import load_frame

MODELLED = "model-labelled"
# Each new set of values gets a new verdict, and many looks would let noise through.
GROWTH_BETWEEN_INTERIM_VERDICTS = 2
FEWEST_INTERIM_ANSWERS = 30


def answers_by_row(question: Question, slots: Sequence[Slot]) -> pd.DataFrame:
    """For every row of the table, the `answer`, its `value` in the column, and its `source`.

    `slots` are those of a `Count`.
    The stand-in answers only where people have not: a tie or "can't tell" stays unknown.
    """
    study = question.study
    rows = pd.RangeIndex(study.project.n_rows)
    guesses = pd.Series(dtype="str")
    if question.model_only:
        guesses = read_answers(question)
    elif question.use_stand_in and question.stand_in_file:
        guesses = likeliest(load_frame(question.stand_in_file))
    answer = guesses.reindex(rows)  # the table may have grown
    source = pd.Series("", rows).mask(answer.notna(), MODELLED)
    known = {slot.row: (slot.model_answer, MODELLED) for slot in slots if slot.model_answer}
    for slot in usable_slots(study, slots):
        if slot.is_answered:
            known[slot.row] = (slot.answer, source_of(study, slot))
    at = list(known)
    answer.iloc[at] = pd.Index([said for said, _ in known.values()], dtype="str")
    source.iloc[at] = pd.Index([who for _, who in known.values()], dtype="str")
    return pd.DataFrame({"answer": answer, "value": question.column_of(answer), "source": source})


def typical_rows(slots: Sequence[Slot]) -> list[int]:
    """A random sample: the audited rows, and all before the first that the stand-in has kept."""
    passed = (slot.order for slot in slots if slot.model_chances and not slot.is_answered)
    first = min(passed, default=len(slots))
    return [slot.row for slot in slots if slot.order < first or is_audited(slot.order)]


def source_of(study: Study, slot: Slot) -> str:
    if slot.modelled:
        return MODELLED
    return "gold" if slot.gold else "simulated" if study.simulated else "people"


def publish(run: Run, question: Question, slots: Sequence[Slot], *, interim: bool) -> None:
    study, project = question.study, question.study.project
    answers = answers_by_row(question, slots)
    values, labels = answers["value"], sum(slot.votes for slot in slots)
    complete = all(slot.tier == Slot.SETTLED for slot in slots)
    spent = study.budget and study.spent >= study.budget
    partial = not (complete or spent or study.status == Study.Status.FINISHED)
    if question.column is None:
        if question.status != Question.Status.ASKED or not values.count():
            return
    elif load_column(project, question.column).astype(values.dtype).equals(values):
        just_completed = not partial and question.column.features.filter(partial=True).exists()
        if not just_completed:
            return
    grown = labels >= GROWTH_BETWEEN_INTERIM_VERDICTS * question.published_labels
    if interim and partial and not (grown and values.count() >= FEWEST_INTERIM_ANSWERS):
        return

    modelled = int(values[answers["source"] == MODELLED].count())
    who = "a simulated crowd" if study.simulated else "the crowd"
    description = f"Answered by {who} for {values.count() - modelled:,} items."
    extent = ""
    if question.model_only:
        description = (
            f"Model-labelled for {modelled:,} items by {question.reading.get('model')}, from the "
            "question's words alone. Nobody has checked its answers."
        )
        extent = ModelLabelled.WHOLLY
    elif modelled:
        description += f" Another {modelled:,} are model-labelled."
        extent = ModelLabelled.PARTLY
    column = stage_column(
        project, values, kind=question.kind, name=question.text, replacing=question.column
    )
    column.description, story_url = description, question.get_absolute_url()
    with run.fenced():
        current = Question.objects.filter(pk=question.pk).first()
        if current is None or current.column_id != question.column_id:
            return
        column.save(update_fields=["file", "profile", "description"] if column.pk else None)
        question.column, question.published_labels = column, labels
        question.save(update_fields=["column", "published_labels"])
        column.refresh_from_db(fields=["use"])
        if column.is_readable:
            feature = submit_column(
                column=column,
                origin=Origin.CROWD,
                credit=study.credit,
                description=description,
                story_url=story_url,
                partial=partial,
            )
            Feature.objects.filter(pk=feature.pk).update(credit=study.credit, model_labelled=extent)
