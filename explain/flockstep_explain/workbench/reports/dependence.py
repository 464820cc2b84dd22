"""Partial dependence on one feature, and on a pair of features."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from flockstep.errors import InputError
from flockstep_explain.workbench.analysis.companions import closest_companion
from flockstep_explain.workbench.analysis.grids import POINTS, Grid, Scale
from flockstep_explain.workbench.bench import Bench, Part
from flockstep_explain.workbench.expectations import expectations_of
from flockstep_explain.workbench.reports.effects import (
    FeatureEffect,
    can_be_expected,
    effect_of,
    sweep,
)

DRAWN_CURVES = 40
DOTS = 800
PAIR_POINTS = 12
PAIR_ROWS = 200


@dataclass(frozen=True)
class DependencePoint:
    label: str
    place: float | None  # real units, seconds since 1970, or 0, 1, 2...; null for missing
    mean: float  # the partial dependence


@dataclass(frozen=True)
class RowCurve:
    row: int
    predictions: list[float]  # one for each point


@dataclass(frozen=True)
class RowCount:
    place: float | None
    rows: int  # of the sample


@dataclass(frozen=True)
class RowContribution:
    row: int
    place: float | None
    value: str
    contribution: float


@dataclass(frozen=True)
class Dependence:
    effect: FeatureEffect
    output: int
    outcome: str
    part: int
    parts: list[str]
    scale: Scale
    can_be_expected: bool
    doubt: str  # why the plot may mislead; empty if nothing suggests so
    averaged_rows: int
    points: list[DependencePoint]
    curves: list[RowCurve]
    distribution: list[RowCount]
    contributions: list[RowContribution]


@dataclass(frozen=True)
class PairDependence:
    """`means` and `rows` have a list for each of the other feature's labels."""

    features: list[int]
    names: list[str]
    sentence: str
    labels: list[str]
    other_labels: list[str]
    means: list[list[float]]
    rows: list[list[int]]  # of the sample, nearest to each cell


def chosen_part(bench: Bench, feature_id: int, index: int | None) -> Part:
    position = bench.position_of(feature_id)
    parts = bench.parts(position)
    if index is not None and index >= len(parts):
        raise InputError(f"There is no part {index}. They run from 0 to {len(parts) - 1}.")
    return bench.leading_part(position) if index is None else parts[index]


def dependence(
    bench: Bench, feature_id: int, part: int | None = None, output: int | None = None
) -> Dependence:
    chosen = chosen_part(bench, feature_id, part)
    trends = expectations_of([bench.features[chosen.position]], bench.task).get(feature_id, {})
    if trends and part is None:
        chosen = bench.own_part(chosen.position)
    output = bench.checked_output(output, min(trends, default=0))
    swept = sweep(bench, chosen)
    grid, curves = swept.grid, swept.curves[output]
    places = [*grid.places.tolist(), None]
    drawn = bench.numbers(bench.fitted.sample[:DRAWN_CURVES])
    return Dependence(
        effect=effect_of(bench, swept, output, trends),
        output=output,
        outcome=bench.outcome(output),
        part=chosen.index,
        parts=[one.notation.name for one in bench.parts(chosen.position)],
        scale=grid.scale,
        can_be_expected=can_be_expected(bench, swept),
        doubt=_doubt(bench, chosen, grid),
        averaged_rows=curves.shape[1],
        points=[
            DependencePoint(label, place, float(mean))
            for label, place, mean in zip(grid.labels, places, curves.mean(axis=1), strict=False)
        ],
        curves=[RowCurve(row, curves[:, i].tolist()) for i, row in enumerate(drawn)],
        distribution=_distribution(grid),
        contributions=_contributions(bench, chosen, grid, output),
    )


def likeliest_partner(bench: Bench, feature_id: int) -> int | None:
    """The id of the feature that interacts most with this one, or else of the most important."""
    position = bench.position_of(feature_id)
    pairs = [pair[:2] for pair in bench.snapshot.interactions if position in pair[:2]]
    weights = [-bench.fitted.column_weights[group].sum() for group in bench.fitted.design.groups]
    ranked = [bench.features[at].pk for at in (*chain(*pairs), *np.argsort(weights))]
    together = bench.moving_together(position)
    return next((pk for pk in ranked if pk not in together), None)


