"""Divide the gain over the baseline among contributors, regardless of who submitted first.

Each contributor gets the mean of two gains: if their features were added first, and if they were
added last. For two contributors, that is the Shapley value. With more, the means may not sum to the
total. The remainder comes from overlap and synergy, so it is divided in proportion to the
difference between each contributor's two gains.
"""

from collections.abc import Callable

import numpy as np

from flockstep.model.design import Floats


def share_credit(count: int, losses: Callable[[frozenset[int]], Floats]) -> list[Floats]:
    """The loss that each contributor saves on each row.

    `losses(team)` are those of the baseline with a team's features. It is asked at most
    2 * count + 2 times, and once for each team.
    """
    everyone = frozenset(range(count))
    teams = {frozenset[int](), everyone}
    teams |= {team for i in everyone for team in (frozenset([i]), everyone - {i})}
    loss = {team: losses(team) for team in teams}
    first = [loss[frozenset()] - loss[frozenset([i])] for i in range(count)]
    last = [loss[everyone - {i}] - loss[everyone] for i in range(count)]
    middle = [(a + b) / 2 for a, b in zip(first, last, strict=True)]
    left_over = loss[frozenset()] - loss[everyone] - sum(middle)
    apart = np.array([abs((a - b).mean()) for a, b in zip(first, last, strict=True)])
    weights = apart / apart.sum() if apart.any() else np.ones(count) / max(count, 1)
    return [own + weight * left_over for own, weight in zip(middle, weights, strict=True)]
