"""Tables of 50 columns and a binary `target`, for the benchmarks of the measures."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np
import pandas as pd

COLUMNS = 50


def parse_arguments(parser: ArgumentParser, rows: tuple[int, ...] = (3_000, 30_000)) -> Namespace:
    parser.add_argument("data", nargs="?", type=Path, help="a folder with tables/adult.csv")
    parser.add_argument("--rows", type=int, nargs="+", default=rows)
    return parser.parse_args()


def wide_table(n_rows: int, data: Path | None, n_columns: int = COLUMNS) -> pd.DataFrame:
    """Adult if `data` is given, else a simulated table. Weak signals and noise fill it out."""
    rng = np.random.default_rng(0)
    if data:
        table = pd.read_csv(data / "tables" / "adult.csv").rename(columns={"income": "target"})
        table = table.sample(n_rows, replace=n_rows > len(table), random_state=0, ignore_index=True)
    else:
        x = rng.normal(size=(8, n_rows))
        levels = [rng.integers(size, size=n_rows) for size in (3, 6, 12, 40)]
        logit = x[0] + np.abs(x[1]) + x[2] * x[3] + 0.5 * x[4:].sum(axis=0) - 1.5
        logit += sum(rng.normal(0, 0.5, 40)[level] for level in levels)
        table = pd.DataFrame({f"number {i}": values.round(3) for i, values in enumerate(x)})
        for i, level in enumerate(levels):
            table[f"category {i}"] = "level " + pd.Series(level).astype(str)
        table["target"] = (rng.logistic(size=n_rows) < logit).astype(int)
    for i in range(n_columns + 1 - table.shape[1]):
        signal = 0.2 * table["target"] if i % 3 == 0 else 0
        table[f"extra {i}"] = (rng.normal(size=n_rows) + signal).round(4)
    return table


def as_matrix(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Inputs as floats, labels, and the positions of the categories."""
    inputs = table.drop(columns="target")
    text = inputs.select_dtypes(exclude="number").columns
    inputs = inputs.assign(**{name: pd.factorize(inputs[name])[0] for name in text})
    categories = inputs.columns.get_indexer(text).tolist()
    return inputs.to_numpy(float), table["target"].to_numpy(), categories