def pair_dependence(
    bench: Bench, feature_id: int, other_id: int, part: int | None = None, output: int | None = None
) -> PairDependence:
    if other_id in bench.moving_together(bench.position_of(feature_id)):
        raise InputError("Choose two different features, which are not columns of one category.")
    output, sample = bench.checked_output(output), bench.fitted.sample
    first = bench.whole(chosen_part(bench, feature_id, part))
    second = chosen_part(bench, other_id, None)
    across, up = bench.grid(first, PAIR_POINTS), bench.grid(second, PAIR_POINTS)
    donors = [sample[mesh.ravel()] for mesh in np.meshgrid(across.donors, up.donors)]
    moves = [(first.columns, donors[0]), (second.columns, donors[1])]
    curves = bench.fitted.ice(sample[:PAIR_ROWS], moves)[output]
    means = bench.scale * curves.mean(axis=1).reshape(len(up.labels), -1)
    # Rare categories have the point -1, so they land in the extra row and column.
    counts = np.zeros((len(up.labels) + 1, len(across.labels) + 1), int)
    np.add.at(counts, (up.point_of_row, across.point_of_row), 1)

    spans = np.ptp(means, axis=1)
    most, least = int(spans.argmax()), int(spans.argmin())
    wide, narrow = (bench.size(spans[i]) for i in (most, least))
    sentence = f"{first.name} moves the {bench.outcome(output)} by "
    if spans[least] >= 0.9 * spans[most]:
        sentence += f"about {wide}, whatever {second.name} is."
    else:
        sentence += f"{wide} where {second.name} is {up.labels[most]}, and by {narrow} "
        sentence += f"where it is {up.labels[least]}."
    return PairDependence(
        features=[feature_id, other_id],
        names=[first.name, second.name],
        sentence=sentence,
        labels=across.labels,
        other_labels=up.labels,
        means=means.tolist(),
        rows=counts[:-1, :-1].tolist(),
    )


def _doubt(bench: Bench, part: Part, grid: Grid) -> str:
    companion = closest_companion(bench.fitted, grid, bench.whole(part).columns)
    if companion is None:
        return ""
    column, closeness = companion
    position = next(i for i, group in enumerate(bench.fitted.design.groups) if column in group)
    name = next(other.name for other in bench.parts(position) if column in other.columns)
    return (
        f"{name} is strongly correlated with {part.name} ({closeness:.2f}). This plot varies one "
        "and holds the other fixed, so it asks the model about rows unlike any that it has seen, "
        "and the two may share one effect. Read it together with the contributions below."
    )


def _distribution(grid: Grid) -> list[RowCount]:
    known = len(grid.places)
    places, counts = grid.places, grid.counts[:known]
    if not np.isin(grid.place_of_row[~np.isnan(grid.place_of_row)], places).all():
        counts, edges = np.histogram(grid.place_of_row, POINTS, (places[0], places[-1]))
        places = (edges[1:] + edges[:-1]) / 2
    bars = [RowCount(float(place), int(n)) for place, n in zip(places, counts, strict=True)]
    return bars + [RowCount(None, int(n)) for n in grid.counts[known:]]


def _contributions(bench: Bench, part: Part, grid: Grid, output: int) -> list[RowContribution]:
    """Contributions of sampled rows within the plot's range. Rare values are kept first."""
    missing = (grid.point_of_row == len(grid.places)) & grid.has_missing
    span = grid.places[[0, -1]] if len(grid.places) else np.zeros(2)
    on_plot = np.flatnonzero(
        missing | ((grid.place_of_row >= span[0]) & (grid.place_of_row <= span[1]))
    )
    rare = grid.counts[grid.point_of_row[on_plot]] <= DOTS // POINTS
    kept = np.concatenate([on_plot[rare], on_plot[~rare]])[:DOTS]
    rows, shap = bench.fitted.sample[kept], bench.fitted.sample_shap[..., kept]
    own = shap[:, list(part.columns)].sum(axis=1)
    contributions = bench.readable(rows, np.stack([own, shap.sum(axis=1) - own], axis=1))[1]
    places = [None if np.isnan(place) else float(place) for place in grid.place_of_row[kept]]
    texts, amounts = bench.part_texts(part, rows), contributions[output, 0].tolist()
    return list(map(RowContribution, bench.numbers(rows), places, texts, amounts))
