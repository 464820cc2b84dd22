"""The geometry of the leaderboard's bars and chart, as shares of the space that they are given."""

import math
from dataclasses import dataclass

from flockstep.measures.results import LABELS, MEASURES, QUESTIONS
from flockstep.stats.estimates import Estimate
from flockstep.stats.rounding import digits_for, measure_text, multiples, number, round_step
from flockstep_explain.leaderboard.standings import Entry, Standings
from flockstep_features.models import Status


@dataclass(frozen=True)
class Bar:
    name: str
    text: str
    margin: str
    length: float
    low: float
    high: float
    floor: float
    clear: bool  # it is above both zero and the noise floor
    cut: bool  # it runs off the scale
    estimated: bool

    @property
    def label(self) -> str:
        return LABELS[self.name]

    @property
    def question(self) -> str:
        return QUESTIONS[self.name]


class Scales:
    """One scale per measure, set by the accepted features: a held leak would dwarf them."""

    def __init__(self, standings: Standings) -> None:
        scored = [entry for entry in standings.entries if entry.measures]
        setting = [entry for entry in scored if entry.feature.status == Status.ACCEPTED] or scored
        self.floors = standings.floors
        self.tops = {
            name: max(
                [getattr(entry.measures, name).high for entry in setting]
                + [2 * getattr(self.floors, name, 0)]
            )
            for name in MEASURES
        }

    def bars(self, entry: Entry) -> list[Bar]:
        return [self._bar(entry, name) for name in MEASURES] if entry.measures else []

    def _bar(self, entry: Entry, name: str) -> Bar:
        estimate, floor = getattr(entry.measures, name), getattr(self.floors, name)
        top = self.tops[name] or 1
        length, low, high, at_floor = (
            min(max(value / top, 0), 1)
            for value in (estimate.value, estimate.low, estimate.high, floor)
        )
        return Bar(
            *(name, *measure_text(name, estimate), length, low, high, at_floor),
            clear=estimate.clears(floor),
            cut=estimate.value > top,
            estimated=name == "gain" and not entry.gain_refitted,
        )


@dataclass(frozen=True)
class HeadlineText:
    now: str
    margin: str
    baseline: str
    change: str
    change_margin: str
    direction: str  # "better" or "worse" where the interval excludes 0
    with_scout: str  # these two may be empty
    readable: str


def headline_text(standings: Standings) -> HeadlineText | None:
    if (headline := standings.headline) is None:
        return None
    now, change = headline.now, headline.change
    digits = digits_for(now, most=9)
    digits = max(digits, 2) if abs(now.value) <= 1 else digits
    if change.error:
        digits = max(digits, min(digits_for(change, most=9), digits + 1))
    improved = (change.value > 0) == standings.metric.higher_is_better
    return HeadlineText(
        now=number(now.value, digits),
        margin=number(now.margin, digits),
        baseline=number(headline.baseline.value, digits),
        change=number(change.value, digits, signed=True),
        change_margin=number(change.margin, digits),
        direction="" if abs(change.value) <= change.margin else "better" if improved else "worse",
        with_scout=number(headline.with_scout.value, digits) if headline.with_scout else "",
        readable=number(headline.readable.value, digits) if headline.readable else "",
    )


@dataclass(frozen=True)
class Point:
    x: float
    y: float  # from the top
    label: str
    text: str
    origin: str


@dataclass(frozen=True)
class GrowthChart:
    points: list[Point]
    line: str  # these two are SVG points in a box of 100 by 100
    band: str
    ticks: list[tuple[float, str]]
    added: int


def growth_chart(standings: Standings) -> GrowthChart | None:
    growth = standings.board.growth
    if len(growth) < 2:
        return None
    scores = [Estimate(**point["metrics"][standings.metric.key]) for point in growth]
    bottom, top = min(score.low for score in scores), max(score.high for score in scores)
    span, added = top - bottom or 1, growth[-1]["count"]
    xs = [point["count"] / added for point in growth]

    def path(values: list[float]) -> list[str]:
        pairs = zip(xs, values, strict=True)
        return [f"{100 * x:.2f},{100 * (top - value) / span:.2f}" for x, value in pairs]

    points = [
        Point(
            x=x,
            y=(top - score.value) / span,
            label=f"With “{point['name']}”" if point["count"] else "Baseline",
            text=number(score.value, digits_for(score, most=8) + 1),
            origin=point["origin"],
        )
        for x, score, point in zip(xs, scores, growth, strict=True)
    ]
    return GrowthChart(
        points=points,
        line=" ".join(path([score.value for score in scores])),
        band=" ".join(path([s.high for s in scores]) + path([s.low for s in scores])[::-1]),
        ticks=[((top - value) / span, text) for value, text in _ticks(bottom, bottom + span)],
        added=added,
    )


def _ticks(bottom: float, top: float) -> list[tuple[float, str]]:
    """Two to five round values."""
    step = round_step(top - bottom, 4.99)
    digits = -math.floor(math.log10(step) + 1e-9)
    return [(value, number(value, digits)) for value in multiples(step, bottom, top)]
