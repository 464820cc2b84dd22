"""Counting a model's vote beside people's on one item. It is quick, since it runs at each vote."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from flockstep_crowd.methods.votes.stopping import ORDINARY

FIRST_ITEMS = 30  # that people label before a model may vote
AUDIT_EVERY = 10
SURE = 0.94
MOST_RELIABLE = 0.9  # so that one person never settles an item without the model's support
LEAST_CHANCE = 0.01  # so that two people can always outvote it


def is_audited(place: int) -> bool:
    """Whether people label the item at this place of a random order, however sure the model is."""
    return place < FIRST_ITEMS or place % AUDIT_EVERY == 0


def joint_answer(
    chances: Mapping[Any, float], answers: Sequence[Any], reliabilities: Sequence[float | None]
) -> tuple[Any, float]:
    """The likeliest answer and its probability, with the model's chances as the prior."""
    weights = {answer: max(chances.get(answer, 0), LEAST_CHANCE) for answer in (*chances, *answers)}
    for answer, reliability in zip(answers, reliabilities, strict=True):
        right = min(max(ORDINARY if reliability is None else reliability, 0.5), MOST_RELIABLE)
        weights[answer] *= right / (1 - right)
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
