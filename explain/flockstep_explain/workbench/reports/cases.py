"""Rows as pages summarise them, and a varied choice of the worst, typical and best rows."""

from dataclasses import dataclass

import numpy as np
from django.urls import reverse

from flockstep.model.design import Floats
from flockstep.stats.sampling import Rows
from flockstep.tables.schema import Kind, Task
from flockstep.tables.wording import shorten
from flockstep.vocabulary.contributions import contribution_text
from flockstep_explain.vocabulary.loading import table_rows
from flockstep_explain.workbench.bench import Bench

EACH = 3
POOL = 20
EXCERPT = 160


@dataclass(frozen=True)
class RowCase:
    row: int
    truth: str
    prediction: str
    is_wrong: bool | None  # null for a numeric target
    picture: str  # the address of its first picture, if it has one
    text: str  # the start of its first text
    main_reason: str


@dataclass(frozen=True)
class VariedCases:
    worst: list[RowCase]
    typical: list[RowCase]
    best: list[RowCase]


def varied_cases(bench: Bench, best_first: Rows) -> VariedCases:
    """A few of the worst, middle and best rows, chosen for their different contributions."""
    size = min(POOL, max(len(best_first) // 10, EACH))
    worst, rest = best_first[::-1][:size], best_first[:-size]
    if bench.classes and bench.fitted.errors[worst].any():
        worst = worst[bench.fitted.errors[worst] > 0]
    best, rest = rest[:size], rest[size:]
    pools = [worst, rest[max(len(rest) - size, 0) // 2 :][:size], best]
    contributions = bench.contributions(np.concatenate(pools))
    points = contributions.reshape(-1, contributions.shape[2]).T
    starts = np.cumsum([0, *map(len, pools)])
    picks = [
        [start + i for i in _far_apart(points[start : start + len(pool)])]
        for start, pool in zip(starts, pools, strict=False)
    ]
    chosen = [place for pick in picks for place in pick]
    cases = iter(cases_of(bench, np.concatenate(pools)[chosen], contributions[..., chosen]))
    return VariedCases(*([next(cases) for _ in pick] for pick in picks))


def cases_of(bench: Bench, rows: Rows, contributions: Floats) -> list[RowCase]:
    pictures, texts = pictures_of(bench, rows), texts_of(bench, rows)
    outputs = bench.fitted.answers[rows] if bench.task is Task.MULTICLASS else 0 * rows
    cases = []
    for i, (row, number) in enumerate(zip(rows, bench.numbers(rows), strict=True)):
        own = bench.vocabulary.fold(contributions[outputs[i], :, i])
        main = int(np.abs(own).argmax())
        line = bench.vocabulary.lines[main]
        value = shorten(bench.line_texts(line, rows[i : i + 1])[0], 40)
        amount = contribution_text(bench.vocabulary, own[main])
        case = RowCase(
            row=number,
            truth=truth_text(bench, row),
            prediction=answer_text(bench, bench.fitted.predictions[row]),
            is_wrong=bool(bench.fitted.errors[row]) if bench.classes else None,
            picture=next(iter(pictures[i].values()), ""),
            text=shorten(next(iter(texts[i].values()), ""), EXCERPT),
            main_reason=f"{line.name}: {value} ({amount})" if value else f"{line.name} ({amount})",
        )
        cases.append(case)
    return cases


def truth_text(bench: Bench, row: int) -> str:
    truth = bench.problem.y[row]
    return str(bench.classes[truth]) if bench.classes else bench.vocabulary.target.text(truth)


def answer_text(bench: Bench, prediction: Floats) -> str:
    """One row's prediction as text: a number, or the likeliest class and its probability."""
    if not bench.classes:
        return bench.write(prediction[0] * bench.scale)
    chances = np.array([1 - prediction[0], prediction[0]]) if len(prediction) == 1 else prediction
    return f"{bench.classes[chances.argmax()]} ({bench.write(chances.max())})"


def pictures_of(bench: Bench, rows: Rows) -> list[dict[str, str]]:
    """For each row, its pictures' URLs by column name."""
    slug, columns = bench.project.slug, bench.columns
    return [
        {name: reverse("picture", args=[slug, columns[name].pk, int(row)]) for name in cells}
        for row, cells in zip(rows, _cells(bench, rows, Kind.IMAGE), strict=True)
    ]


def texts_of(bench: Bench, rows: Rows) -> list[dict[str, str]]:
    return _cells(bench, rows, Kind.TEXT)


def _cells(bench: Bench, rows: Rows, kind: Kind) -> list[dict[str, str]]:
    columns = [c for c in bench.columns.values() if c.kind == kind and c.is_readable]
    table = table_rows(bench.project, columns, rows)
    return [
        {str(name): str(cell) for name, cell in row.dropna().items()} for _, row in table.iterrows()
    ]


def _far_apart(points: Floats) -> list[int]:
    """Farthest-point sampling: the first point, then each time the farthest from those taken."""
    taken: list[int] = []
    nearest = np.full(len(points), np.inf)
    for _ in range(min(EACH, len(points))):
        taken.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, ((points - points[taken[-1]]) ** 2).sum(axis=1))
        nearest[taken] = -1
    return taken
