"""False accepts, and useful columns found."""

from collections import Counter
from collections.abc import Iterator, Sequence

import lightgbm as lgb
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, mean_squared_error

from benchmarks.verdicts.tables import Table
from benchmarks.verdicts.trials import Trials, problem_of
from flockstep.tables.schema import Task

USEFUL = (0.005, 0.002)  # shares of the held-out loss: the definition, and a more lenient one


def noise(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    rows = len(table.y)
    return [
        rng.normal(size=rows),
        rng.normal(size=(rows, 4)),
        rng.integers(0, rng.choice([3, 30, 300]), rows).astype(str),
        rng.random(rows) < rng.choice([0.03, 0.5]),
        np.where(rng.random(rows) < 0.85, np.nan, rng.integers(0, 2, rows)),
    ][rng.integers(5)]


def copy(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    column = table.columns[rng.choice(table.may_matter)]
    if pd.api.types.is_numeric_dtype(column):
        changes = [column * 2.54 + 7, -column, np.arcsinh(column), column.rank()]
    else:
        changes = [column + "!", pd.get_dummies(column), column == column.mode()[0]]
    return changes[rng.integers(len(changes))]


def noisy_copy(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    column, rows = table.columns[rng.choice(table.may_matter)], len(table.y)
    if pd.api.types.is_numeric_dtype(column):
        return column + rng.normal(0, column.std() * rng.choice([0.01, 0.1, 0.3, 1]), rows)
    kept = rng.random(rows) > rng.choice([0.02, 0.1, 0.3])
    return column.where(kept, rng.permutation(column.to_numpy()))


def encoded_noise(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    return trials.target_encoded(rng.integers(0, rng.choice([10, 100, 1000]), len(table.y)))


USELESS = {
    "Noise": noise,
    "Copies": copy,
    "Noisy copies": noisy_copy,
    "Target-encoded noise": encoded_noise,
}


def false_accepts(tables: Sequence[Table], n_trials: int, seed: int) -> Iterator[list[str]]:
    """Useless candidates against all of a table's columns. Each is a first attempt."""
    each = -(-n_trials // (len(tables) * len(USELESS)))
    totals: Counter[str] = Counter()

    def row(name: str, counts: Counter[str], tried: int) -> list[str]:
        cells = [f"{counts[kind]} of {tried}" for kind in USELESS]
        return [name, *cells, f"{counts.total() / (tried * len(USELESS)):.1%}"]

    for table in tables:
        trials = Trials(table.columns, problem_of(table.y, table.task))
        rng = np.random.default_rng([seed, *table.name.encode()])
        counts = Counter(
            kind
            for kind, make in USELESS.items()
            for _ in range(each)
            if trials.judge(make(trials, table, rng)).status == "accepted"
        )
        totals += counts
        yield row(f"{table.name}, {len(table.y):,} rows", counts, each)
    yield row("All", totals, each * len(tables))


def useful_found(tables: Sequence[Table], sizes: Sequence[int]) -> Iterator[list[str]]:
    """Each useful column is taken out of the accepted set and submitted."""

    def row(name: str, results: list[tuple[float, str]]) -> list[str]:
        cells = []
        for share in USEFUL:
            steps = [step for worth, step in results if worth >= share]
            found = sum(map(bool, steps))
            cells.append(f"{found} of {len(steps)} ({found / max(len(steps), 1):.0%})")
        by_probe = sum(worth >= USEFUL[0] and step == "probe" for worth, step in results)
        return [name, *cells, str(by_probe)]

    worths = [_worths(table) for table in tables]
    for rows in sizes:
        outcomes = []
        for table, worth_of in zip(tables, worths, strict=True):
            small, results = table.head(rows), []
            problem = problem_of(small.y, small.task)
            for name, worth in worth_of.items():
                if worth >= min(USEFUL):
                    trials = Trials(small.columns, problem, small.columns.columns.drop(name))
                    finding = trials.judge(small.columns[name])
                    results.append((worth, finding.step if finding.status == "accepted" else ""))
            outcomes += results
            yield row(f"{table.name}, {len(small.y):,} rows", results)
        yield row("All", outcomes)


def _worths(table: Table) -> dict[str, float]:
    """How much the held-out loss of a stock LightGBM rises without each column.

    It is measured on the whole table, half to fit and half to test and then the other way round,
    and shares no code with the rule.
    """
    columns = table.columns[list(table.may_matter)]
    columns = columns.astype(dict.fromkeys(columns.select_dtypes(exclude="number"), "category"))
    first = np.arange(len(table.y)) % 2 == 0

    def loss(frame: pd.DataFrame) -> float:
        total = 0.0
        for train in (first, ~first):
            numeric = table.task is Task.NUMERIC
            model = (lgb.LGBMRegressor if numeric else lgb.LGBMClassifier)(verbosity=-1, n_jobs=1)
            model.fit(frame[train], table.y[train])
            if numeric:
                total += mean_squared_error(table.y[~train], model.predict(frame[~train]))
            else:
                total += log_loss(table.y[~train], model.predict_proba(frame[~train]))
        return total

    whole = loss(columns)
    return {name: loss(columns.drop(columns=name)) / whole - 1 for name in columns}
