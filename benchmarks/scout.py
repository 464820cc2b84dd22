"""How Scout's search grows with a table, and what it suggests where there is nothing to find.

    python -m benchmarks.scout [--shapes ROWSxCOLUMNS...] [--shuffles N]

The tables are made up. Each shape is searched in a process of its own.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from flockstep.model.values import FeatureValues
from flockstep.scout.search import suggest
from flockstep.scout.suggestions import Suggestion
from flockstep.tables.kinds import kind_of
from flockstep.tables.problem import build_problem
from flockstep.tables.schema import Task

SHAPES = ["3000x20", "30000x20", "300000x20", "3000x200", "3000x2000"]


def made_up(n_rows: int, n_columns: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """The target follows a ratio, a category of many levels and the weekday."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.lognormal(0, 0.7, (n_rows, n_columns - 2))).add_prefix("amount ")
    shops, days = rng.integers(200, size=n_rows), rng.integers(700, size=n_rows)
    table["shop"] = pd.Series(shops).map("s{}".format)
    table["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")
    signal = np.sin(3 * np.log(table["amount 0"] / table["amount 1"])) + (days % 7 < 2)
    return table, np.asarray(signal + rng.normal(size=200)[shops] / 2 + rng.normal(size=n_rows))


def search(table: pd.DataFrame, y: np.ndarray) -> list[Suggestion]:
    rows = np.arange(len(y))
    splits = pd.DataFrame({"y": y, "part": rows % 5, "unit": rows, "order": rows})
    return suggest(
        table,
        build_problem(splits, task=Task.NUMERIC, n_classes=0, ordered=False),
        kinds={str(name): kind_of(values) for name, values in table.items()},
        accepted=[FeatureValues((table[[name]],)) for name in table],
        seconds=600,
    )


def measured(shape: str) -> list[object]:
    n_rows, n_columns = map(int, shape.split("x"))
    table, y = made_up(n_rows, n_columns, seed=0)
    start, before = time.process_time(), _peak_megabytes()
    found = search(table, y)
    cost = f"{time.process_time() - start:.1f}", f"{_peak_megabytes() - before:.0f}"
    return [f"{n_rows:,}", f"{n_columns:,}", *cost, len(found)]


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--shapes", nargs="*", default=SHAPES)
    parser.add_argument("--shuffles", type=int, default=50)
    options = parser.parse_args()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        header = ["Rows", "Columns", "Processor seconds", "Added memory, MB", "Suggestions"]
        print_table(header, pool.map(measured, options.shapes))
    tables = (made_up(2_000, 20, seed) for seed in range(options.shuffles))
    found = [search(table, np.random.default_rng(0).permutation(y)) for table, y in tables]
    formulas = sum(len(one.inputs) > 1 for some in found for one in some)
    row = [len(found), formulas, sum(map(len, found)) - formulas]
    print_table(["Shuffled targets", "Formulas suggested", "Others suggested"], [row])


if __name__ == "__main__":
    main()
