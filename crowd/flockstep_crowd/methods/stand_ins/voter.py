"""The stand-in as a voter: how likely people are to give each answer, for every item.

Two steps, both learned from people's answers alone. A model of the items gives scores, where no
labelled item's score comes from a fit that saw its answer. Then a logistic regression turns those
scores, and a reader's, into chances. A source that foretells nothing gets no weight there.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from flockstep.release.encoding import Floats, encode, learn_outputs
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.stand_ins.learners import fit_trees
from flockstep_crowd.methods.stand_ins.ridge import fit_ridge
from flockstep_crowd.methods.votes.with_model import FIRST_ITEMS

Codes = NDArray[np.intp]

RISK = 0.12  # that a person would disagree, at which it may answer alone
SHARE_MISSED = 0.4  # of a rival answer's usual chance, or a rare one could be lost whole
FEWEST_OF_TWO = 5  # items with each of the two commonest answers
FEWEST_CHECKS = 10
LEAST_AGREEMENT = 0.88  # with people, who slip too

_FOLDS = 5
_CLEARLY = 2  # standard errors
_SMALLEST = 1e-4


@dataclass(frozen=True)
class Record:
    """How it fared against people, on items that it had not learned from."""

    votes: bool
    reason: str
    checked: int = 0  # labelled items that it would have answered alone
    agreed: int = 0


@dataclass(frozen=True)
class Ballot:
    record: Record
    chances: Floats | None = None  # (items, answers); None unless it has earned a vote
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
        return Ballot(Record(False, "The stand-in has nothing to read yet."))
    chances = _calibrated(np.hstack(sources), known, y, k)
    shares = counts / len(y)
    if reading is not None and (unread := np.isnan(reading).all(axis=1)).any():
        # An item that the reader didn't answer must not borrow its confidence.
        chances[unread] = shares if items is None else _calibrated(sources[0], known, y, k)[unread]

    saved = np.log(chances[known, y] / shares[y])
    if saved.mean() <= _CLEARLY * saved.std() / np.sqrt(len(y)):
        return Ballot(
            Record(False, "The stand-in can't foretell people's answers yet, so it has no vote.")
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
        else "The stand-in votes beside people, but its record doesn't yet let it answer alone."
    )
    return Ballot(Record(True, reason, checked, agreed), chances, sure & alone)


def _scores(items: Vectors | pd.DataFrame, known: Codes, outputs: Floats) -> Floats:
    """A column for each answer. The first of two would only mirror the second."""
    outputs = outputs[:, 1:] if outputs.shape[1] == 2 else outputs
    if not isinstance(items, pd.DataFrame):
        ridge = fit_ridge(items[known], outputs)
        scores = ridge.scores(items)
        scores[known] = ridge.left_out
        return _scaled(scores)
    reads = learn_outputs(items.iloc[known])
    inputs, scores = encode(items, reads), np.zeros((len(items), outputs.shape[1]))
    held_out = np.zeros(outputs.shape)
    for train, test in _folds(len(known)):
        for answer, said in enumerate(outputs.T):
            chances = fit_trees(inputs[known[train]], said[train] > 0, reads).chances(inputs)
            scores[:, answer] += chances / _FOLDS
            held_out[test, answer] = chances[known[test]]
    scores[known] = held_out
    return _scaled(scores)


def _reader_scores(reading: Floats) -> Floats:
    return _scaled(np.log(np.clip(reading, _SMALLEST / 10, 1)))


def _scaled(scores: Floats) -> Floats:
    """To mean 0 and deviation 1. What is missing becomes the mean."""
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
    return list(KFold(_FOLDS, shuffle=True, random_state=0).split(np.arange(n)))
