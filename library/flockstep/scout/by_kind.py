"""Standard features for each kind of column, such as a date's month. Chosen without labels."""

from collections.abc import Iterator
from itertools import combinations
from os.path import commonprefix

import numpy as np
import pandas as pd

from flockstep import eng
from flockstep.embedding import embedded_column
from flockstep.model.design import encode
from flockstep.model.values import FeatureValues
from flockstep.scout.names import listed, spaced, words_of
from flockstep.scout.suggestions import Idea
from flockstep.scout.survey import OF_EACH_KIND, Survey
from flockstep.scout.terms import Term
from flockstep.scout.units import LATITUDES, LONGITUDES, is_code
from flockstep.scout.words import word_models
from flockstep.tables.schema import Kind, Task

MANY_LEVELS = 12
FORECAST_CYCLES = 3  # in time order, a month that occurs only once would just identify a date
DAY = 86_400
CODE_LENGTH = 10  # characters, at most, on average
PREFIX_LENGTH = 3  # characters, at most, after those that all codes share
MAX_PREFIXES = 60


def obvious_ideas(survey: Survey, task: Task, *, ordered: bool) -> Iterator[Idea]:
    """Readable ones come first, so that a black box is kept only if it adds to them."""
    for name in survey.of_kind(Kind.DATE)[:OF_EACH_KIND]:
        yield from _date_parts(survey, name, cycles=FORECAST_CYCLES if ordered else 1)
    yield from (term.idea for term in spans(survey))
    target = spaced(survey.names.target)
    usual = f"mean {target}" if task is Task.NUMERIC else f"mix of {target}"
    for place in places(survey)[:OF_EACH_KIND]:
        where = listed([survey.names.of(name) for name in place])
        why = f"The {usual} at the nearest places, as neighbours tend to be alike."
        yield Idea(f"usual {target} near {where}", why, place, eng.Nearby())
    for name in many_levels(survey)[:OF_EACH_KIND]:
        yield usual_target(survey, task, (name,))
    yield from word_models(survey, many_levels(survey))
    for name in survey.of_kind(Kind.IMAGE):
        label = survey.names.of(embedded_column(name) or name)
        why = f"A prediction of {target} from the picture in {label}, by a model on its embedding."
        yield Idea(f"picture model of {label}", why, (name,), eng.PictureModel())


def sizes(survey: Survey) -> Iterator[Idea]:
    """A category's frequency and a text's length. They seldom help, so they are screened first."""
    for name in many_levels(survey)[: 2 * OF_EACH_KIND]:
        label = survey.names.of(name)
        why = f"The share of rows with the same {label}, as rare ones can differ from common ones."
        yield Idea(f"how common its {label} is", why, (name,), eng.Frequency())
    for name in survey.of_kind(Kind.TEXT)[:OF_EACH_KIND]:
        label, code = survey.names.of(name), f"rows[{survey.spell(name)}].str.len()"
        why = f"The number of characters in {label}, as long texts can differ from short ones."
        lengths = np.asarray(survey.table[name].str.len().astype(float), np.float64)
        yield Term(f"length of {label}", why, code, (name,), lengths).idea


def prefixes(survey: Survey) -> Iterator[Idea]:
    """The first characters of codes such as "C85" or "SW1A 1AA", which often name a group."""
    codes = [name for name in survey.of_kind(Kind.CATEGORY) if _are_codes(survey, name)]
    for name in codes[:OF_EACH_KIND]:
        label, fewer = survey.names.of(name), 1
        shared = len(commonprefix(list(survey.table[name].dropna())))  # noqa: RUF071 (not paths)
        for length in range(shared + 1, shared + 1 + PREFIX_LENGTH):
            values = survey.table[name].str[:length]
            if fewer < (levels := values.nunique()) <= min(survey.levels[name] / 2, MAX_PREFIXES):
                start = f"first {length} characters" if length > 1 else "first character"
                why = f"The {start} of {label}, as codes that start alike often belong together."
                code = f"rows[{survey.spell(name)}].str[:{length}]"
                columns = tuple(encode(FeatureValues((values.to_frame(),))))
                yield Idea(f"{start} of {label}", why, (name,), code, columns)
            fewer = levels


