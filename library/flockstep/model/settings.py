"""LightGBM's settings, scaled to the table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from flockstep.model.design import Column, Design
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task

OBJECTIVES = {Task.NUMERIC: "regression", Task.BINARY: "binary", Task.MULTICLASS: "multiclass"}
MANY_CLASSES = 5
FEW_CATEGORIES = 8
WIDE = 100  # columns, beyond which histograms are quicker to build column by column
LEAST_WEIGHT = 0.25
# Boost further if the loss at about half the usual rounds is this many times the final loss.
STILL_LEARNING = 1.1
FURTHER_PACE, MOST_FURTHER = 4, 2


def checkpoints(problem: Problem) -> tuple[int, ...]:
    """The numbers of boosting rounds among which the held-out loss chooses."""
    if problem.n_classes >= MANY_CLASSES:  # each round costs a tree per class
        return (1, 4, 10, 20, 35, 50)
    return (1, 8, 20, 35, 50, 75, 100)


def further_rounds(stops: Sequence[int], losses: Sequence[float]) -> int:
    """How many rounds to add to the usual ones, from the held-out loss at each of their `stops`.

    The number rises continuously from 0. With a sudden step, a useless feature that happened to
    trigger the extra rounds would be credited with all the loss that they save.
    """
    floor = losses[0] / 100  # a model that is nearly perfect has little left to learn
    fall = (losses[-3] + floor) / (losses[-1] + floor) if floor else 0
    return int(stops[-1] * np.clip(FURTHER_PACE * (fall - STILL_LEARNING), 0, MOST_FURTHER))


def recipe(problem: Problem) -> tuple[object, ...]:
    """All the settings that determine a fit, apart from the columns and the folds."""
    further = STILL_LEARNING, FURTHER_PACE, MOST_FURTHER
    return _for_table(problem), checkpoints(problem), further, FEW_CATEGORIES, LEAST_WEIGHT


def booster_settings(problem: Problem, design: Design) -> dict[str, Any]:
    is_wide = len(design.columns) > WIDE
    return _for_table(problem) | {
        "feature_contri": list(map(_split_weight, design.columns)),
        "force_row_wise": not is_wide,
        "force_col_wise": is_wide,
    }


def _split_weight(column: Column) -> float:
    """Penalise splits on a column of many categories: one of them always looks good by chance."""
    if not column.categorical:
        return 1.0
    n_categories = 1 + np.nanmax(column.versions[0], initial=0)
    return float(np.clip(np.sqrt(FEW_CATEGORIES / n_categories), LEAST_WEIGHT, 1))


def _for_table(problem: Problem) -> dict[str, Any]:
    n_rows = len(problem.y)
    group_rows = int(np.clip(n_rows // 30, 2, 20))
    class_rows = n_rows // max(problem.n_classes, 1)
    group_rows = min(group_rows, max(2, class_rows // 3))  # a leaf can hold one class alone
    return {
        "objective": OBJECTIVES[problem.task],
        "num_class": problem.n_classes if problem.task is Task.MULTICLASS else 1,
        "learning_rate": 0.2 if problem.n_classes >= MANY_CLASSES else 0.1,
        "num_leaves": int(np.clip(np.sqrt(n_rows) / 4, 4, 31)),
        "max_depth": 6,
        "min_data_in_leaf": min(group_rows, max(2, int(np.sqrt(n_rows) / 4))),
        "lambda_l2": 1.0,
        "max_bin": 63 if n_rows < 5000 or class_rows < 500 else 127,
        "min_data_in_bin": 1 if n_rows < 300 else 3,
        "bin_construct_sample_cnt": 50_000,
        "min_data_per_group": group_rows,
        "cat_smooth": min(group_rows, 10),
        "cat_l2": min(group_rows, 10),
        "boost_from_average": False,
        "feature_pre_filter": False,
        "metric": "none",
        "deterministic": True,
        "num_threads": 1,
        "seed": 0,
        "verbosity": -1,
    }
