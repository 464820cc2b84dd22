"""How new rows get each crowd feature, and what each way costs in score."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from flockstep.errors import FeatureError, InputError
from flockstep.model.design import Floats
from flockstep.model.quick import Reference
from flockstep.model.strong import Tuned
from flockstep.releasing.fitting import FittedFeature, columns_of
from flockstep.releasing.scoring import testing
from flockstep.stats.estimates import Estimate
from flockstep.stats.metrics import evaluate
from flockstep_explain.leaderboard.services import metric_of
from flockstep_explain.releases.findings import DROP, PEOPLE, ROUTES, STAND_IN, CrowdChoice, Option
from flockstep_explain.releases.fitting import cross_validate
from flockstep_features.stored.crowd_columns import CrowdColumn
from flockstep_platform.models import Project

FEWEST_ROWS = 10  # to score an option on


def choose_route(
    project: Project,
    column: CrowdColumn,
    wish: str,
    features: Sequence[FittedFeature],
    reference: Reference,
    table: pd.DataFrame,
) -> CrowdChoice:
    """`wish` is the reviewer's choice. By default a stand-in answers if it is good, else people.

    The options are compared out of fold, on the rows that people answered.
    """
    problem, remark, metric = reference.problem, column.remark, metric_of(project).key
    answered = np.flatnonzero(column.by_people.iloc[problem.rows].notna())
    rows = np.intersect1d(answered, problem.tested)
    others = [fitted for fitted in features if column.name not in fitted.part.inputs]
    scores = {PEOPLE: reference.scores, DROP: cross_validate(project, others).scores}
    if column.stand_in is not None:
        try:
            scores[STAND_IN] = without_people(reference, features, table, [column])
        except FeatureError as error:
            remark = f"No stand-in is offered. {error.message}"
    if wish and wish not in scores:
        raise InputError(f"“{column.name}” has no stand-in. {remark}")

    def change(route: str) -> Estimate | None:
        if route not in scores or len(rows) < FEWEST_ROWS:
            return None
        return evaluate(testing(problem, rows), scores[route], less=reference.scores)[metric]

    route = wish or (STAND_IN if column.trusted and STAND_IN in scores else PEOPLE)
    options = [Option(route, label, change(route)) for route, label in ROUTES.items()]
    return CrowdChoice(column.name, route, len(rows), options, remark)


def without_people(
    reference: Reference | Tuned,
    features: Sequence[FittedFeature],
    table: pd.DataFrame,
    crowd: Sequence[CrowdColumn],
) -> Floats:
    """Out-of-fold scores when stand-ins, or else nobody, answer for each fold's test rows."""
    problem, design = reference.problem, reference.design
    answers = {column.name: column.without_people.iloc[problem.rows].array for column in crowd}
    if not answers:
        return reference.scores
    table, columns = table.assign(**answers), list(design.columns)
    for fitted, group in zip(features, design.groups, strict=True):
        if answers.keys().isdisjoint(fitted.part.inputs):
            continue
        if fitted.feature.values.reads_labels:
            raise FeatureError(
                f"“{fitted.feature.name}” learns from these answers fold by fold, so what other "
                "answers would cost can't be measured."
            )
        columns[group.start : group.stop] = columns_of(fitted, fitted.encoded(table))
    return reference.held_out_scores(replace(design, columns=tuple(columns)))


def unlabelled_holdout(awaited: Sequence[CrowdColumn]) -> Iterator[str]:
    """A warning for each question that people will answer for new rows."""
    for column in awaited:
        used = "a stand-in's answers" if column.stand_in else "no answers"
        yield (
            f"Nobody labels the holdout, so its score uses {used} to “{column.name}”. "
            "The cross-validated score uses people's."
        )
