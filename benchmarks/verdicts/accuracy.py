"""False accepts, and useful columns found."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import lightgbm as lgb
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, mean_squared_error

from flockstep.tables.schema import Task
from flockstep.verdicts.refit import scores_of
from tests.support.made_up import Table
from tests.support.verdicts import USELESS, Trials, problem_of

USEFUL = (0.005, 0.002)  # shares of the held-out loss: the definition, and a more lenient one
WORTH_ROWS = 30_000
BATCH = 100


def false_accepts(tables: Sequence[Table], n_trials: int, seed: int) -> Iterator[list[str]]:
    """Useless candidates against all of a table's columns, each time with a whole budget.

    As many again are sent in batches. The last cell is a declined verdict's processor time.
    """
    each = -(-n_trials // (len(tables) * len(USELESS)))
    batches = -(-each * len(USELESS) // BATCH)
    totals: Counter[str] = Counter()

    def row(name: str, counts: Counter[str], n_tables: int) -> list[str]:
        tried = each * n_tables
        cells = [f"{counts[kind]} of {tried}" for kind in USELESS]
        alone = sum(counts[kind] for kind in USELESS) / (tried * len(USELESS))
        in_batches = f"{counts['batch']} of {batches * BATCH * n_tables}"
        return [name, *cells, f"{alone:.1%}", in_batches, f"{counts['refits'] / n_tables:.2f}"]

    for table in tables:
        trials = Trials(table.columns, problem_of(table.y, table.task))
        rng = np.random.default_rng([seed, *table.name.encode()])
        counts: Counter[str] = Counter()
        trials.judge.scores(trials.accepted)
        start = time.process_time()
        scores_of(trials.problem, trials.accepted)
        refit, took = time.process_time() - start, []
        for kind, make in USELESS.items():
            for _ in range(each):
                output, start = make(trials, table, rng), time.process_time()
                verdict = trials.verdict(output)
                counts[kind] += verdict.status == "accepted"
                if verdict.status == "declined" and verdict.finding.step == "alone":
                    took.append(time.process_time() - start)
        for _ in range(batches):
            makers = islice(cycle(USELESS.values()), BATCH)
            verdicts = trials.batch(make(trials, table, rng) for make in makers).verdicts
            counts["batch"] += sum(verdict.status == "accepted" for verdict in verdicts)
        counts.update({"refits": np.mean(took) / refit})
        totals += counts
        yield row(f"{table.name}, {len(table.y):,} rows", counts, 1)
    yield row("All", totals, len(tables))


def useful_found(tables: Sequence[Table], sizes: Sequence[int], seed: int) -> Iterator[list[str]]:
    """Each useful column is taken out of the accepted set and submitted."""

    def row(name: str, results: list[tuple[float, bool]]) -> list[str]:
        cells = []
        for share in USEFUL:
            found = [accepted for worth, accepted in results if worth >= share]
            cells.append(f"{sum(found)} of {len(found)} ({sum(found) / max(len(found), 1):.0%})")
        return [name, *cells]

    worths = [_worths(table.head(WORTH_ROWS)) for table in tables]
    for rows in sizes:
        outcomes = []
        for table, worth_of in zip(tables, worths, strict=True):
            small, results = table.shuffled(seed).head(rows), []
            problem = problem_of(small.y, small.task)
            for name, worth in worth_of.items():
                if worth >= min(USEFUL):
                    trials = Trials(small.columns, problem, small.columns.columns.drop(name))
                    verdict = trials.verdict(small.columns[name], inputs=[name])
                    results.append((worth, verdict.status == "accepted"))
            outcomes += results
            yield row(f"{table.name}, {len(small.y):,} rows", results)
        yield row("All", outcomes)


def _worths(table: Table) -> dict[str, float]:
    """How much the held-out loss of a stock LightGBM rises without each column.

    It is measured on many rows, half to fit and half to test and then the other way round,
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
