"""A model that answers one question for items that nobody has labelled.

It learns from people's answers alone. It is never given the target, so its answers can be
scored as a feature like any other. They are model-labelled, and must be shown as such.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from flockstep.compute.threads import parallel_map
from flockstep.model.design import Floats, encode
from flockstep.model.values import FeatureValues
from flockstep.stats.estimates import Z_95
from flockstep_crowd.methods.language.passages import Passages
from flockstep_crowd.methods.language.vectors import Vectors, centred, distinct, unit
from flockstep_crowd.methods.stand_ins.ridge import fit_ridge

FEWEST_OF_EACH = 8
GOOD_AUC = 0.8
GOOD_LOW = 0.7  # of the interval

_FOLDS = 5
_TOPICS = 256
_MOST_CLAUSES = 20_000  # that topics are learned from
_COMMON_CATEGORIES = 20


@dataclass(frozen=True)
class StandIn:
    labelled: int
    usable: bool
    reason: str
    auc: float | None = None  # cross-validated, with its 95% interval
    low: float | None = None
    high: float | None = None
    probabilities: Floats | None = None  # of yes, for every item; publish them only if usable


def train_stand_in(items: Passages | Vectors | pd.DataFrame, answers: Floats) -> StandIn:
    """`items` are all items: texts, embeddings or columns. Answers are 1, 0 or NaN for unknown."""
    known = np.flatnonzero(~np.isnan(answers))
    y = answers[known] > 0.5
    yes, no = int(y.sum()), int((~y).sum())
    too_few = (
        f"A stand-in needs {FEWEST_OF_EACH} items answered yes and {FEWEST_OF_EACH} answered "
        f"no. So far there are {yes} and {no}."
    )
    if min(yes, no) == 0:
        return StandIn(len(known), usable=False, reason=too_few)

    learn = _forest if isinstance(items, pd.DataFrame) else _linear
    inputs = _inputs(items)
    seen = inputs[known]
    probabilities = learn(seen, y, inputs)
    if min(yes, no) < FEWEST_OF_EACH:
        return StandIn(len(known), usable=False, reason=too_few, probabilities=probabilities)

    held_out = np.zeros(len(y))
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(seen, y))
    guessed = parallel_map(lambda fold: learn(seen[fold[0]], y[fold[0]], seen[fold[1]]), folds)
    held_out[np.concatenate([test for _, test in folds])] = np.concatenate(guessed)
    auc = float(roc_auc_score(y, held_out))
    low, high = _auc_interval(auc, yes, no)
    usable = auc >= GOOD_AUC and low >= GOOD_LOW
    quality = f"AUC {auc:.2f} ({low:.2f} to {high:.2f}) on {len(y):,} items it had not seen"
    return StandIn(
        labelled=len(known),
        usable=usable,
        reason=f"The stand-in follows people's answers well: {quality}."
        if usable
        else f"The stand-in is not good enough to use: {quality}. More answers may help.",
        auc=auc,
        low=low,
        high=high,
        probabilities=probabilities,
    )


def _inputs(items: Passages | Vectors | pd.DataFrame) -> Vectors:
    """Nothing here reads an answer, so it may use every item and stay outside the folds."""
    if isinstance(items, pd.DataFrame):
        return _table_inputs(items)
    if isinstance(items, Passages):
        return np.hstack([_standardised(_topic_matches(items)), _standardised(items.whole) / 2])
    return _standardised(items)


def _topic_matches(passages: Passages) -> Vectors:
    """For each of the topics that clauses fall into, how close a text's closest clause comes."""
    clauses = centred(passages.clauses)
    step = len(clauses) // _MOST_CLAUSES + 1
    sample = distinct(clauses[::step])[0]
    topics = KMeans(min(_TOPICS, len(sample)), init="random", n_init=1, max_iter=10, random_state=0)
    return np.maximum.reduceat(
        clauses @ unit(topics.fit(sample).cluster_centers_).T, passages.starts
    )


def _standardised(vectors: Vectors) -> Vectors:
    around_mean = vectors - vectors.mean(axis=0)
    return np.asarray(around_mean / (np.sqrt((around_mean**2).sum(axis=1).mean()) or 1))


def _table_inputs(table: pd.DataFrame) -> Vectors:
    """Numbers as ranks, with unknown below them all; a column for each common category."""
    inputs: list[Vectors] = [np.zeros(len(table))]
    for column in encode(FeatureValues((table,))):
        values = column.for_fold(0)
        if column.categorical:
            inputs += [(values == code) * 1.0 for code in np.unique(values)[:_COMMON_CATEGORIES]]
        else:
            inputs.append(pd.Series(values).rank(pct=True).fillna(-0.25).to_numpy())
    return np.column_stack(inputs)


def _linear(inputs: Vectors, y: NDArray[np.bool_], asked: Vectors) -> Floats:
    """Ridge scores, turned into probabilities by how its leave-one-out scores fared."""
    ridge = fit_ridge(inputs, y[:, None] * 1.0)
    spread = ridge.left_out.std() or 1.0
    curve = LogisticRegression().fit(ridge.left_out / spread, y)
    slope = max(curve.coef_.item(), 0.01)  # where it learned nothing, chance must not flip it
    return np.asarray(expit(curve.intercept_ + slope * ridge.scores(asked)[:, 0] / spread))


def _forest(inputs: Vectors, y: NDArray[np.bool_], asked: Vectors) -> Floats:
    forest = ExtraTreesClassifier(60, max_features=0.5, min_samples_leaf=2, random_state=0)
    return np.asarray(forest.fit(inputs, y).predict_proba(asked)[:, 1])


def _auc_interval(auc: float, yes: int, no: int) -> tuple[float, float]:
    """Every true AUC that could have given this one, by Hanley and McNeil's variance.

    Unlike auc ± 2 errors, it stays wide when a small sample happens to be ranked perfectly.
    """
    true = np.linspace(0, 1, 1001)
    others = (yes + no) / 2 - 1
    overlap = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
    error = np.sqrt(true * (1 - true) * overlap / (yes * no))
    plausible = true[np.abs(true - auc) <= Z_95 * error]
    return float(plausible.min(initial=auc)), float(plausible.max(initial=auc))
