"""Stand-ins that travel with a release.

A study's own stand-in looks at all the items at once, the holdout's too. These are fitted on the
answered development rows alone, and are plain data, so the kit can ask them about any new item.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from flockstep.errors import InputError
from flockstep.release.encoding import Floats, encode, learn_outputs
from flockstep.release.manifest import Output, StandIn
from flockstep.release.stand_ins import answers
from flockstep.tables.schema import Kind
from flockstep_crowd.labelling.counting import count_labels
from flockstep_crowd.labelling.publishing import MODELLED, answers_by_row
from flockstep_crowd.methods.language.embedding import image_model_name, text_model_name
from flockstep_crowd.methods.language.passages import Passages
from flockstep_crowd.methods.stand_ins.ridge import fit_ridge
from flockstep_crowd.methods.stand_ins.stand_in import FEWEST_OF_EACH, GOOD_AUC
from flockstep_crowd.models import Question, Study
from flockstep_crowd.results.inputs import read_inputs
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_features.stored.crowd_columns import PROVIDERS, CrowdColumn
from flockstep_platform.jobs.run import Run
from flockstep_platform.projects.store import load_problem

FOLDS = 5
ROUNDS = 60
TREES = {
    "objective": "binary",
    "num_leaves": 6,
    "min_data_in_leaf": 3,
    "min_data_in_bin": 1,
    "min_data_per_group": 3,
    "cat_smooth": 2,
    "lambda_l2": 1.0,
    "deterministic": True,
    "num_threads": 1,
    "verbosity": -1,
}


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
        given = answers_by_row(question, count_labels(question).slots)
        by_people = given["value"].mask(given["source"] == MODELLED)
        column = CrowdColumn(question.column.name, by_people, "")
        try:
            _answered(question.study, by_people)
            yield _with_stand_in(column, question.study, items_of(question.study))
        except InputError as error:
            yield replace(column, remark=str(error))


def _answered(study: Study, by_people: "pd.Series[Any]") -> "pd.Series[bool]":
    rows = by_people.index.intersection(pd.Index(load_problem(study.project).rows))
    known = by_people[rows].dropna().astype(bool)
    if min(yes := int(known.sum()), no := len(known) - yes) < FEWEST_OF_EACH:
        raise InputError(
            f"A stand-in needs {FEWEST_OF_EACH} items answered yes and {FEWEST_OF_EACH} answered "
            f"no, and there are {yes} and {no}."
        )
    return known


def _with_stand_in(column: CrowdColumn, study: Study, items: pd.DataFrame) -> CrowdColumn:
    known = _answered(study, column.by_people[items.index])
    seen, y = items.loc[known.index], known.to_numpy()
    if items.columns.empty:
        raise InputError("None of the columns that people saw is still available to a stand-in.")
    if (main := main_column(shown_columns(study))) is None:
        stand_in, held_out = _on_columns(column.name, seen, y)
    else:
        ridge = fit_ridge(seen.to_numpy(), y[:, None] * 1.0)
        offset = y.mean() - 0.5
        held_out = ridge.left_out[:, 0] + offset
        stand_in = StandIn(
            column.name,
            [Output(main.name)],
            embedding=image_model_name() if main.kind == Kind.IMAGE else text_model_name(),
            weights=ridge.weights[:, 0].tolist(),
            bias=float(offset - ridge.centre @ ridge.weights[:, 0]),
        )
    guesses = answers(stand_in, items).reindex(column.by_people.index)
    guesses[known.index] = held_out > 0
    auc, agreed = float(roc_auc_score(y, held_out)), np.mean((held_out > 0) == y)
    remark = (
        f"The stand-in gives people's answer for {agreed:.0%} of {len(y):,} items that it had not "
        f"seen (AUC {auc:.2f}). Its answers are model-labelled."
    )
    return CrowdColumn(column.name, column.by_people, remark, stand_in, guesses, auc >= GOOD_AUC)


def _on_columns(name: str, seen: pd.DataFrame, y: NDArray[np.bool_]) -> tuple[StandIn, Floats]:
    reads = learn_outputs(seen)
    matrix = encode(seen, reads)
    categorical = [j for j, read in enumerate(reads) if read.categories is not None]

    def fit(rows: NDArray[np.intp]) -> lightgbm.Booster:
        data = lightgbm.Dataset(matrix[rows], y[rows] * 1.0, categorical_feature=categorical)
        return lightgbm.train(TREES, data, ROUNDS)

    held_out = np.zeros(len(y))
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(matrix, y):
        held_out[test] = fit(train).predict(matrix[test], raw_score=True, num_threads=1)
    return StandIn(name, reads, trees=fit(np.arange(len(y))).model_to_string()), held_out


PROVIDERS.append(describe_columns)
