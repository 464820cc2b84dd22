"""Turn votes into answers, weighing each person by how reliable they seem.

    log P(truth = k) = log share[k] + sum over the item's votes of log P(vote | k, person)

Two models give P(vote | k, person). The simple one has one accuracy for each person. Dawid and
Skene's has a confusion matrix, which also learns a leaning towards one answer; but with few
votes on an item it takes a mistake that two people share for the truth. Their logarithms are
mixed, and the truths and the people are estimated from each other in turn.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep_crowd.labels.stopping import ORDINARY
from flockstep_crowd.labels.votes import Vote
from flockstep_platform.errors import InputError

MAX_VOTES_TIMES_ANSWERS = 30_000_000

_ROUNDS = 20
_CONVERGED = 1e-3
_ACCURACY_PRIOR = 4  # imagined votes that pull a person's accuracy towards the crowd's
_CONFUSION_PRIOR = 3  # and each row of their confusion matrix towards that accuracy
_EVEN_MIX = 12  # the number of other votes on an item at which the two models count equally
_TRACK_RECORD = 10  # checked votes, before a person's reliability may break a tie
_TIE_MARGIN = 0.05  # in log-odds

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Consensus:
    answers: dict[Any, Any]  # by item, in order of first vote; None where the votes are tied
    confidence: dict[Any, float]  # by item: the probability of its likeliest answer
    reliability: dict[Any, float]  # by person: their chance of being right, averaged over truths
    choices: tuple[Any, ...]
    probabilities: Floats  # (choices, items)

    def probability(self, answer: Any) -> dict[Any, float]:
        """Each item's probability of this answer."""
        if answer not in self.choices:
            return dict.fromkeys(self.answers, 0.0)
        row = self.probabilities[self.choices.index(answer)]
        return dict(zip(self.answers, row.tolist(), strict=True))


def aggregate(votes: Sequence[Vote], *, gold: Mapping[Any, Any] | None = None) -> Consensus:
    """Aggregate one question's votes. `gold` gives the items whose answer is known."""
    items, people, answers = zip(*votes, strict=True) if votes else ((), (), ())
    return aggregate_columns(items, people, answers, gold=gold)


def aggregate_columns(
    items: Sequence[Any],
    people: Sequence[Any],
    answers: Sequence[Any],
    *,
    gold: Mapping[Any, Any] | None = None,
) -> Consensus:
    """The same for votes that are held as three columns."""
    if len(items) == 0:
        return Consensus({}, {}, {}, (), np.zeros((0, 0)))
    item_codes, item = _encode(items)
    person_codes, person = _encode(people)
    known = {item_codes[key]: value for key, value in (gold or {}).items() if key in item_codes}
    answer_codes, answer = _encode(answers, known.values())
    if len(answer) * len(answer_codes) > MAX_VOTES_TIMES_ANSWERS:
        raise InputError(
            f"{len(answer):,} votes with {len(answer_codes):,} different answers are too many: "
            f"their product may be up to {MAX_VOTES_TIMES_ANSWERS:,}. Votes should be choices "
            "from a list, not free text."
        )
    fit = _Fit(item, person, answer, {i: answer_codes[value] for i, value in known.items()})
    fit.converge()
    choices = tuple(answer_codes)
    winners = [None if code < 0 else choices[code] for code in fit.winners().tolist()]
    return Consensus(
        answers=dict(zip(item_codes, winners, strict=True)),
        confidence=dict(zip(item_codes, fit.truth.max(axis=0).tolist(), strict=True)),
        reliability=dict(zip(person_codes, fit.reliability().tolist(), strict=True)),
        choices=choices,
        probabilities=fit.truth,
    )


def _encode(values: Sequence[Any], extra: Iterable[Any] = ()) -> tuple[dict[Any, int], Codes]:
    codes = {value: code for code, value in enumerate(dict.fromkeys([*values, *extra]))}
    return codes, np.fromiter(map(codes.__getitem__, values), np.intp, len(values))


def _sum_by(groups: Codes, values: Floats, size: int = 0) -> Floats:
    """Sum each row of `values` over the groups: (k, n) -> (k, groups)."""
    return np.stack([np.bincount(groups, row, size) for row in values])


