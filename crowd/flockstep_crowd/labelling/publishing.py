"""A question's aggregated answers become a column, and the column a feature."""

import numpy as np
import pandas as pd

from flockstep_crowd.labelling.counting import Count, positions_of
from flockstep_crowd.labelling.model_votes import read_answers
from flockstep_crowd.methods.stand_ins.by_answer import likeliest
from flockstep_crowd.methods.votes.with_model import is_audited
from flockstep_crowd.models import Question, Study
from flockstep_features.models import Feature, ModelLabelled, Origin
from flockstep_features.submitting.submissions import submit_column
from flockstep_platform.jobs.run import Run
from flockstep_platform.projects.store import load_column, stage_column
from flockstep_platform.storage.files import load_frame

MODELLED = "model-labelled"
SOURCES = pd.Index(["people", "simulated", "gold", MODELLED, ""])
# Each new set of values gets a new verdict, and repeated tests would accept more noise.
GROWTH_BETWEEN_INTERIM_VERDICTS = 2
FEWEST_INTERIM_ANSWERS = 30


def answers_by_row(count: Count) -> pd.DataFrame:
    """For every row of the table, the `answer`, its `value` in the column, and its `source`.

    The stand-in answers only where people have not: a tie or "can't tell" stays unknown.
    """
    question, slots, study = count.question, count.table, count.question.study
    guesses = pd.Series(dtype="str")
    if question.model_only:
        guesses = read_answers(question)
    elif question.use_stand_in and question.stand_in_file:
        guesses = likeliest(load_frame(question.stand_in_file))
    sure = slots[slots["model_answer"] != ""]
    given = slots[slots["is_answered"] & ~count.held_back(study)]

    # Positions among the answers and the sources. Each line overrides those before it.
    answer, source = np.full((2, study.project.n_rows), -1)
    for rows, said, who in (
        (guesses.index, guesses, SOURCES.get_loc(MODELLED)),
        (sure["row"], sure["model_answer"], SOURCES.get_loc(MODELLED)),
        (given["row"], given["answer"], SOURCES.get_indexer(sources_of(study, given))),
    ):
        at = np.asarray(rows, np.intp)
        answer[at], source[at] = positions_of(said, question), who
    answers = pd.Series([*question.answers, None], dtype="str")
    values = question.column_of(answers)
    return pd.DataFrame(
        {"answer": answers.array[answer], "value": values.array[answer], "source": SOURCES[source]}
    )


def typical_rows(count: Count) -> "pd.Series[int]":
    """The rows that people labelled whatever the stand-in thought, and so a random sample.

    They are the audited rows, and all before the first that has only the stand-in's vote.
    """
    slots = count.table
    passed = slots["order"][~np.isnan(count.chances[:, 0]) & ~slots["is_answered"]]
    first = passed.min() if len(passed) else np.inf
    typical: pd.Series[bool] = (slots["order"] < first) | is_audited(slots["order"])
    return slots["row"][typical]


def sources_of(study: Study, slots: pd.DataFrame) -> "pd.Index[str]":
    """Who gave each answer, for rows of a `Count`'s table."""
    names = pd.Index([MODELLED, "gold", "simulated" if study.simulated else "people"])
    return names.take(np.where(slots["modelled"], 0, np.where(slots["gold"] != "", 1, 2)))


def publish(run: Run, count: Count, *, settled: bool, interim: bool) -> None:
    """Store the answers as a column and submit it, if due. `settled`: no item needs more."""
    question, study, project = count.question, count.question.study, count.question.study.project
    answers = answers_by_row(count)
    values, labels = answers["value"], len(count.votes)
    spent = study.budget and study.spent >= study.budget
    partial = not (settled or spent or study.status == Study.Status.FINISHED)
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
