"""Stand-ins that are included in a release.

They are trained and judged as a study's are, on the answered development rows alone. They read a
text whole, since a study's topics are learned from all the items, the holdout's too.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

import pandas as pd

from flockstep.embedding_models import image_model_name
from flockstep.errors import InputError
from flockstep.release.manifest import OptionModel, Output, StandIn
from flockstep.release.stand_ins import answers
from flockstep.tables.schema import Kind
from flockstep_crowd.labelling.counting import count_labels
from flockstep_crowd.labelling.model_votes import read_answers
from flockstep_crowd.labelling.publishing import MODELLED, answers_by_row, typical_rows
from flockstep_crowd.methods.language.passages import Passages
from flockstep_crowd.methods.stand_ins.by_answer import YES, lacking, learn_answers, likeliest
from flockstep_crowd.methods.stand_ins.learners import Model, Trees
from flockstep_crowd.models import Question, Study
from flockstep_crowd.results.inputs import read_inputs
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_features.stored.crowd_columns import CrowdColumn
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column
from flockstep_platform.projects.store import load_problem


def describe_columns(run: Run, names: Collection[str]) -> Iterator[CrowdColumn]:
    @cache
    def items_of(study: Study) -> pd.DataFrame:
        """Columns or embeddings, by row of the table."""
        inputs = read_inputs(run, study)
        items = inputs.items.whole if isinstance(inputs.items, Passages) else inputs.items
        return items if isinstance(items, pd.DataFrame) else pd.DataFrame(items, inputs.rows)

    questions = Question.objects.filter(study__project=run.job.project, column__name__in=names)
    for question in questions.select_related("study__project", "column"):
        assert question.column is not None
        count = count_labels(question)
        given = answers_by_row(count)
        said = given["answer"].mask(given["source"] == MODELLED)
        by_people = question.column_of(said)
        column = CrowdColumn(question.column.name, by_people, "", options=question.options)
        if question.model_only:
            yield _with_reader(column, question)
            continue
        try:
            _answered(question, said)
            items = items_of(question.study)
            yield _with_stand_in(column, question, said, items, typical_rows(count))
        except InputError as error:
            yield replace(column, remark=str(error))


def _with_reader(column: CrowdColumn, question: Question) -> CrowdColumn:
    """The release asks the same model the same question, with the same bias."""
    model, item = question.reading.get("model", ""), main_column(shown_columns(question.study))
    if item is None or not question.reading.get("portable"):
        return replace(column, remark=f"Its answers came from {model}, which a release can't ask.")
    return replace(
        column,
        remark=f"{model} answers from the question's words alone, as it did in training. Its "
        "answers are model-labelled, and nobody has checked them.",
        stand_in=StandIn(
            column.name,
            [Output(item.name)],
            embedding=model,
            question=question.text,
            bias=question.reading.get("bias", 0.0),
        ),
        by_stand_in=question.column_of(read_answers(question).reindex(column.by_people.index)),
        trusted=True,
    )


def _answered(question: Question, said: "pd.Series[str]") -> "pd.Series[str]":
    rows = said.index.intersection(pd.Index(load_problem(question.study.project).rows))
    known = said[rows][said[rows].isin(question.values)]
    if reason := lacking(known, list(question.values)):
        raise InputError(reason)
    return known


def _with_stand_in(
    column: CrowdColumn,
    question: Question,
    said: "pd.Series[str]",
    items: pd.DataFrame,
    typical: "pd.Series[int]",
) -> CrowdColumn:
    known = _answered(question, said[items.index])
    seen, embedded = items.loc[known.index], main_column(shown_columns(question.study))
    trained = learn_answers(
        seen.to_numpy() if embedded else seen,
        known,
        list(question.values),
        typical=known.index.isin(typical),
    )
    if not trained.models:
        raise InputError(trained.quality.reason)
    packed = {
        answer: _packed(column.name, model, embedded, question.study.embedding_model)
        for answer, model in trained.models.items()
    }
    stand_in = _as_one(question, packed)
    guesses = answers(stand_in, items).reindex(column.by_people.index)
    unseen = likeliest(trained.held_out)
    guesses[known.index] = question.column_of(unseen)
    right = (unseen == known).to_numpy()[trained.judged]
    remark = (
        f"The stand-in gives people's answer for {right.mean():.0%} of {len(right):,} items "
        f"that it had not seen (AUC {trained.quality.auc:.2f}). Its answers are model-labelled."
    )
    trusted = trained.quality.usable
    return replace(column, remark=remark, stand_in=stand_in, by_stand_in=guesses, trusted=trusted)


def _as_one(question: Question, packed: dict[str, StandIn]) -> StandIn:
    """The models of a question's options all read the same columns."""
    if YES in packed:
        return packed[YES]
    options = [
        OptionModel(question.values[a], m.trees, m.weights, m.bias) for a, m in packed.items()
    ]
    first, *_ = packed.values()
    return StandIn(first.column, first.reads, embedding=first.embedding, options=options)


def _packed(name: str, model: Model, embedded: Column | None, text_model: str) -> StandIn:
    if isinstance(model, Trees):
        return StandIn(name, model.reads, trees=model.booster.model_to_string())
    assert embedded is not None
    return StandIn(
        name,
        [Output(embedded.name)],
        embedding=image_model_name() if embedded.kind == Kind.IMAGE else text_model,
        weights=model.weights.tolist(),
        bias=model.bias,
    )
