"""How all the features act: their contributions, directions and interactions."""

from dataclasses import dataclass

import numpy as np

from flockstep_explain.workbench.analysis.direction import (
    Direction,
    direction_of,
    direction_sentence,
)
from flockstep_explain.workbench.analysis.grids import Grid, Scale
from flockstep_explain.workbench.bench import Bench, Part
from flockstep_explain.workbench.expectations import expectations_of
from flockstep_explain.workbench.models import Expectation
from flockstep_features.reference.encoding import Floats

CURVE_ROWS = 500
SWARM_ROWS = 250
LEADING = 12


@dataclass(frozen=True)
class FeatureEffect:
    feature: int
    name: str
    direction: Direction
    sentence: str
    expected: str  # "up", "down" or empty
    contradicts: bool


@dataclass(frozen=True)
class Swarm:
    """A feature or a concept. The lists run with the overview's rows."""

    name: str
    feature: int | None
    importance: float  # the mean size of its contributions
    contributions: list[float]
    values: list[str]
    ranks: list[float | None]  # of the values, from 0 to 1, where they have an order


@dataclass(frozen=True)
class Interaction:
    features: list[int]
    names: list[str]
    share: float  # of the variance of the model's raw scores


@dataclass(frozen=True)
class EffectsOverview:
    output: int
    outcome: str
    sentence: str
    rows: list[int]
    swarms: list[Swarm]
    effects: list[FeatureEffect]  # the leading features, and all that have an expectation
    interactions: list[Interaction]


@dataclass(frozen=True)
class Sweep:
    """A part, moved along its grid in each of a sample of rows."""

    part: Part
    grid: Grid
    curves: Floats  # (outputs, points, rows), in real units


def sweep(bench: Bench, part: Part) -> Sweep:
    grid, sample = bench.grid(part), bench.fitted.sample
    curves = bench.fitted.ice(sample[:CURVE_ROWS], [(part.columns, sample[grid.donors])])
    return Sweep(part, grid, curves * bench.scale)


def effect_of(
    bench: Bench, swept: Sweep, output: int, expectation: Expectation | None = None
) -> FeatureEffect:
    """The direction in words. An expectation counts only for the class that it is about."""
    spread = bench.fitted.predictions[bench.fitted.sample, output].std() * abs(bench.scale)
    curve = swept.curves[output].mean(axis=1)
    direction = direction_of(swept.grid, curve, float(spread))
    name, outcome = swept.part.name, bench.outcome(output)
    expected = expectation.trend if expectation and expectation.output == output else ""
    expected = expected if can_be_expected(bench, swept) else ""
    return FeatureEffect(
        feature=bench.features[swept.part.position].pk,
        name=name,
        direction=direction,
        sentence=direction_sentence(
            swept.grid, curve, direction, name=name, outcome=outcome, write=bench.write
        ),
        expected=expected,
        contradicts={expected, direction.value} == {"up", "down"},
    )


def can_be_expected(bench: Bench, swept: Sweep) -> bool:
    """Up and down mean something only for one column whose values have an order."""
    return swept.grid.scale is not Scale.CATEGORY and len(bench.parts(swept.part.position)) == 1


def ranks_of(grid: Grid) -> list[float | None]:
    """For each row of the sample, how high its value is, from 0 to 1."""
    known = len(grid.places)
    if grid.scale is Scale.CATEGORY or known < 2:
        return [None] * len(grid.point_of_row)
    middles = np.cumsum(grid.counts[:known]) - grid.counts[:known] / 2
    ranks = [*np.round((middles - middles[0]) / np.ptp(middles), 2).tolist(), None]
    return [ranks[point] for point in grid.point_of_row.tolist()]


def effects_overview(bench: Bench, output: int | None = None) -> EffectsOverview:
    output = bench.checked_output(output)
    contributions = bench.sample_contributions[output]
    ranking = np.argsort(-np.abs(contributions).mean(axis=1), kind="stable").tolist()
    expectations = expectations_of(bench.features, bench.task)
    effects, sweeps = [], {}
    for rank, position in enumerate(ranking):
        expectation = expectations.get(bench.features[position].pk)
        if rank < LEADING or expectation:
            swept = sweeps[position] = sweep(bench, bench.leading_part(position))
            about = effect_of(
                bench, swept, expectation.output if expectation else output, expectation
            )
            effects.append(
                about if about.contradicts else effect_of(bench, swept, output, expectation)
            )

    rows, folded = bench.fitted.sample[:SWARM_ROWS], bench.vocabulary.fold(contributions)
    importance = np.abs(folded).mean(axis=1)
    swarms = []
    for index in np.argsort(-importance, kind="stable")[:LEADING]:
        line = bench.vocabulary.lines[index]
        position, alone = line.positions[0], line.concept is None
        swept_alone = sweeps.get(position) if alone else None
        swarm = Swarm(
            name=line.name,
            feature=bench.features[position].pk if alone else None,
            importance=float(importance[index]),
            contributions=folded[index, : len(rows)].tolist(),
            values=bench.texts(position, rows) if alone else [""] * len(rows),
            ranks=ranks_of(swept_alone.grid)[: len(rows)] if swept_alone else [None] * len(rows),
        )
        swarms.append(swarm)
    size = bench.size(swarms[0].importance)
    sentence = f"“{swarms[0].name}” moves the {bench.outcome(output)} most: by {size} on average."
    return EffectsOverview(
        output=output,
        outcome=bench.outcome(output),
        sentence=sentence if importance.any() else "No accepted feature moves the prediction yet.",
        rows=bench.numbers(rows),
        swarms=swarms,
        effects=effects,
        interactions=interactions_of(bench),
    )


def interactions_of(bench: Bench) -> list[Interaction]:
    terms = bench.vocabulary.terms
    return [
        Interaction([terms[a].feature, terms[b].feature], [terms[a].name, terms[b].name], share)
        for a, b, share in bench.snapshot.interactions
    ]
