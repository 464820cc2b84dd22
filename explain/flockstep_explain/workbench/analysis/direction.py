"""The direction of a partial dependence curve, and a sentence that describes it."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from flockstep.model.design import Floats
from flockstep_explain.workbench.analysis.grids import Grid, Scale

FLAT = 0.02  # a curve is flat if its range is under this share of the predictions' deviation
# A curve has a direction if either reaches this: its correlation with the feature's ranks, or its
# net change as a share of its total change.
STEADY = 0.7


class Direction(StrEnum):
    UP = "up"
    DOWN = "down"
    MIXED = "mixed"  # not monotonic, unordered values, or only a missing value matters
    FLAT = "flat"


def direction_of(grid: Grid, curve: Floats, spread: float) -> Direction:
    """`curve` is the partial dependence, and `spread` the predictions' standard deviation."""
    known = len(grid.places)
    if np.ptp(curve) <= FLAT * spread:
        return Direction.FLAT
    # If the only known value is "yes", a blank means no.
    if known == 1 and grid.scale is Scale.BOOLEAN:
        return Direction.UP if (curve[0] > curve[1]) == bool(grid.places[0]) else Direction.DOWN
    curve, counts = curve[:known], grid.counts[:known]
    if np.ptp(curve) <= FLAT * spread:
        return Direction.MIXED
    if grid.scale is Scale.CATEGORY:
        return Direction.MIXED
    moments = np.cov(np.cumsum(counts) - counts / 2, curve, fweights=counts)
    correlation = moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1])
    net = (curve[-1] - curve[0]) / np.abs(np.diff(curve)).sum()
    if max(abs(correlation), abs(net)) < STEADY or correlation * net <= 0:
        return Direction.MIXED
    return Direction.UP if correlation > 0 else Direction.DOWN


def direction_sentence(
    grid: Grid,
    curve: Floats,
    spread: float,
    *,
    name: str,
    outcome: str,
    write: Callable[[float], str],
) -> str:
    """`outcome` is a phrase such as "predicted price", and `write` formats a prediction."""
    known, direction = len(grid.places), direction_of(grid, curve, spread)
    name = f"“{name}”" if name.endswith("?") else name  # a crowd's question
    word = {Scale.NUMBER: "at", Scale.DATE: "on"}.get(grid.scale, "for")

    def at(point: int) -> str:
        return f"{write(curve[point])} {word} {grid.labels[point]}"

    if direction is Direction.FLAT:
        return f"The {outcome} hardly changes with {name}."
    if known == 1:
        return f"The {outcome} depends on {name}: {at(0)}, and {write(curve[1])} without it."
    if np.ptp(curve[:known]) <= FLAT * spread:
        usual = float(np.average(curve[:known], weights=grid.counts[:known]))
        return (
            f"The {outcome} depends on whether {name} is known: about {write(usual)} where it "
            f"is, and {write(curve[-1])} where it isn't."
        )
    if direction is Direction.MIXED:
        how = "depends on" if grid.scale is Scale.CATEGORY else "goes both ways with"
        low, high = int(curve[:known].argmin()), int(curve[:known].argmax())
        sentence = f"The {outcome} {how} {name}: lowest {at(low)}, highest {at(high)}."
    else:
        how = "rises" if direction is Direction.UP else "falls"
        sentence = f"The {outcome} {how} with {name}: from {at(0)} to {at(known - 1)}."
    if grid.has_missing:
        sentence += f" Where the value is {grid.labels[-1]}, it is {write(curve[-1])}."
    return sentence
