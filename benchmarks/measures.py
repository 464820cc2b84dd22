"""SHAP, permutation importance and MI against the libraries: same model, same rows, one thread.

    python -m benchmarks.measures [DATA_FOLDER] [--rows 3000 30000 300000]

Our times include reading the model and encoding the rows, but not compiling the kernels.
woodelf-explainer, if it is installed, reads no categorical splits and gets a model without any.
By default it is the only peer at 300,000 rows, where the others take minutes.
"""

import time
import warnings
from argparse import ArgumentParser
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from io import StringIO

import lightgbm as lgb
import numpy as np
import pandas as pd
import shap
from sklearn.feature_selection import mutual_info_classif
from sklearn.inspection import permutation_importance
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table, seconds
from benchmarks.wide_tables import COLUMNS, as_matrix, parse_arguments, wide_table
from flockstep.measures.bins import bin_categories, bin_numbers
from flockstep.measures.information import mutual_information
from flockstep.model.forest.explainer import explainer_for
from flockstep.model.variants import DEPTH, MOST_LEAVES
from flockstep.stats.losses import row_losses
from flockstep.tables.schema import Task
from tests.library.permutations import sklearn_permutations

REPEATS = 5
LARGE = 300_000


def fit(matrix, y, categories, max_depth=6, **size):
    model = lgb.LGBMClassifier(n_estimators=100, max_depth=max_depth, **size, n_jobs=1, verbose=-1)
    return model.fit(matrix, y, categorical_feature=categories)


def our_shap(model, matrix):
    explainer = explainer_for(model.booster_.model_to_string())
    return explainer.shap_values(matrix)[0].T


def our_permutation(model, matrix, y, donors):
    explainer = explainer_for(model.booster_.model_to_string())
    scores = explainer.raw_scores(matrix)
    groups = [[j] for j in range(matrix.shape[1])]
    labels, before = y.repeat(REPEATS), scores.repeat(REPEATS, axis=0)
    losses = [
        row_losses(Task.BINARY, labels, before + change.reshape(-1, 1)).mean()
        for change in explainer.score_changes(matrix, groups, matrix, donors)
    ]
    return np.array(losses) - row_losses(Task.BINARY, y, scores).mean()


def our_mi(matrix, y, categories):
    target, units = bin_categories(y), np.arange(len(y))
    return [
        mutual_information((bin_categories if j in categories else bin_numbers)(x), target, units)
        for j, x in enumerate(matrix.T)
    ]


def woodelf_shap(model, matrix):
    from woodelf import WoodelfExplainer

    frame = pd.DataFrame(matrix, columns=model.booster_.feature_name())
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        return np.asarray(WoodelfExplainer(model.booster_).shap_values(frame))


def race(matrix, measure, peer, ours, theirs, *, same=True):
    start = time.perf_counter()
    expected = theirs()
    their_time = time.perf_counter() - start
    result = ours()
    our_time = seconds(ours)
    gap = f"{np.abs(result - expected).max():.0e}" if same else "another estimator"
    times = f"{their_time:.2f} s", f"{our_time:.3f} s", f"{their_time / our_time:.0f}x"
    return f"{len(matrix):,}", matrix.shape[1], measure, peer, *times, gap


def woodelf_race(matrix, y):
    if find_spec("woodelf"):
        numeric = fit(matrix, y, [])
        woodelf_shap(numeric, matrix[:10])
        yield race(
            *(matrix, "SHAP", "woodelf-explainer"),
            lambda: our_shap(numeric, matrix),
            lambda: woodelf_shap(numeric, matrix),
        )


def shap_race(matrix, measure, model):
    return race(
        *(matrix, measure, "shap.TreeExplainer"),
        lambda: our_shap(model, matrix),
        lambda: shap.TreeExplainer(model).shap_values(matrix),
    )


def all_races(sizes, data):
    for n_rows in sizes:
        for n_columns in (0, COLUMNS):  # the table's own columns, and then widened
            yield from races(*as_matrix(wide_table(n_rows, data, n_columns)))
    if max(sizes) < LARGE:
        yield from woodelf_race(*as_matrix(wide_table(LARGE, data))[:2])


def races(matrix, y, categories):
    model = fit(matrix, y, categories)
    yield shap_race(matrix, "SHAP", model)
    largest = fit(
        matrix, y, categories, num_leaves=MOST_LEAVES, max_depth=DEPTH, min_child_samples=2
    )
    yield shap_race(matrix, f"SHAP, {MOST_LEAVES} leaves", largest)
    yield from woodelf_race(matrix, y)
    yield race(
        *(matrix, "Permutation", "scikit-learn"),
        lambda: our_permutation(model, matrix, y, sklearn_permutations(len(y), REPEATS, seed=0)),
        lambda: permutation_importance(
            model, matrix, y, scoring="neg_log_loss", n_repeats=REPEATS, random_state=0
        )["importances_mean"],
    )
    yield race(
        *(matrix, "MI", "scikit-learn"),
        lambda: our_mi(matrix, y, categories),
        lambda: mutual_info_classif(matrix, y, discrete_features=categories),
        same=False,
    )


def main():
    arguments = parse_arguments(ArgumentParser(description=__doc__))
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        print_table(
            ["Rows", "Columns", "Measure", "Peer", "Peer's time", "Ours", "Ratio", "Largest gap"],
            all_races(arguments.rows, arguments.data),
        )


if __name__ == "__main__":
    main()
