"""Flag people who may not be reading. A flag is for the owner to look at; it excludes nobody."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import rel_entr

_FEWEST_ANSWERS = 10
_UNREADABLE_SECONDS = 0.35  # about a person's reaction time, which leaves none to look
_SPEEDING = 1 / 3  # of the time that others take
_ONE_BUTTON = 0.95  # the share of a person's answers that are the same
_UNLIKELY = 1e-3


@dataclass(frozen=True)
class Flag:
    person: Any
    kind: Literal["speeder", "one-button"]
    reason: str


def flag_people(labels: pd.DataFrame) -> list[Flag]:
    """Each person is compared with the others who answered the same questions.

    `labels` has the columns `question`, `person`, `answer` and `seconds` (NaN if not timed).
    """
    return [*_speeders(labels), *_one_button(labels)] if len(labels) else []


def _speeders(labels: pd.DataFrame) -> Iterator[Flag]:
    timed = labels[labels["seconds"].notna()]
    if len(timed) < _FEWEST_ANSWERS:
        return
    # Each person counts once for a question, or a speeder's many answers would set the norm.
    paces = timed.groupby(["question", "person"])["seconds"].agg(["median", "size"])
    others = paces["median"].groupby("question").transform(_median_of_others)
    persons = others.index.get_level_values("person")
    for_each_label = pd.Series(others.to_numpy(), persons).repeat(paces["size"].tolist())
    people = timed.groupby("person")["seconds"].agg(["median", "size"])
    people["usual"] = for_each_label.groupby("person").median()

    for person, own, answers, usual in people.itertuples():
        if answers < _FEWEST_ANSWERS:
            continue
        took = f"Takes {own:.1f} s an answer"
        if own < _SPEEDING * usual:
            yield Flag(person, "speeder", f"{took}, where others take {usual:.1f} s.")
        elif own < _UNREADABLE_SECONDS:
            yield Flag(person, "speeder", f"{took}, too little to look at an item.")


def _median_of_others(values: "pd.Series[float]") -> NDArray[np.float64]:
    """For each value, the median of all the others. NaN if there are none."""
    if len(values) == 1:
        return np.full(1, np.nan)
    ranked = np.sort(values)
    own = ranked.searchsorted(values)
    low, high = (len(ranked) - 2) // 2, (len(ranked) - 1) // 2
    return np.asarray((ranked[low + (low >= own)] + ranked[high + (high >= own)]) / 2)


def _one_button(labels: pd.DataFrame) -> Iterator[Flag]:
    """Always saying no is right for a rare trait, so only flag what others would hardly do."""
    person, people = labels["person"].factorize()
    question, questions = labels["question"].factorize()
    answer, answers = labels["answer"].factorize()
    counts = np.zeros((len(people), len(questions), len(answers)), np.intp)
    np.add.at(counts, (person, question, answer), 1)
    everyone = counts.sum(axis=0)

    for who, own in zip(people.tolist(), counts, strict=True):
        by_answer = own.sum(axis=0)
        button, presses, total = by_answer.argmax(), by_answer.max(), by_answer.sum()
        if total < _FEWEST_ANSWERS or presses / total < _ONE_BUTTON:
            continue
        others = everyone - own
        compared = own.sum(axis=1) * (others.sum(axis=1) >= _FEWEST_ANSWERS)
        if not compared.any():
            continue
        usual = np.average((others[:, button] + 1) / (others.sum(axis=1) + 2), weights=compared)
        if _chance_of_habit(presses / total, usual, compared.sum()) < _UNLIKELY:
            yield Flag(
                who,
                "one-button",
                f"Gave the same answer {presses} times out of {total}; others give it "
                f"{usual:.0%} of the time.",
            )


def _chance_of_habit(share: float, usual: float, count: int) -> float:
    """Chernoff's bound on giving an answer this often, for someone who is like the others."""
    if share <= usual:
        return 1.0
    return float(np.exp(-count * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))))
