"""How often a feature would be proposed for pruning, by whether it is useful."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from flockstep.tables.schema import Task
from flockstep.verdicts.pruning import adds_nothing
from flockstep.verdicts.refit import scores_of
from flockstep.verdicts.thresholds import HARMLESS
from tests.support.verdicts import Trials, problem_of

HEADER = ("Feature", "Gain within one standard error", "Proposed")


def prunings(rows: int, trials: int, seed: int) -> Iterator[list[str]]:
    """A weak feature saves 4% of the loss. A covered one is a threshold on another feature."""
    unsure, proposed = Counter[str](), Counter[str]()
    for trial in range(trials):
        strong, weak, noise, error = np.random.default_rng([seed, trial]).normal(size=(4, rows))
        columns = {"Strong": strong, "Weak": weak, "Covered": strong > 0.5, "Noise": noise}
        problem = problem_of(strong + 0.2 * weak + error, Task.NUMERIC)
        table = Trials(pd.DataFrame(columns), problem)
        scores, yardstick = scores_of(problem, table.accepted), table.judge.layout.yardstick
        for member in table.accepted[1:]:
            without = scores_of(problem, [m for m in table.accepted if m is not member])
            unsure[member.name] += yardstick.compare(before=without, after=scores).z <= HARMLESS
            proposed[member.name] += adds_nothing(
                problem, yardstick, without=without, scores=scores
            )
    for name in unsure:
        yield [f"{name}, {rows:,} rows", *(f"{n[name]} of {trials}" for n in (unsure, proposed))]
