"""A model that answers one question for items that nobody has labelled.

It learns from people's answers alone. It is never given the target, so its answers can be
scored as a feature like any other. They are model-labelled, and must be shown as such.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from flockstep.compute.threads import parallel_map
from flockstep.release.encoding import Floats, encode, learn_outputs
from flockstep.stats.intervals import auc_interval
from flockstep.stats.sampling import Rows
from flockstep_crowd.methods.language.passages import Passages
from flockstep_crowd.methods.language.vectors import Vectors, centred, distinct, unit
from flockstep_crowd.methods.stand_ins.learners import Model, fit_trees, fit_weights

FEWEST_OF_EACH = 8
GOOD_AUC = 0.8
GOOD_LOW = 0.7  # of the interval

_FOLDS = 5
_TOPICS = 256
_MOST_CLAUSES = 20_000  # that topics are learned from


@dataclass(frozen=True)
class Quality:
    labelled: int
    usable: bool
    reason: str
    auc: float | None = None  # cross-validated, with its 95% interval
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Trained:
    """Publish its answers only if its quality is usable."""

    quality: Quality
    model: Model | None = None
    probabilities: Floats | None = None  # of yes, for every item
    held_out: Floats | None = None  # the same, but out of fold for the labelled items
    judged: Rows | None = None  # the items that `quality` was measured on


def train_stand_in(
    items: Passages | Vectors | pd.DataFrame,
    answers: Floats,
    *,
    typical: NDArray[np.bool_] | None = None,
) -> Trained:
    """`items` are all items: texts, embeddings or columns. Answers are 1, 0 or NaN for unknown.

    Where people were mostly asked about hard items, `typical` marks those drawn at random.
    """
    known = np.flatnonzero(~np.isnan(answers))
    y = answers[known] > 0.5
    yes, no = _yes_and_no(y)
    lacking = too_few(yes, no)
    if isinstance(items, pd.DataFrame) and items.columns.empty:
        blind = "None of the columns that people saw is still available to a stand-in."
        return Trained(Quality(len(known), usable=False, reason=blind))
    if min(yes, no) == 0:
        return Trained(Quality(len(known), usable=False, reason=lacking))

    reads = learn_outputs(items.iloc[known]) if isinstance(items, pd.DataFrame) else []
    inputs = encode(items, reads) if isinstance(items, pd.DataFrame) else vectors_of(items)
    seen = inputs[known]

    def fit(rows: Rows) -> Model:
        return fit_trees(seen[rows], y[rows], reads) if reads else fit_weights(seen[rows], y[rows])

    model = fit(np.arange(len(y)))
    probabilities = model.chances(inputs)
    if lacking:
        return Trained(Quality(len(known), usable=False, reason=lacking), model, probabilities)

    held_out = probabilities.copy()
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(seen, y))
    guessed = parallel_map(lambda fold: fit(fold[0]).chances(seen[fold[1]]), folds)
    held_out[known[np.concatenate([test for _, test in folds])]] = np.concatenate(guessed)
    judged = known
    if typical is not None and not too_few(*_yes_and_no(y[typical[known]])):
        judged = known[typical[known]]
    said = answers[judged] > 0.5
    quality = _judge(float(roc_auc_score(said, held_out[judged])), *_yes_and_no(said))
    return Trained(quality, model, probabilities, held_out, judged)


def _yes_and_no(y: NDArray[np.bool_]) -> tuple[int, int]:
    return int(y.sum()), int((~y).sum())


def too_few(yes: int, no: int) -> str:
    """Why so many answers can't train a stand-in. Empty if they can."""
    if min(yes, no) >= FEWEST_OF_EACH:
        return ""
    return (
        f"A stand-in needs {FEWEST_OF_EACH} items answered yes and {FEWEST_OF_EACH} answered "
        f"no. So far there are {yes} and {no}."
    )


def _judge(auc: float, yes: int, no: int) -> Quality:
    interval = auc_interval(auc, yes, no)
    return quality_of(auc, interval.low, interval.high, yes + no)


def quality_of(auc: float, low: float, high: float, labelled: int) -> Quality:
    usable = auc >= GOOD_AUC and low >= GOOD_LOW
    found = f"AUC {auc:.2f} ({low:.2f} to {high:.2f}) on {labelled:,} items it had not seen"
    reason = (
        f"The stand-in follows people's answers well: {found}."
        if usable
        else f"The stand-in is not good enough to use: {found}. More answers may help."
    )
    return Quality(labelled, usable, reason, auc, low, high)


def vectors_of(items: Passages | Vectors) -> Vectors:
    """The inputs of the model. They are unsupervised, so they are made once from all items."""
    if isinstance(items, Passages):
        return np.hstack([_standardised(_topic_matches(items)), _standardised(items.whole) / 2])
    return items


def _topic_matches(passages: Passages) -> Vectors:
    """(texts, topics): the highest cosine between a text's clauses and each k-means centre."""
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
