"""Counting a model's vote beside people's on one item. It is quick, since it runs at each vote."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from flockstep_crowd.methods.votes.stopping import ORDINARY

FIRST_ITEMS = 30  # that people label before a model may vote
AUDIT_EVERY = 10  # people label every tenth item, to check the model
SURE = 0.94  # the probability at which an answer is settled
MOST_RELIABLE = 0.9  # so that one person never settles an item without the model's support
LEAST_CHANCE = 0.01  # so that two people can always outvote it


def is_audited(order: Any) -> Any:
    """Whether people label the item however sure the model is. `order` is a number or an array."""
    return (order < FIRST_ITEMS) | (order % AUDIT_EVERY == 0)


def odds_of(reliability: float | None) -> float:
    """The factor by which this person's vote multiplies the odds of their answer."""
    right = min(max(ORDINARY if reliability is None else reliability, 0.5), MOST_RELIABLE)
    return right / (1 - right)


def joint_answer(
    chances: Mapping[Any, float], answers: Sequence[Any], reliabilities: Sequence[float | None]
) -> tuple[Any, float]:
    """The likeliest answer and its probability, with the model's probabilities as the prior."""
    weights = {answer: max(chances.get(answer, 0), LEAST_CHANCE) for answer in (*chances, *answers)}
    for answer, reliability in zip(answers, reliabilities, strict=True):
        weights[answer] *= odds_of(reliability)
    likeliest = max(weights, key=weights.__getitem__)
    return likeliest, weights[likeliest] / sum(weights.values())


def confirmed(
    chances: Mapping[Any, float], answers: Sequence[Any], reliabilities: Sequence[float | None]
) -> bool:
    """Whether the model's vote settles the answer that leads among people.

    It never overrules them or breaks their tie: those items get another person.
    """
    (leader, most), (_, next_most), *_ = [*Counter(answers).most_common(), (None, 0), (None, 0)]
    likeliest, probability = joint_answer(chances, answers, reliabilities)
    return most > next_most and likeliest == leader and probability >= SURE
