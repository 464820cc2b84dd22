"""Flag people who may not be reading. A flag is for the owner to look at; it excludes nobody."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, Literal, NamedTuple

_FEWEST_ANSWERS = 10
_UNREADABLE_SECONDS = 0.35  # about the time that it takes to react, with none left to look
_SPEEDING = 1 / 3  # of the time that others take
_ONE_BUTTON = 0.95
_UNLIKELY = 1e-3


class TimedAnswer(NamedTuple):
    question: Any
    item: Any
    person: Any
    answer: Any
    seconds: float | None  # None where one answer cannot be timed, as in a grid


@dataclass(frozen=True)
class Flag:
    person: Any
    kind: Literal["speeder", "one-button"]
    reason: str


def flag_people(answers: Sequence[TimedAnswer]) -> list[Flag]:
    """Each person is compared with the others who answered the same questions."""
    return [*_speeders(answers), *_one_button(answers)]


def _speeders(answers: Sequence[TimedAnswer]) -> Iterator[Flag]:
    times: defaultdict[Any, defaultdict[Any, list[float]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        if answer.seconds is not None:
            times[answer.person][answer.question].append(answer.seconds)
    # One pace per person and question, or a speeder's many answers would set the norm.
    paces: defaultdict[Any, list[float]] = defaultdict(list)
    for by_question in times.values():
        for question, seconds in by_question.items():
            paces[question].append(median(seconds))
    for ranked in paces.values():
        ranked.sort()

    for person, by_question in times.items():
        own: list[float] = []
        usual: list[float] = []
        for question, seconds in by_question.items():
            own += seconds
            if len(paces[question]) > 1:
                usual += [_median_without(paces[question], median(seconds))] * len(seconds)
        if len(own) < _FEWEST_ANSWERS:
            continue
        took = f"Takes {median(own):.1f} s an answer"
        if usual and median(own) < _SPEEDING * median(usual):
            yield Flag(person, "speeder", f"{took}, where others take {median(usual):.1f} s.")
        elif median(own) < _UNREADABLE_SECONDS:
            yield Flag(person, "speeder", f"{took}, too little to look at an item.")


def _median_without(ranked: list[float], own: float) -> float:
    position = bisect_left(ranked, own)
    middle = (len(ranked) - 2) // 2, (len(ranked) - 1) // 2
    return sum(ranked[place + (place >= position)] for place in middle) / 2


def _one_button(answers: Sequence[TimedAnswer]) -> Iterator[Flag]:
    """Always saying no is right for a rare trait, so the habit must be unlikely for others."""
    given: defaultdict[Any, defaultdict[Any, Counter[Any]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    everyone: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
    for answer in answers:
        given[answer.person][answer.question][answer.answer] += 1
        everyone[answer.question][answer.answer] += 1

    for person, by_question in given.items():
        own = sum(by_question.values(), Counter[Any]())
        button, presses = own.most_common(1)[0]
        share = presses / own.total()
        if own.total() < _FEWEST_ANSWERS or share < _ONE_BUTTON:
            continue
        compared, expected = 0, 0.0
        for question, tally in by_question.items():
            others = everyone[question] - tally
            if others.total() >= _FEWEST_ANSWERS:
                compared += tally.total()
                expected += tally.total() * (others[button] + 1) / (others.total() + 2)
        if compared and _chance_of_habit(share, expected / compared, compared) < _UNLIKELY:
            yield Flag(
                person,
                "one-button",
                f"Gave the same answer {presses} times out of {own.total()}; others give it "
                f"{expected / compared:.0%} of the time.",
            )


def _chance_of_habit(share: float, usual: float, count: int) -> float:
    """Chernoff's bound on giving an answer this often, for someone who is like the others."""
    if share <= usual:
        return 1.0
    divergence = sum(p * math.log(p / q) for p, q in ((share, usual), (1 - share, 1 - usual)) if p)
    return math.exp(-count * divergence)
