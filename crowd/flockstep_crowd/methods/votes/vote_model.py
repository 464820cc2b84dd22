"""Estimate items' true answers and people's reliability from each other, by EM-style iteration.

    log P(truth = k) = log share[k] + sum over the item's votes of log P(vote | k, person)

Two models give P(vote | k, person). The simple one has one accuracy for each person. Dawid and
Skene's has a confusion matrix, which also learns a bias towards one answer. But with few
votes on an item, it treats a mistake that two people share as the truth. So the two are mixed.

All of one person's votes for one answer have the same weight, so they are handled together, as a
*cell*. Arrays have the possible true answers on their first axis, and items, cells or people on
their second.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep_crowd.methods.votes.stopping import ORDINARY

_ROUNDS = 20
_CONVERGED = 1e-3  # the mean change in a probability
_ACCURACY_PRIOR = 4  # pseudo-counts that shrink a person's accuracy towards the crowd's
_CONFUSION_PRIOR = 3  # and each row of their confusion matrix towards that accuracy
_EVEN_MIX = 12  # the number of other votes on an item at which the two models count equally
_CORRELATION = 0.3  # between people's mistakes on an item, since some items are just hard
_TRACK_RECORD = 10  # checked votes, before a person's reliability may break a tie
_TIE_MARGIN = 0.05  # in log-odds

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]


class VoteModel:
    """Items, people and answers are numbered from 0. `gold` maps items to their true answers."""

    def __init__(self, item: Codes, person: Codes, answer: Codes, gold: dict[int, int]) -> None:
        k = max([int(answer.max()), *gold.values()]) + 1
        n_items, n_people = int(item.max()) + 1, int(person.max()) + 1
        self.item = item
        self.counts = np.bincount(answer * n_items + item, minlength=k * n_items).reshape(k, -1)
        self.n_votes = self.counts.sum(axis=0)
        self.gold_items = np.array(list(gold), dtype=np.intp)
        self.gold_truth = np.arange(k)[:, None] == np.array(list(gold.values()))

        # A lone vote agrees with itself, which says nothing about the voter.
        self.checked = self.n_votes > 1
        self.checked[self.gold_items] = True
        self.cell, keys = pd.factorize(person * k + answer)
        self.person = keys // k
        self.said = keys % k == np.arange(k)[:, None]
        self.cell_record = np.bincount(self.cell, self.checked[item])
        self.record = np.bincount(self.person, self.cell_record, n_people)

        share = ((self.counts.sum(axis=1) + 1) / (len(item) + k))[:, None]
        self.mix = self._confusion_weight(share)[self.person]
        # The answers' base rates stay at their shares of the votes, since refitting them can
        # collapse to "always no". An answer that nobody gave an item gets no advantage from its
        # base rate, or a lone "yes" to a rare trait would be overruled.
        rarest_given = np.where(self.counts > 0, share, 1).min(axis=0)
        self.log_prior = np.log(np.where(self.counts > 0, share, np.minimum(share, rarest_given)))
        self._believe(self.counts / self.n_votes)
        self._converge()

    def outcome(self) -> tuple[Codes, Floats]:
        """Each item's answer or -1, and probabilities that allow for shared mistakes."""
        tempered = self.truth ** (1 / (1 + _CORRELATION * (self.n_votes - 1)))
        leaders = self.counts == self.counts.max(axis=0)
        unresolved = self._unresolved(leaders)
        tempered[:, unresolved] = leaders[:, unresolved]
        return np.where(unresolved, -1, tempered.argmax(axis=0)), tempered / tempered.sum(axis=0)

    def reliability(self) -> Floats:
        """Balanced accuracy, so always saying no to a rare trait scores about a half."""
        right = _sum_by(self.person, self.cell_truth * self.said)
        seen = _sum_by(self.person, self.cell_truth)
        accuracy = self._accuracy(right.sum(axis=0), self.record)
        by_truth = (right + _CONFUSION_PRIOR * accuracy) / (seen + _CONFUSION_PRIOR)
        return np.asarray(by_truth.mean(axis=0))

    def _converge(self) -> None:
        for _ in range(_ROUNDS):
            simple = self._simple_model()
            evidence = np.log(simple) + self.mix * np.log(self._confusion_model(simple) / simple)
            scores = self.log_prior + self._by_item(evidence)
            odds = np.exp(scores - scores.max(axis=0))
            before = self.truth
            self._believe(odds / odds.sum(axis=0))
            if np.abs(self.truth - before).mean() < _CONVERGED:
                break

    def _believe(self, truth: Floats) -> None:
        """Store these probabilities, and each cell's expected count of every true answer."""
        truth[:, self.gold_items] = self.gold_truth
        self.truth = truth
        others = [np.bincount(self.cell, row.take(self.item)) for row in truth[1:] * self.checked]
        self.cell_truth = np.maximum(np.stack([self.cell_record - sum(others), *others]), 0)

    def _by_item(self, evidence: Floats) -> Floats:
        """Sum the cells' evidence over each item's votes, relative to the first truth."""
        sums = [np.bincount(self.item, row.take(self.cell)) for row in evidence[1:] - evidence[0]]
        return np.stack([np.zeros(len(self.n_votes)), *sums])

    def _own_vote(self) -> Floats:
        """One vote's share of its cell's counts. It is subtracted, as in leave-one-out."""
        return np.asarray(self.cell_truth / np.maximum(self.cell_record, 1))

    def _accuracy(self, right: NDArray[Any], seen: NDArray[Any]) -> Floats:
        all_right = (self.cell_truth * self.said).sum()
        crowd = (all_right + _ACCURACY_PRIOR * ORDINARY) / (self.record.sum() + _ACCURACY_PRIOR)
        return np.asarray((right + _ACCURACY_PRIOR * crowd) / (seen + _ACCURACY_PRIOR))

    def _simple_model(self) -> Floats:
        own = self._own_vote()
        right = np.bincount(self.person, (self.cell_truth * self.said).sum(axis=0))
        accuracy = self._accuracy(
            right[self.person] - (own * self.said).sum(axis=0),
            self.record[self.person] - own.sum(axis=0),
        )
        return np.where(self.said, accuracy, (1 - accuracy) / max(len(self.said) - 1, 1))

    def _confusion_model(self, simple: Floats) -> Floats:
        own = self._own_vote()
        seen = _sum_by(self.person, self.cell_truth)[:, self.person] - own
        return (self.cell_truth - own + _CONFUSION_PRIOR * simple) / (seen + _CONFUSION_PRIOR)

    def _confusion_weight(self, share: Floats) -> Floats:
        """By person. It is higher with more votes an item, or if they rarely give some answer."""
        given = _sum_by(self.person, self.said * np.bincount(self.cell) * 1.0) + 2 * share
        typical = (given / given.sum(axis=0) / share).min(axis=0)
        return np.asarray(1 - typical * _EVEN_MIX / (self.n_votes.mean() - 1 + _EVEN_MIX))

    def _unresolved(self, leaders: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Items that stay tied. Only people's accuracy breaks a tie, never base rates or order."""
        tied = leaders.sum(axis=0) > 1
        tied[self.gold_items] = False
        if not tied.any():
            return np.asarray(tied)
        # Accuracy on tied items depends on the base rates, so those votes are left out of it.
        on_tied = tied[self.item]
        items, cells = self.item[on_tied], self.cell[on_tied]
        people, said = self.person[cells], self.said[:, cells]
        right = np.bincount(self.person, (self.cell_truth * self.said).sum(axis=0))
        right -= np.bincount(people, (self.truth[:, items] * said).sum(axis=0), len(right))
        seen = self.record - np.bincount(people, minlength=len(right))
        accuracy = self._accuracy(right, seen)[people]
        weight = np.log(accuracy / (1 - accuracy) * (len(said) - 1))
        ties, tie = np.unique(items, return_inverse=True)
        support = np.where(leaders[:, ties], _sum_by(tie, weight * said), -np.inf)
        second, first = np.sort(support, axis=0)[-2:]
        proven = np.bincount(tie, seen[people] >= _TRACK_RECORD) > 0
        tied[ties[proven & (first - second > _TIE_MARGIN)]] = False
        return np.asarray(tied)


def _sum_by(groups: Codes, values: Floats) -> Floats:
    """Sum each row of `values` over the groups: (k, n) -> (k, groups)."""
    return np.stack([np.bincount(groups, row) for row in values])
