"""Formulas of accepted columns, which face a lower bar. Rows that no verdict saw judge them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.verdicts.tables import Table
from benchmarks.verdicts.trials import Trials, problem_of
from flockstep.model.design import build_design, encode
from flockstep.model.quick import fit_design
from flockstep.model.values import FeatureValues
from flockstep.stats.losses import row_losses
from flockstep.tables.problem import Problem
from flockstep.verdicts.leaks import Provenance
from flockstep.verdicts.strength import TELLING_ALONE, strength

HEADER = ("Tried", "Accepted", "Accepted, and no better on fresh rows")
FRESH_ROWS = 10_000
FORMS = (
    lambda a, b, weight: a / a.std() + weight * b / b.std(),
    lambda a, b, weight: (a + weight * a.std()) * b,
    lambda a, b, weight: a / (b.abs() + abs(weight) * b.std()),
    lambda a, b, weight: np.maximum(a.rank(pct=True), b.rank(pct=True) + weight / 4),
)


def false_formulas(tables: Sequence[Table], rows: int, each: int, seed: int) -> Iterator[list]:
    """Random formulas of two columns that are telling alone. Tables without two are left out."""
    totals = Counter[str]()
    for table in (table.head(rows + FRESH_ROWS) for table in tables):
        small = table.head(rows)
        trials = Trials(small.columns, problem_of(small.y, small.task))
        telling = [
            member.name
            for member in trials.accepted.members
            if not member.profiles[0].column.categorical
            and strength(trials.layout, member.profiles[0]) >= TELLING_ALONE
        ]
        if len(telling) < 2:
            continue
        before = _fresh_loss(table, table.columns, trials.problem, rows)
        rng = np.random.default_rng([seed, *table.name.encode()])
        counts = Counter({HEADER[0]: each})
        for trial in range(each):
            a, b = (table.columns[name] for name in rng.choice(telling, 2, replace=False))
            formula = FORMS[trial % len(FORMS)](a, b, rng.normal())
            if trials.judge(formula[:rows], Provenance.FORMULA).status == "accepted":
                columns = table.columns.assign(formula=formula)
                counts[HEADER[1]] += 1
                counts[HEADER[2]] += int(
                    _fresh_loss(table, columns, trials.problem, rows) >= before
                )
        totals += counts
        yield [f"{table.name}, {rows:,} rows", *(counts[key] for key in HEADER)]
    yield ["All", *(totals[key] for key in HEADER)]


def _fresh_loss(table: Table, columns: pd.DataFrame, problem: Problem, rows: int) -> float:
    """Of the problem's fold models, on the rows after the first `rows`."""
    whole = encode(FeatureValues((columns,)))
    seen = [replace(column, versions=(column.versions[0][problem.rows],)) for column in whole]
    models = fit_design(problem, build_design(len(problem.y), [seen])).models
    fresh = build_design(len(columns), [whole]).matrix(0, np.arange(rows, len(columns)))
    return sum(row_losses(table.task, table.y[rows:], m.raw_scores(fresh)).mean() for m in models)
