"""Divide the gain over the baseline among contributors, regardless of who submitted first.

Each gets the mean of what they would add as the first to arrive and as the last. For two, that
is the Shapley value. With more, the means may not sum to the whole. The difference comes from
overlap and synergy, so it is shared in proportion to how far each one's two figures lie apart.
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
