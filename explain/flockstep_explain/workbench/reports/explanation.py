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
from flockstep_explain.workbench.reports.levers import Lever, Move, levers_of, moves_for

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
    changes: list[str]  # as applied: a number becomes the nearest value in the table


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
    followers, others = _dependent_features(bench, moves)
    swaps = [(move.part.columns, move.donor) for move in moves]
    swaps += [(tuple(fitted.design.groups[at]), donor) for at, donor in followers.items()]
    then = fitted.ice(rows, swaps)[:, 0, 0] if moves else now
    before, after = (float(bench.scale * prediction[output]) for prediction in (now, then))
    outcome = bench.outcome(output)
    sentence = f"The {outcome} goes from {bench.write(before)} to {bench.write(after)}."
    if np.isclose(before, after, rtol=1e-9, atol=0):
        sentence = f"The {outcome} stays at {bench.write(before)}."
    if bench.classes:
        sentence += f" The model predicts {answer_text(bench, then)}."
    if others:
        sentence += (
            f" This leaves {some(others, 3)} unchanged, though computed from a changed column."
        )
    return WhatIf(before, after, sentence, [f"{m.part.name}: {m.label}" for m in moves])


def _dependent_features(bench: Bench, moves: list[Move]) -> tuple[dict[int, Rows], list[str]]:
    """Other features of the changed columns: donors by position, and the names of those left as is.

    No feature's code is run. One that reads only a move's columns takes its value from the move's
    donor row too, except in a project that is ordered by time, where it may be a lag.
    """
    terms, moved, donors = bench.vocabulary.terms, set[int](), []
    for move in moves:
        part = move.part
        positions = list(map(bench.position_of, bench.moving_together(part.position)))
        moved.update(positions)
        columns = [column for at in positions for column in terms[at].columns]
        donors.append((set(columns if part.category else columns[part.index :][:1]), move.donor))
    followers, unchanged = {}, []
    for position, feature in enumerate(bench.features):
        read = [(names, donor) for names, donor in donors if names & {*feature.inputs}]
        if position in moved or not read:
            continue
        changed, donor = read[0]
        if changed.issuperset(feature.inputs) and not bench.problem.ordered:
            followers[position] = donor
        else:
            unchanged.append(feature.name)
    return followers, unchanged


def _rows_numbered(bench: Bench, number: int) -> Rows:
    """A holdout row gets a 404, exactly like a row that doesn't exist."""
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
