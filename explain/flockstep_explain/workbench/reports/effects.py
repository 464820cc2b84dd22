"""The overview of all features: their contributions, directions and interactions."""

from dataclasses import dataclass

import numpy as np

from flockstep.model.design import Floats
from flockstep.stats.sampling import Rows
from flockstep_explain.workbench.analysis.direction import (
    Direction,
    direction_of,
    direction_sentence,
)
from flockstep_explain.workbench.analysis.grids import Grid, Scale
from flockstep_explain.workbench.bench import Bench, Part
from flockstep_explain.workbench.expectations import Trends, expectations_of

CURVE_ROWS = 500
SWARM_ROWS = 250
LEADING = 12
MIXED_DONORS = 20


@dataclass(frozen=True)
class FeatureEffect:
    feature: int
    name: str
    direction: Direction
    sentence: str
    expected: str  # "up", "down" or empty
    contradicts: bool
    output: int  # the class that it is about, if the target has several
    part: int


@dataclass(frozen=True)
class Swarm:
    """One line of the beeswarm: a feature or a concept. Its lists follow the overview's `rows`."""

    name: str
    feature: int | None
    importance: float  # its mean absolute contribution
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
    """A part's ICE curves: each sampled row's prediction at each point of the grid."""

    part: Part
    grid: Grid
    curves: Floats  # (outputs, points, rows), in real units


def sweep(bench: Bench, part: Part, most_rows: int = CURVE_ROWS) -> Sweep:
    grid, sample = bench.grid(part), bench.fitted.sample
    columns = bench.whole(part).columns

    def tried(donors: Rows) -> Floats:
        return bench.scale * bench.fitted.ice(sample[:most_rows], [(columns, sample[donors])])

    if columns == part.columns:
        return Sweep(part, grid, tried(grid.donors))
    # "No" in one column of a category stands for a mix of the category's other values.
    mixes = [np.flatnonzero(grid.point_of_row == at) for at in range(len(grid.labels))]
    curves = [tried(rows[:MIXED_DONORS]).mean(axis=1) for rows in mixes]
    return Sweep(part, grid, np.stack(curves, axis=1))


def effect_of(bench: Bench, swept: Sweep, output: int, trends: Trends) -> FeatureEffect:
    """The direction of an effect, and whether it contradicts the expectation for that class."""
    spread = bench.fitted.predictions[bench.fitted.sample, output].std() * abs(bench.scale)
    curve = swept.curves[output].mean(axis=1)
    direction = direction_of(swept.grid, curve, float(spread))
    name, outcome = swept.part.name, bench.outcome(output)
    expected = trends.get(output, "") if can_be_expected(bench, swept) else ""
    return FeatureEffect(
        feature=bench.features[swept.part.position].pk,
        name=name,
        direction=direction,
        sentence=direction_sentence(
            swept.grid, curve, float(spread), name=name, outcome=outcome, write=bench.write
        ),
        expected=expected,
        contradicts={expected, direction.value} == {"up", "down"},
        output=output,
        part=swept.part.index,
    )


def can_be_expected(bench: Bench, swept: Sweep) -> bool:
    """A direction can be expected only of a single column whose values have an order."""
    is_single = len(bench.vocabulary.terms[swept.part.position].notations) == 1
    return is_single and swept.grid.scale is not Scale.CATEGORY


def ranks_of(grid: Grid) -> list[float | None]:
    """Each sampled row's rank by value, from 0 to 1. None if it is missing or unordered."""
    known = len(grid.places)
    if grid.scale is Scale.BOOLEAN:
        return [None if np.isnan(place) else place for place in grid.place_of_row.tolist()]
    if grid.scale is Scale.CATEGORY or known < 2:
        return [None] * len(grid.point_of_row)
    middles = np.cumsum(grid.counts[:known]) - grid.counts[:known] / 2
    ranks = [*np.round((middles - middles[0]) / np.ptp(middles), 2).tolist(), None]
    return [ranks[point] for point in grid.point_of_row.tolist()]


def effects_overview(bench: Bench, output: int | None = None) -> EffectsOverview:
    output = bench.checked_output(output)
    contributions = bench.sample_contributions[output]
    effects = _directions(bench, contributions, output)
    rows, folded = bench.fitted.sample[:SWARM_ROWS], bench.vocabulary.fold(contributions)
    importance = np.abs(folded).mean(axis=1)
    swarms = []
    for index in np.argsort(-importance, kind="stable")[:LEADING]:
        line = bench.vocabulary.lines[index]
        position, alone = line.positions[0], line.concept is None
        grid = bench.grid(bench.own_part(position)) if alone else None
        swarm = Swarm(
            name=line.name,
            feature=bench.features[position].pk if alone else None,
            importance=float(importance[index]),
            contributions=folded[index, : len(rows)].tolist(),
            values=bench.line_texts(line, rows),
            ranks=ranks_of(grid)[: len(rows)] if grid else [None] * len(rows),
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


def _directions(bench: Bench, contributions: Floats, output: int) -> list[FeatureEffect]:
    """The effects of the most important features, and of those with an expectation.

    The one-hot columns of a category are ranked as one feature.
    """
    expectations = expectations_of(bench.features, bench.task)
    places = {feature.pk: position for position, feature in enumerate(bench.features)}
    groups = [[places[pk] for pk in bench.moving_together(at)] for at in places.values()]
    sizes = np.array([np.abs(contributions[group].sum(axis=0)).mean() for group in groups])
    ranking = np.argsort(-sizes, kind="stable").tolist()
    leading = [position for position in ranking if position == groups[position][0]][:LEADING]
    effects = []
    for position in ranking:
        trends = expectations.get(bench.features[position].pk, {})
        parts = [bench.leading_part(position)] * (position in leading)
        parts += [bench.own_part(position)] * bool(trends)
        for part in {part.index: part for part in parts}.values():
            swept = sweep(bench, part)
            each = [effect_of(bench, swept, about, trends) for about in (output, *trends)]
            effects.append(next((effect for effect in each if effect.contradicts), each[0]))
    return effects


def interactions_of(bench: Bench) -> list[Interaction]:
    """The stored interactions, except those between one-hot columns of the same category."""
    terms = bench.vocabulary.terms
    return [
        Interaction([terms[a].feature, terms[b].feature], [terms[a].name, terms[b].name], share)
        for a, b, share in bench.snapshot.interactions
        if terms[b].feature not in bench.moving_together(a)
    ]
