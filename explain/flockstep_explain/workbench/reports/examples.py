"""Predictions against the truth, and what sets a selection of rows apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flockstep.model.design import Floats
from flockstep.predicting.out_of_fold import Fitted, kept_with_the_fit
from flockstep.stats.rounding import chance_text
from flockstep.stats.sampling import Rows
from flockstep.tables.schema import Task
from flockstep.tables.wording import count, spell
from flockstep_explain.vocabulary.loading import table_rows
from flockstep_explain.workbench.analysis.conditions import Mask
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.reports.cases import VariedCases, varied_cases
from flockstep_explain.workbench.selection import Selection, filterable, plane_of, select

DRAWN_ROWS = 1000
DRAWN_SELECTED = 400
DRAWN_OF_A_CLASS = 30
EXPLAINED_ROWS = 500
CROWD_ROWS = 500
MAX_CLASSES = 12
LEADING = 10
BEYOND_CHANCE = 3  # standard errors


@dataclass(frozen=True)
class PlottedRows:
    """Each list has an entry for each plotted row. A lasso is in the units of `x` and `y`."""

    rows: list[int]
    x: list[float]  # the prediction
    y: list[float]  # the true value; for classes, the class's number plus jitter
    errors: list[float]
    selected: list[bool]


@dataclass(frozen=True)
class Confusion:
    """Of the commonest classes: `counts[i][j]` rows of class i were predicted as class j."""

    classes: list[int]
    labels: list[str]
    counts: list[list[int]]


@dataclass(frozen=True)
class ImportanceComparison:
    """Mean absolute contributions, averaged over the classes if there are several."""

    name: str
    feature: int | None
    overall: float
    selected: float


@dataclass(frozen=True)
class NamedSlice:
    description: str
    where: list[str]
    rows: int
    performance: str
    loss_ratio: float


@dataclass(frozen=True)
class Examples:
    tested_rows: int
    selected_rows: int
    description: str  # of the selection; empty for all rows
    sentence: str
    plotted: PlottedRows
    confusion: Confusion | None
    comparison: list[ImportanceComparison]  # empty unless some but not all rows are selected
    comparison_sentence: str
    cases: VariedCases | None
    weak_slices: list[NamedSlice]
    crowd_rows: list[int]  # a sample of the selection for a crowd round, as positions from 0


def examples(bench: Bench, selection: Selection) -> Examples:
    fitted, chosen = bench.fitted, select(bench, selection)
    rows, n_tested = fitted.shuffled[chosen.mask[fitted.shuffled]], len(fitted.shuffled)
    is_part = 0 < len(rows) < n_tested
    overall = performance(bench, _overall_error(fitted))
    sentence = f"On {count(n_tested, 'row')} that it didn't train on, the model is {overall}."
    if is_part:
        here = performance(bench, _mean_error(fitted, rows))
        subject = count(len(rows), "selected row")
        sentence = f"On the {subject} the model is {here}. Overall it is {overall}."
    comparison, verdict = _compare(bench, rows[:EXPLAINED_ROWS]) if is_part else ([], "")
    best_first = fitted.best_first[chosen.mask[fitted.best_first]]

    drawn = np.union1d(_always_drawn(fitted), rows[:DRAWN_SELECTED])
    plane = plane_of(fitted, selection.output)
    x, y, errors = (bench.scale * values[drawn] for values in (plane.x, plane.y, fitted.errors))
    return Examples(
        tested_rows=n_tested,
        selected_rows=len(rows),
        description=" and ".join(text for text, _ in chosen.clauses),
        sentence=sentence if len(rows) else "No row fits this selection. Remove a condition.",
        plotted=PlottedRows(
            bench.numbers(drawn), *(a.tolist() for a in (x, y, errors, chosen.mask[drawn]))
        ),
        confusion=_confusion(bench) if bench.classes else None,
        comparison=comparison,
        comparison_sentence=verdict,
        cases=varied_cases(bench, best_first) if len(rows) else None,
        weak_slices=named_slices(bench),
        crowd_rows=bench.problem.rows[rows[:CROWD_ROWS]].tolist(),
    )


def performance(bench: Bench, error: float) -> str:
    if bench.classes:
        return f"wrong {chance_text(error)} of the time"
    return f"off by {bench.size(error * bench.scale)} on average"


def named_slices(bench: Bench) -> list[NamedSlice]:
    """The stored weak slices, except those on a column that is no longer available."""
    keys = {column.name: key for key, column in filterable(bench).items()}
    named = []
    for found in bench.snapshot.slices:
        if all(condition["column"] in keys for condition in found["conditions"]):
            where = [f"{keys[c['column']]}:{c['test']}:{c['value']}" for c in found["conditions"]]
            chosen = select(bench, Selection(where))
            n_rows, error = _slice_error(bench.fitted, chosen.mask)
            description = " and ".join(text for text, _ in chosen.clauses)
            summary = performance(bench, error)
            named.append(NamedSlice(description, where, n_rows, summary, found["loss_ratio"]))
    return named


def selection_table(bench: Bench, selection: Selection) -> pd.DataFrame:
    """Every selected row with its readable columns, truth and prediction."""
    fitted = bench.fitted
    rows = np.flatnonzero(select(bench, selection).mask & (fitted.fold_of >= 0))
    columns = [column for column in bench.columns.values() if column.is_readable]
    table = table_rows(bench.project, columns, rows)
    truth, answers, added = bench.problem.y[rows], fitted.answers[rows], ["row", "prediction"]
    chances = fitted.predictions[rows, : len(bench.classes)]
    if labels := bench.project.classes:
        truth, answers = (np.array(labels, object)[codes] for codes in (truth, answers))
        added += [f"chance of {spell(c)}" for c in labels[bench.task is Task.BINARY :]]
    while any(name in bench.columns for name in added):
        added = [f"{name}_" for name in added]
    header = [added[0], *map(str, table.columns), bench.project.target, *added[1:]]
    cells = [column.array for _, column in table.items()]
    values = [bench.numbers(rows), *cells, truth, answers, *chances.T]
    return pd.DataFrame(dict(enumerate(values))).set_axis(header, axis=1)


def _mean_error(fitted: Fitted, rows: Rows) -> float:
    return float(np.abs(fitted.errors[rows]).mean())


def _slice_error(fitted: Fitted, mask: Mask) -> tuple[int, float]:
    rows = np.flatnonzero(mask)
    rows = rows[fitted.fold_of[rows] >= 0]
    return len(rows), _mean_error(fitted, rows)


@kept_with_the_fit
def _overall_error(fitted: Fitted) -> float:
    return _mean_error(fitted, fitted.shuffled)


@kept_with_the_fit
def _always_drawn(fitted: Fitted) -> Rows:
    """A random sample, plus the worst rows and a few rows of each class, however rare."""
    rows, truth = fitted.shuffled, fitted.problem.y[fitted.shuffled]
    of_classes = [rows[truth == c][:DRAWN_OF_A_CLASS] for c in range(fitted.problem.n_classes)]
    return np.concatenate([rows[:DRAWN_ROWS], fitted.best_first[-DRAWN_OF_A_CLASS:], *of_classes])


@kept_with_the_fit
def _confusion_counts(fitted: Fitted) -> Any:
    rows, size = fitted.shuffled, fitted.problem.n_classes
    cells = fitted.problem.y[rows] * size + fitted.answers[rows]
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def _confusion(bench: Bench) -> Confusion:
    counts = _confusion_counts(bench.fitted)
    kept = sorted(np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_CLASSES].tolist())
    return Confusion(kept, [bench.classes[c] for c in kept], counts[np.ix_(kept, kept)].tolist())


def _sizes(bench: Bench, contributions: Floats) -> Floats:
    """Absolute contributions, averaged over outputs, of shape (features or concepts, rows)."""
    return np.asarray(np.abs(bench.vocabulary.fold(contributions.swapaxes(0, 1))).mean(axis=1))


def _compare(bench: Bench, rows: Rows) -> tuple[list[ImportanceComparison], str]:
    contributions, everywhere = bench.contributions(rows), _sizes(bench, bench.sample_contributions)
    overall, selected = everywhere.mean(axis=1), _sizes(bench, contributions).mean(axis=1)
    larger = np.maximum(overall, selected)
    leading = [i for i in np.argsort(-larger, kind="stable")[:LEADING] if larger[i]]
    lines = bench.vocabulary.lines
    comparison = [
        ImportanceComparison(
            name=lines[i].name,
            feature=None if lines[i].concept else bench.features[lines[i].positions[0]].pk,
            overall=float(overall[i]),
            selected=float(selected[i]),
        )
        for i in leading
    ]
    by_chance = BEYOND_CHANCE * everywhere.std(axis=1) / np.sqrt(len(rows))
    gaps = np.abs(selected - overall)
    clear = [i for i in leading if gaps[i] > max(by_chance[i], 0.1 * overall[i])]
    remarks = [
        f"“{lines[i].name}” matters {'more' if selected[i] > overall[i] else 'less'} here: "
        f"{bench.size(selected[i])}, against {bench.size(overall[i])} overall."
        for i in sorted(clear, key=lambda i: -gaps[i])[:2]
    ] or ["The features matter about as much as in all rows."]
    pushes = bench.vocabulary.fold(contributions[0]).mean(axis=1)
    if len(contributions) == 1 and pushes.any():
        most = int(np.abs(pushes).argmax())
        remarks.append(
            f"“{lines[most].name}” pushes these predictions furthest: "
            f"{'up' if pushes[most] > 0 else 'down'} by {bench.size(pushes[most])} on average."
        )
    return comparison, " ".join(remarks)
