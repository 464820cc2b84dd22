"""The LightGBM variants that the strong model blends, and their training budget.

The budget depends on the table's shape and never on the clock, so results are reproducible.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from flockstep.model.design import Design, Floats
from flockstep.model.settings import booster_settings
from flockstep.release.encoding import MAX_CATEGORIES
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task

Settings = dict[str, Any]

MOST_LEAVES = 63  # the SHAP kernel holds a tree's leaves in the bits of one word
DEPTH = 8
MOST_ROUNDS = 1_200
MOST_TREES = 6_000  # of one variant, where each round costs a tree per class
USUAL_SIZE = 500_000  # about 10,000 rows by 30 columns
FOLDS_SIZE = 200_000  # as many folds are searched as fit in this
HELD_OUT_ROWS = 1_000  # or as many as hold out this many rows, if they fit in LARGE_SIZE
LARGE_SIZE, HUGE_SIZE = 3_000_000, 10_000_000
REPEATS_WORK = 100_000_000  # a budget of size x rounds, for refits with different seeds
MOST_REPEATS = 4
REPEATS_TREES = 2_000
HALF_LIFE = 0.125  # of a row's weight, as a share of the rows


@dataclass(frozen=True)
class Variant:
    settings: Settings
    favours_recent: bool = False

    def row_weights(self, n_rows: int) -> Floats | None:
        """Exponentially decaying weights for rows in time order, with a mean of 1."""
        if not self.favours_recent:
            return None
        weights = 0.5 ** (np.linspace(1, 0, n_rows) / HALF_LIFE)
        return np.asarray(weights / weights.mean())

    def for_refit(self, problem: Problem, design: Design, seed: int) -> Settings:
        """More rows may give a feature more columns, as for a new category."""
        fresh = (
            self.settings["feature_contri"] and booster_settings(problem, design)["feature_contri"]
        )
        return self.settings | {"feature_contri": fresh, "seed": seed}


@dataclass(frozen=True)
class Plan:
    variants: list[Variant]  # they all bin values alike
    rounds: int  # at most
    folds: list[int]  # to tune on: the last ones, which in time order have the most training rows


def plan(problem: Problem, design: Design) -> Plan:
    size, n_rows = _round_size(problem, len(design.columns)), design.n_rows
    rounds = int(MOST_ROUNDS * min(1, USUAL_SIZE / size) ** (1 / 3))
    rounds = min(rounds, MOST_TREES // _outputs(problem))
    quick = booster_settings(problem, design)
    least = quick["min_data_in_leaf"]
    rate = np.clip(0.07 * np.sqrt(n_rows / 5_000), 0.07, 0.11)  # lower suits small tables
    common = quick | {
        "learning_rate": float(np.clip(70 / rounds, rate, 0.2)),
        "max_depth": DEPTH,
        "max_bin": 255 if n_rows // _outputs(problem) >= 2_000 else 63,
        "force_row_wise": False,
        "force_col_wise": True,  # quicker when trees see only some of the columns
    }
    leaves = int(np.clip(np.sqrt(n_rows) / 3, 8, MOST_LEAVES))
    sampled = {
        "num_leaves": leaves,
        "feature_fraction": 0.55 if len(design.columns) > 5 else 1.0,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "min_data_in_leaf": min(least, 5),
        "lambda_l2": 3.0,
        "cat_smooth": min(least, 3),
        "min_data_per_group": min(least, 5),
        "max_cat_threshold": 16,
    }
    one_category_a_split = {
        "num_leaves": min(leaves * 3 // 2, MOST_LEAVES),
        "feature_fraction_bynode": 0.4,
        "min_data_in_leaf": min(least, 5),
        "path_smooth": min(least, 10),
        "max_cat_to_onehot": MAX_CATEGORIES + 2,
        "feature_contri": [],
    }
    random_cuts = {
        "extra_trees": True,
        "min_data_in_leaf": 2,
        "cat_smooth": 2,
        "min_data_per_group": min(least, 3),
        "cat_l2": 3,
        "feature_contri": [],
    }
    deep = random_cuts | {"num_leaves": min(2 * leaves, MOST_LEAVES), "lambda_l2": 5.0}
    shallow = random_cuts | {
        "num_leaves": min(leaves, 10),
        "max_depth": 5,
        "feature_fraction": 0.5,
        "learning_rate": max(common["learning_rate"], 0.1),
    }
    kept = 4 if size < LARGE_SIZE else 2 if size < HUGE_SIZE else 1
    kinds = [sampled, one_category_a_split, deep, shallow][:kept]
    variants = [Variant(common | kind) for kind in kinds]
    if problem.ordered:  # in case the data drifts
        variants.append(Variant(common | sampled, favours_recent=True))
    for_enough_rows = -(-HELD_OUT_ROWS * len(problem.folds) // n_rows)
    n_folds = max(FOLDS_SIZE // size, min(for_enough_rows, LARGE_SIZE // size), 1)
    folds = list(range(len(problem.folds)))[-n_folds:]
    return Plan(variants, rounds, folds)


def repeats(problem: Problem, n_columns: int, rounds: int) -> int:
    """How many fits with different seeds to average, if each takes `rounds` in all."""
    affordable = REPEATS_WORK // (_round_size(problem, n_columns) * rounds)
    return max(1, min(affordable, REPEATS_TREES // (rounds * _outputs(problem)), MOST_REPEATS))


def _round_size(problem: Problem, n_columns: int) -> int:
    """A round's time is roughly in proportion to this. Each row and column has its overheads."""
    return _outputs(problem) * (len(problem.y) + 2_000) * (n_columns + 8)


def _outputs(problem: Problem) -> int:
    return problem.n_classes if problem.task is Task.MULTICLASS else 1
