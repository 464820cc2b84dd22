"""Useless features that arrive beside useful ones, which might carry them in."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.verdicts.streams import submit_in_turn
from flockstep.tables.schema import Task
from tests.support.verdicts import Trials, problem_of

HEADER = ("Case", "Useful accepted", "Useless accepted")
QUESTIONS, WEAK, USELESS = 5, 8, 8

Outcome = tuple[list[bool], list[bool]]  # whether each useful one was accepted, and each useless


def mixtures(rows: int, trials: int, seed: int) -> Iterator[list[str]]:
    cases: dict[str, Callable[[int, np.random.Generator], Outcome]] = {
        "A study": _study,
        "A batch of weak features": _batch,
    }
    for name, case in cases.items():
        outcomes = [case(rows, np.random.default_rng([seed, trial])) for trial in range(trials)]
        counts = map(np.concatenate, zip(*outcomes, strict=True))
        yield [
            f"{name}, {rows:,} rows",
            *(f"{c.sum()} of {len(c)} ({c.mean():.1%})" for c in counts),
        ]


def _study(rows: int, rng: np.random.Generator) -> Outcome:
    """Yes/no questions about two classes, with no baseline. Each is submitted alone."""
    width = QUESTIONS + USELESS
    answers = rng.random((rows, width)) < rng.uniform(0.2, 0.8, width)
    log_odds = answers[:, :QUESTIONS] @ rng.uniform(0.7, 2.2, QUESTIONS)
    y = (log_odds - np.median(log_odds) + rng.logistic(size=rows) > 0).astype(int)
    trials = Trials(pd.DataFrame(index=range(rows)), problem_of(y, Task.BINARY))
    offered = {str(j): column for j, column in enumerate(answers.T)}
    taken = submit_in_turn(trials, offered, rng)
    accepted = [name in taken for name in offered]
    return accepted[:QUESTIONS], accepted[QUESTIONS:]


def _batch(rows: int, rng: np.random.Generator) -> Outcome:
    """Each useful feature's effect is three standard errors of a linear regression."""
    known, *columns = rng.normal(size=(1 + WEAK + USELESS, rows))
    y = known + 3 / rows**0.5 * np.sum(columns[:WEAK], axis=0) + rng.normal(size=rows)
    trials = Trials(pd.DataFrame({"known": known}), problem_of(y, Task.NUMERIC))
    accepted = [verdict.status == "accepted" for verdict in trials.batch(columns).verdicts]
    return accepted[:WEAK], accepted[WEAK:]
