"""Public tables to judge features on, and a model's loss on rows that no verdict saw."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from flockstep.model.design import build_design, encode
from flockstep.model.quick import fit_design
from flockstep.model.values import FeatureValues
from flockstep.stats.losses import row_losses
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task
from tests.support.made_up import Table

PUBLIC = {  # file: target, task, and the ids and leaks to leave out
    "adult.csv": ("income", Task.BINARY, []),
    "california.csv": ("median_house_value", Task.NUMERIC, []),
    "bike.csv": ("cnt", Task.NUMERIC, ["instant", "dteday", "casual", "registered"]),
    "king_county.csv": ("price", Task.NUMERIC, ["date"]),
}


def public(folder: Path, *, seed: int) -> Iterator[Table]:
    """Each public table, with its rows shuffled and its prices logged."""
    for file, (target, task, left_out) in PUBLIC.items():
        frame = pd.read_csv(folder / "tables" / file).sample(frac=1, random_state=seed)
        columns = frame.drop(columns=[target, *left_out]).reset_index(drop=True)
        y = frame[target].to_numpy() if task is Task.NUMERIC else pd.factorize(frame[target])[0]
        y = np.log(y) if target == "price" else y
        yield Table(Path(file).stem, columns, y, task, tuple(columns))


def fresh_loss(table: Table, columns: pd.DataFrame, problem: Problem, rows: int) -> float:
    """Of the problem's fold models on `columns`, over the table's rows after the first `rows`."""
    whole = encode(FeatureValues((columns,)))
    seen = [replace(column, versions=(column.versions[0][problem.rows],)) for column in whole]
    models = fit_design(problem, build_design(len(problem.y), [seen])).models
    fresh = build_design(len(columns), [whole]).matrix(0, np.arange(rows, len(columns)))
    return sum(row_losses(table.task, table.y[rows:], m.raw_scores(fresh)).mean() for m in models)