def _are_codes(survey: Survey, name: str) -> bool:
    """Whether it has many short values, most of which hold a digit."""
    values = survey.table[name]
    if values.dtype != "str" or survey.levels[name] <= MANY_LEVELS:
        return False
    known = values.dropna().str
    return bool(known.len().mean() <= CODE_LENGTH and known.contains(r"\d").mean() > 0.5)


def usual_target(survey: Survey, task: Task, keys: tuple[str, ...]) -> Idea:
    target, by = spaced(survey.names.target), listed([survey.names.of(key) for key in keys])
    usual = f"mean {target}" if task is Task.NUMERIC else f"mix of {target}"
    why = f"The {usual} among other rows with the same {by} (target encoding)."
    return Idea(f"usual {target} by {by}", why, keys, eng.UsualTarget())


def many_levels(survey: Survey) -> list[str]:
    """Categories, and numbers that are named as codes, if they have many values that repeat."""
    return [
        name
        for name in survey.of_kind(Kind.CATEGORY, Kind.NUMBER)
        if MANY_LEVELS < survey.levels[name] < 0.9 * len(survey.table)
        and (survey.kinds[name] is Kind.CATEGORY or (is_code(name) and survey.is_whole(name)))
    ]


def places(survey: Survey) -> list[tuple[str, str]]:
    """Latitudes and longitudes whose names agree in all else, such as start_lat and start_lng."""

    def named(words: set[str], most: float) -> dict[tuple[str, ...], str]:
        return {
            tuple(word for word in words_of(name) if word not in words): name
            for name, term in survey.numbers.items()
            if words.intersection(words_of(name)) and np.nanmax(np.abs(term.values)) <= most
        }

    north, east = named(LATITUDES, 90), named(LONGITUDES, 360)
    return [(north[rest], east[rest]) for rest in north if rest in east]


def spans(survey: Survey) -> list[Term]:
    """The time between two dates, and the distance between two places."""
    dates = combinations(survey.of_kind(Kind.DATE)[:OF_EACH_KIND], 2)
    ways = combinations(places(survey)[:3], 2)
    return [*(_time_between(survey, *pair) for pair in dates), *(_way(survey, *p) for p in ways)]


def _date_parts(survey: Survey, name: str, cycles: int) -> Iterator[Idea]:
    """Only the parts that repeat within the table's dates."""
    dates = survey.table[name].dropna()
    days = (dates.max() - dates.min()) / pd.Timedelta(days=1)
    periods = {"month": 300, "day of the year": 500, "weekday": 10, "hour": 1}
    values = eng.DateParts([part for part in periods if days >= cycles * periods[part]] or ["hour"])
    parts = [part for part, one in values.fit_transform(dates).items() if one.nunique() > 1]
    if parts:
        label = survey.names.of(name)
        why = f"Where {label} falls in the calendar, for patterns that repeat."
        named = listed([str(part) for part in parts if part != "day of the year"] or ["day"])
        yield Idea(f"{named} of {label}", why, (name,), eng.DateParts(list(map(str, parts))))


def _time_between(survey: Survey, first: str, second: str) -> Term:
    start, end = survey.term(first), survey.term(second)
    if np.nansum(np.sign(end.values - start.values)) < 0:
        start, end = end, start
    seconds = end.values - start.values
    is_short = np.sum(np.abs(seconds) < DAY) > 0.9 * np.sum(~np.isnan(seconds))
    unit, size = ("minute", 60) if is_short else ("day", DAY)
    return Term(
        name=f"{unit}s from {start.name} to {end.name}",
        why=f"The time from {start.name} to {end.name}, which neither date shows by itself.",
        code=f"({end.code} - {start.code}).dt.total_seconds().div({size:_})",
        inputs=start.inputs + end.inputs,
        values=seconds / size,
        unit=unit,
    )


def _way(survey: Survey, start: tuple[str, str], end: tuple[str, str]) -> Term:
    distance, inputs = eng.Distance(), (*start, *end)
    ends = [listed([survey.names.of(name) for name in place]) for place in (start, end)]
    return Term(
        name="km from {} to {}".format(*ends),
        why="The straight-line distance between the two places.",
        code=f'Distance().transform(rows[[{", ".join(map(survey.spell, inputs))}]])["km"]',
        inputs=inputs,
        values=distance.transform(survey.table[list(inputs)])["km"].to_numpy(),
        unit="km",
    )
