"""Find the pairs of features that interact: their effects are not additive.

Replace a row's value of A, of B, and of both with other rows' values, and note the changes in the
raw score. If A and B don't interact, d = change(both) - change(A) - change(B) is 0. The mean of d²
/ 4 is the variance due to their interaction (Liu and Owen's superset importance).
"""

from itertools import combinations

import numpy as np

from flockstep.predicting.out_of_fold import Fitted

CANDIDATES = 12
ROWS = 1000
REPEATS = 4
LEAST_SHARE = 0.001
MAX_PAIRS = 8


def strongest_interactions(fitted: Fitted) -> list[tuple[int, int, float]]:
    """The strongest pairs of important features: their positions, and share of the variance."""
    groups = fitted.design.groups
    weights = np.abs(fitted.by_feature(fitted.sample_shap)).mean(axis=(0, 2))
    leading = np.argsort(-weights, kind="stable")[:CANDIDATES].tolist()
    rows, rng = fitted.sample[:ROWS], np.random.default_rng(0)
    totals = dict.fromkeys(combinations(range(len(leading)), 2), 0.0)
    for k, places, matrix in fitted.by_fold(rows):
        pool = fitted.design.matrix(k, rows)
        chosen = [list(groups[feature]) for feature in leading]
        for columns in chosen:  # so that A and B come from different rows
            pool[:, columns] = rng.permutation(pool[:, columns])
        donors = rng.integers(len(pool), size=(len(places), REPEATS))
        changes = fitted.explainers[k].score_changes
        alone = changes(matrix, chosen, pool, donors)
        for a, b in totals:
            both = changes(matrix, [chosen[a] + chosen[b]], pool, donors)[0]
            totals[a, b] += float(((both - alone[a] - alone[b]) ** 2).sum()) / (4 * REPEATS)
    variance = float(fitted.scores[rows].var(axis=0).sum()) * len(rows) or 1.0
    shares = [(leading[a], leading[b], total / variance) for (a, b), total in totals.items()]
    shares.sort(key=lambda pair: -pair[2])
    return [pair for pair in shares[:MAX_PAIRS] if pair[2] >= LEAST_SHARE]