class _Fit:
    """Arrays have the possible truth on their first axis, and votes or items on their second."""

    def __init__(self, item: Codes, person: Codes, answer: Codes, gold: dict[int, int]) -> None:
        self.item, self.person, self.answer = item, person, answer
        self.n_answers = k = max([int(answer.max()), *gold.values()]) + 1
        self.said = answer == np.arange(k)[:, None]
        self.counts = _sum_by(item, self.said.astype(np.float64))
        self.cell = np.unique(person * k + answer, return_inverse=True)[1]
        self.gold_items = np.array(list(gold), dtype=np.intp)
        self.gold_truth = np.arange(k)[:, None] == np.array(list(gold.values()))

        # A lone vote agrees with itself, which says nothing about the voter.
        self.checked = ((self.counts.sum(axis=0) > 1)[item] | np.isin(item, self.gold_items)) * 1.0
        self.record = np.bincount(person, self.checked)

        share = (self.counts.sum(axis=1) + 1) / (len(item) + k)
        self.mix = self._confusion_weight(share)[person]
        # The shares stay as voted: refitting them can slide to "always no". And an answer that
        # nobody gave gets no head start, or a lone "yes" to a rare trait would be overruled.
        rarest_given = np.where(self.counts > 0, share[:, None], 1).min(axis=0)
        self.log_prior = np.log(
            np.where(self.counts > 0, share[:, None], np.minimum(share[:, None], rarest_given))
        )
        self.truth = self._with_gold(self.counts / self.counts.sum(axis=0))

    def converge(self) -> None:
        for _ in range(_ROUNDS):
            belief = self._belief()
            simple = self._simple_model(belief)
            confusion = self._confusion_model(belief, simple)
            evidence = np.log(simple) + self.mix * np.log(confusion / simple)
            scores = self.log_prior + _sum_by(self.item, evidence)
            odds = np.exp(scores - scores.max(axis=0))
            before, self.truth = self.truth, self._with_gold(odds / odds.sum(axis=0))
            if np.abs(self.truth - before).max() < _CONVERGED:
                break

    def winners(self) -> Codes:
        """Each item's answer, or -1. Only people's records break a tie, never the shares."""
        if self.n_answers == 1:
            return self.truth.argmax(axis=0)
        second, best = np.argsort(self.truth, axis=0)[-2:]
        items = np.arange(len(best))
        support = _sum_by(self.item, np.log(self._simple_model(self._belief())))
        proven = np.bincount(self.item, self.record[self.person] >= _TRACK_RECORD) > 0
        broken = proven & (np.abs(support[best, items] - support[second, items]) > _TIE_MARGIN)
        tied = (self.counts[best, items] == self.counts.max(axis=0)) & (
            self.counts[best, items] == self.counts[second, items]
        )
        tied[self.gold_items] = False
        unresolved = np.flatnonzero(tied & ~broken)
        leaders = self.counts[:, unresolved] == self.counts[:, unresolved].max(axis=0)
        self.truth[:, unresolved] = leaders / leaders.sum(axis=0)
        best[unresolved] = -1
        return best

    def reliability(self) -> Floats:
        """Each truth counts equally, so always saying no to a rare trait scores about a half."""
        belief = self._belief()
        right = _sum_by(self.person, belief * self.said)
        accuracy = self._accuracy(right.sum(axis=0), self.record, right.sum())
        by_truth = (right + _CONFUSION_PRIOR * accuracy) / (
            _sum_by(self.person, belief) + _CONFUSION_PRIOR
        )
        return np.asarray(by_truth.mean(axis=0))

    def _belief(self) -> Floats:
        return np.take(self.truth, self.item, axis=1) * self.checked

    def _accuracy(self, right: Floats, seen: Floats, all_right: float) -> Floats:
        crowd = (all_right + _ACCURACY_PRIOR * ORDINARY) / (self.record.sum() + _ACCURACY_PRIOR)
        return np.asarray((right + _ACCURACY_PRIOR * crowd) / (seen + _ACCURACY_PRIOR))

    def _simple_model(self, belief: Floats) -> Floats:
        """In both models, a vote is weighed by the person's other votes, never by itself."""
        right = (belief * self.said).sum(axis=0)
        accuracy = self._accuracy(
            np.bincount(self.person, right)[self.person] - right,
            self.record[self.person] - self.checked,
            right.sum(),
        )
        return np.where(self.said, accuracy, (1 - accuracy) / max(self.n_answers - 1, 1))

    def _confusion_model(self, belief: Floats, simple: Floats) -> Floats:
        same_answer = np.take(_sum_by(self.cell, belief), self.cell, axis=1) - belief
        any_answer = np.take(_sum_by(self.person, belief), self.person, axis=1) - belief
        return (same_answer + _CONFUSION_PRIOR * simple) / (any_answer + _CONFUSION_PRIOR)

    def _confusion_weight(self, share: Floats) -> Floats:
        """By person. It grows with the votes on an item, and as a person shuns some answer."""
        others = len(self.item) / self.counts.shape[1] - 1
        given = _sum_by(self.person, self.said.astype(np.float64)) + 2 * share[:, None]
        typical = (given / given.sum(axis=0) / share[:, None]).min(axis=0)
        return np.asarray(1 - typical * _EVEN_MIX / (others + _EVEN_MIX))

    def _with_gold(self, truth: Floats) -> Floats:
        truth[:, self.gold_items] = self.gold_truth
        return truth
