"""In time order: features whose effect begins, ends or reverses."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from flockstep.tables.schema import Task
from tests.support.verdicts import Trials, problem_of

HEADER = ("The feature's effect", "Accepted")
DAYS = 150
EFFECTS = {  # its coefficient at each time, which runs from 0 to 1 over the development rows
    "0.4, in the last third": lambda time: 0.4 * (time > 2 / 3),
    "0.2, in the last third": lambda time: 0.2 * (time > 2 / 3),
    "0.4, in the last sixth": lambda time: 0.4 * (time > 5 / 6),
    "0.3, in the first half": lambda time: 0.3 * (time < 1 / 2),
    "0.3, reversed in the last third": lambda time: np.where(time > 2 / 3, -0.3, 0.3),
    "None": lambda time: 0 * time,
}


def drift(rows: int, trials: int, seed: int) -> Iterator[list[str]]:
    """The features, the one accepted column and the noise all have a variance of 1."""
    day, accepted = np.arange(rows) * DAYS // rows, Counter[str]()
    time = np.arange(rows) / len(problem_of(day / DAYS, Task.NUMERIC, by=day, ordered=True).y)
    for trial in range(trials):
        rng = np.random.default_rng([seed, trial])
        known, noise, *columns = rng.normal(size=(2 + len(EFFECTS), rows))
        offered = dict(zip(EFFECTS, columns, strict=True))
        y = known + noise + sum(EFFECTS[name](time) * column for name, column in offered.items())
        problem = problem_of(y, Task.NUMERIC, by=day, ordered=True)
        judge = Trials(pd.DataFrame({"known": known}), problem)
        accepted.update(n for n in offered if judge.verdict(offered[n]).status == "accepted")
    return ([name, f"{accepted[name]} of {trials}"] for name in EFFECTS)
