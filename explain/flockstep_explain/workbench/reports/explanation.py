"""One prediction: why it was made, rows like it, and what would change it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.http import Http404

from flockstep.predicting.out_of_fold import Fitted, kept_with_the_fit
from flockstep.stats.sampling import Rows
from flockstep.tables.schema import Task
from flockstep.tables.wording import shorten, some
from flockstep.vocabulary.contributions import contribution_text
from flockstep.vocabulary.terms import Reason
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.reports.cases import (
    RowCase,
    answer_text,
    cases_of,
    pictures_of,
    texts_of,
)
from flockstep_explain.workbench.reports.levers import Lever, levers_of, moves_for

SIMILAR = 6
MAX_TEXT = 5000


@dataclass(frozen=True)
class Contribution:
    name: str
    value: str
    feature: int | None
    amount: float
    amount_text: str


@dataclass(frozen=True)
class ContributionLine(Contribution):
    parts: list[Contribution]  # a concept's features


@dataclass(frozen=True)
class RowExplanation:
    """`base` and the contributions add up to `prediction`."""

    case: RowCase
    output: int
    outcome: str
    sentence: str
    base: float
    prediction: float
    contributions: list[ContributionLine]
    pictures: dict[str, str]
    texts: dict[str, str]
    similar: list[RowCase]
    levers: list[Lever]


@dataclass(frozen=True)
class WhatIf:
    before: float
    after: float
    sentence: str
    changes: list[str]  # as they were made: a number becomes the nearest that some row has


def explain_row(bench: Bench, number: int, output: int | None = None) -> RowExplanation:
    fitted, rows = bench.fitted, _rows_numbered(bench, number)
    output = _output_for(bench, rows, output)
    base, contributions = bench.readable(rows, fitted.by_feature(fitted.shap(rows)))
    own = contributions[output, :, 0]
    texts = [bench.texts(position, rows)[0] for position in range(len(own))]
    lines = [
        ContributionLine(
            **vars(_line(bench, reason)), parts=[_line(bench, p) for p in reason.parts]
        )
        for reason in bench.vocabulary.reasons(own.tolist(), texts)
    ]
    start, end = float(base[output, 0]), float(base[output, 0] + own.sum())
    sentence = f"The {bench.outcome(output)} is {bench.write(end)}, "
    sentence += f"from a starting point of {bench.write(start)}."
    for verb, sign in (("raises", 1), ("lowers", -1)):
        if line := next((line for line in lines if sign * line.amount > 0), None):
            value = f" ({shorten(line.value, 40)})" if line.value else ""
            sentence += f" “{line.name}”{value} {verb} it most, by {bench.size(line.amount)}."

    distances = ((bench.sample_contributions - contributions) ** 2).sum(axis=(0, 1))
    nearest = np.argsort(distances, kind="stable")
    nearest = nearest[fitted.sample[nearest] != rows[0]][:SIMILAR]
    return RowExplanation(
        case=cases_of(bench, rows, contributions)[0],
        output=output,
        outcome=bench.outcome(output),
        sentence=sentence,
        base=start,
        prediction=end,
        contributions=lines,
        pictures=pictures_of(bench, rows)[0],
        texts={name: text[:MAX_TEXT] for name, text in texts_of(bench, rows)[0].items()},
        similar=cases_of(bench, fitted.sample[nearest], bench.sample_contributions[..., nearest]),
        levers=levers_of(bench, rows),
    )


def what_if(
    bench: Bench, number: int, changes: Mapping[str, str], output: int | None = None
) -> WhatIf:
    """Each change is a lever's key and a value as the pages show it."""
    fitted, rows = bench.fitted, _rows_numbered(bench, number)
    output, moves = _output_for(bench, rows, output), moves_for(bench, rows, changes)
    now = fitted.predictions[rows[0]]
    then = fitted.ice(rows, [(m.part.columns, m.donor) for m in moves])[:, 0, 0] if moves else now
    before, after = (float(bench.scale * prediction[output]) for prediction in (now, then))
    outcome = bench.outcome(output)
    sentence = f"The {outcome} goes from {bench.write(before)} to {bench.write(after)}."
    if np.isclose(before, after, rtol=1e-9, atol=0):
        sentence = f"The {outcome} stays at {bench.write(before)}."
    if bench.classes:
        sentence += f" The model answers {answer_text(bench, then)}."
    moved = {bench.position_of(pk) for m in moves for pk in bench.moving_together(m.part.position)}
    if others := _left_behind(bench, moved):
        sentence += f" This leaves {some(others, 3)} unchanged, though made from the same column."
    return WhatIf(before, after, sentence, [f"{m.part.name}: {m.label}" for m in moves])


def _left_behind(bench: Bench, moved: set[int]) -> list[str]:
    """No feature's code is run again, so those that read a changed column don't follow it."""
    terms = bench.vocabulary.terms
    changed = {column for position in moved for column in terms[position].columns}
    return [
        feature.name
        for position, feature in enumerate(bench.features)
        if position not in moved and changed.intersection(feature.inputs)
    ]


def _rows_numbered(bench: Bench, number: int) -> Rows:
    """A holdout row is answered just as one that doesn't exist."""
    places = _tested_by_number(bench.fitted)
    if number not in places.index:
        raise Http404
    return np.array([places[number]])


@kept_with_the_fit
def _tested_by_number(fitted: Fitted) -> "pd.Series[int]":
    return pd.Series(fitted.shuffled, fitted.problem.rows[fitted.shuffled] + 1)


def _output_for(bench: Bench, rows: Rows, output: int | None) -> int:
    several = bench.task is Task.MULTICLASS
    return bench.checked_output(output, int(bench.fitted.answers[rows[0]]) if several else 0)


def _line(bench: Bench, reason: Reason) -> Contribution:
    text = contribution_text(bench.vocabulary, reason.contribution)
    return Contribution(reason.name, reason.value, reason.feature, reason.contribution, text)
