"""The stand-in as a voter: how likely people are to give each answer, for every item.

Two steps, both learned from people's answers alone. A model of the items gives out-of-fold scores.
Then a logistic regression calibrates those scores, and a reader's, into probabilities. A source
that predicts nothing gets no weight there.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from flockstep.compute.threads import parallel_map
from flockstep.release.encoding import Floats, encode, learn_outputs
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.stand_ins.learners import fit_trees
from flockstep_crowd.methods.stand_ins.ridge import fit_ridge
from flockstep_crowd.methods.votes.with_model import FIRST_ITEMS

Codes = NDArray[np.intp]

RISK = 0.12  # it answers alone only if a person is at most this likely to disagree
SHARE_MISSED = 0.4  # and each other answer is under this share of its base rate
FEWEST_OF_TWO = 5  # items with each of the two commonest answers
FEWEST_CHECKS = 10
LEAST_AGREEMENT = 0.88  # with people, who make mistakes too

_FOLDS = 5
_MANY_LABELS = 2000  # above this, half of the labelled items are plenty, so two folds are used
_CLEARLY = 2  # standard errors
_SMALLEST = 1e-4


@dataclass(frozen=True)
class Record:
    """How well it agreed with people, on items that it had not learned from."""

    votes: bool
    reason: str
    checked: int = 0  # labelled items that it would have answered alone
    agreed: int = 0


@dataclass(frozen=True)
class Ballot:
    record: Record
    chances: Floats | None = None  # (items, answers); None unless it is good enough to vote
    sure: NDArray[np.bool_] | None = None  # where it may answer alone


def cast_ballot(
    items: Vectors | pd.DataFrame | None, reading: Floats | None, given: Codes, vital: list[bool]
) -> Ballot:
    """`items` are embeddings or columns, and `reading` a reader's chances, with NaN for none.

    `given` numbers people's answers from 0, with -1 for none. `vital` says of each answer whether
    it must be found even if it is rare, which "can't tell" need not be.
    """
    known = np.flatnonzero(given >= 0)
    y, k = given[known], len(vital)
    counts = np.bincount(y, minlength=k)
    if len(y) < FIRST_ITEMS or np.sort(counts)[-2] < FEWEST_OF_TWO:
        needs = f"{FIRST_ITEMS} labelled items, and {FEWEST_OF_TWO} with each of two answers"
        return Ballot(Record(False, f"The stand-in votes once there are {needs}."))
    sources = [] if items is None else [_scores(items, known, np.eye(k)[y][:, counts > 0])]
    sources += [] if reading is None else [_reader_scores(reading)]
    if not sources:
        return Ballot(Record(False, "The items are not embedded yet, so the stand-in has no vote."))
    chances = _calibrated(np.hstack(sources), known, y, k)
    shares = counts / len(y)
    if reading is not None and (unread := np.isnan(reading).all(axis=1)).any():
        # Items that the reader didn't answer get probabilities from a fit without the reader.
        chances[unread] = shares if items is None else _calibrated(sources[0], known, y, k)[unread]

    saved = np.log(chances[known, y] / shares[y])
    if saved.mean() <= _CLEARLY * saved.std() / np.sqrt(len(y)):
        return Ballot(
            Record(False, "The stand-in can't predict people's answers yet, so it has no vote.")
        )
    likeliest = chances.argmax(axis=1)
    rivals = np.where(np.arange(k) == likeliest[:, None], 0, chances)
    ruled_out = (rivals <= SHARE_MISSED * shares)[:, np.array(vital) & (counts > 0)].all(axis=1)
    sure = ruled_out & (rivals.sum(axis=1) <= RISK)
    checked, agreed = int(sure[known].sum()), int((sure[known] & (likeliest[known] == y)).sum())
    alone = checked >= FEWEST_CHECKS and agreed >= LEAST_AGREEMENT * checked
    reason = (
        f"Where the stand-in is sure, it gave people's answer for {agreed:,} of {checked:,} items "
        "that it had not learned from."
        if alone
        else "The stand-in votes beside people, but is not yet accurate enough to answer alone."
    )
    return Ballot(Record(True, reason, checked, agreed), chances, sure & alone)


def _scores(items: Vectors | pd.DataFrame, known: Codes, outputs: Floats) -> Floats:
    """Out-of-fold scores, with a column for each answer. Two answers need only one."""
    outputs = outputs[:, 1:] if outputs.shape[1] == 2 else outputs
    if not isinstance(items, pd.DataFrame):
        ridge = fit_ridge(items[known], outputs)
        scores = ridge.scores(items)
        scores[known] = ridge.left_out
        return _scaled(scores)
    reads = learn_outputs(items.iloc[known])
    inputs, scores = encode(items, reads), np.zeros((len(items), outputs.shape[1]))
    unknown = np.setdiff1d(np.arange(len(items)), known)
    folds = _folds(len(known))

    def predict(fold: tuple[Codes, Codes]) -> Floats:
        train, wanted = fold[0], inputs[np.concatenate([known[fold[1]], unknown])]
        models = (fit_trees(inputs[known[train]], said[train] > 0, reads) for said in outputs.T)
        return np.column_stack([model.chances(wanted) for model in models])

    for (_, test), chances in zip(folds, parallel_map(predict, folds), strict=True):
        scores[known[test]] = chances[: len(test)]
        scores[unknown] += chances[len(test) :] / len(folds)
    return _scaled(scores)


def _reader_scores(reading: Floats) -> Floats:
    return _scaled(np.log(np.clip(reading, _SMALLEST / 10, 1)))


def _scaled(scores: Floats) -> Floats:
    """Standardise each column, and fill missing values with 0."""
    frame = pd.DataFrame(scores)
    return ((frame - frame.mean()) / frame.std().clip(lower=1e-9)).fillna(0).to_numpy()


def _calibrated(scores: Floats, known: Codes, y: Codes, k: int) -> Floats:
    def fitted(train: Codes) -> Floats:
        chances = np.full((len(scores), k), _SMALLEST)
        if len(answers := np.unique(y[train])) == 1:
            chances[:, answers] = 1
        else:
            model = LogisticRegression(C=3).fit(scores[known[train]], y[train])
            chances[:, answers] += model.predict_proba(scores)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    chances = fitted(np.arange(len(y)))
    for train, test in _folds(len(y)):
        chances[known[test]] = fitted(train)[known[test]]
    return chances


def _folds(n: int) -> list[tuple[Codes, Codes]]:
    folds = _FOLDS if n <= _MANY_LABELS else 2
    return list(KFold(folds, shuffle=True, random_state=0).split(np.arange(n)))
