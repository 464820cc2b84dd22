"""Formulas of accepted columns. Rows that no verdict saw judge them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.verdicts.tables import fresh_loss
from flockstep.verdicts.strength import strength
from flockstep.verdicts.thresholds import TELLING_ALONE
from tests.support.made_up import Table
from tests.support.verdicts import Trials, problem_of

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
            for member in trials.accepted
            if not member.profiles[0].column.categorical
            and strength(trials.judge.layout, member.profiles[0]) >= TELLING_ALONE
        ]
        if len(telling) < 2:
            continue
        before = fresh_loss(table, table.columns, trials.problem, rows)
        rng = np.random.default_rng([seed, *table.name.encode()])
        counts = Counter({HEADER[0]: each})
        for trial in range(each):
            a, b = (table.columns[name] for name in rng.choice(telling, 2, replace=False))
            formula = FORMS[trial % len(FORMS)](a, b, rng.normal())
            if trials.verdict(formula[:rows], inputs=[a.name, b.name]).status == "accepted":
                columns = table.columns.assign(formula=formula)
                counts[HEADER[1]] += 1
                counts[HEADER[2]] += int(fresh_loss(table, columns, trials.problem, rows) >= before)
        totals += counts
        yield [f"{table.name}, {rows:,} rows", *(counts[key] for key in HEADER)]
    yield ["All", *(totals[key] for key in HEADER)]
