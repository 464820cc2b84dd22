"""Candidate formulas of two numbers, or of a number and a category."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from flockstep import eng
from flockstep.eng.groups import Groups, group_means
from flockstep.model.design import Column
from flockstep.scout.by_kind import MANY_LEVELS, many_levels, usual_target
from flockstep.scout.suggestions import Idea
from flockstep.scout.survey import OF_EACH_KIND, Survey
from flockstep.scout.terms import Term, difference, product, ratio, total
from flockstep.scout.units import Role, can_be_added, can_divide
from flockstep.tables.schema import Kind, Task

MAX_NUMBERS = 24
MIN_LEVELS = 5  # a number with fewer values may well be a code
MAX_PARTS = 3
GROUPED_NUMBERS = 6
MAX_KEYS = 6
PAIRED_KEYS = 3
ROWS_PER_GROUP = 5


def amounts(survey: Survey) -> list[Term]:
    """The most important of the numbers that measure something, unlike codes and years."""
    terms = (term for name, term in survey.numbers.items() if survey.levels[name] >= MIN_LEVELS)
    return [term for term in terms if term.measure.role is Role.AMOUNT][:MAX_NUMBERS]


def joined(a: Term, b: Term) -> Iterator[Term]:
    """The ratio, product, sum and difference of two terms, where their units allow."""
    is_amount = a.measure.role is b.measure.role is Role.AMOUNT
    if not is_amount or a.parts + b.parts > MAX_PARTS:
        return
    a, b = (a, b) if a.measure.size >= b.measure.size else (b, a)
    if not set(a.inputs).isdisjoint(b.inputs):
        # With a column in common, only a member's share of its family's total says anything new.
        if a.parts + b.parts == 2 and set(b.inputs) < set(a.inputs) and can_divide(a.measure):
            yield ratio(b, a)
        return
    # A ratio and its inverse put the rows in the same order, so one of them is enough.
    if can_divide(b.measure) and (b.measure.positive > 0.95 or not can_divide(a.measure)):
        yield ratio(a, b)
    elif can_divide(a.measure):
        yield ratio(b, a)
    yield product(a, b)
    if can_be_added(a.measure, b.measure):
        yield total(a, b)
        yield difference(a, b)


def years_between(survey: Survey) -> Iterator[Term]:
    years = [term for term in survey.numbers.values() if term.measure.role is Role.YEAR]
    for name in survey.of_kind(Kind.DATE)[:OF_EACH_KIND]:
        date = survey.term(name)
        values = survey.table[name].dt.year.to_numpy(np.float64, na_value=np.nan)
        years.append(Term(f"year of {date.name}", "", f"{date.code}.dt.year", (name,), values))
    for a, b in combinations(years[: 2 * OF_EACH_KIND], 2):
        later = np.nansum(np.sign(a.values - b.values)) >= 0
        yield difference(*((a, b) if later else (b, a)), unit="year")


def group_ideas(survey: Survey, numbers: Sequence[Term], task: Task) -> Iterator[Idea]:
    """A number minus its group's mean, that mean, and the mean target of two categories."""
    keys = _keys(survey)
    for key in keys:
        codes, label = (groups := Groups()).learn(survey.table[[key]]), survey.names.of(key)
        for term in numbers[:GROUPED_NUMBERS]:
            if term.inputs == (key,):
                continue
            inputs, mean = (*term.inputs, key), eng.GroupMean()
            means = group_means(codes, len(groups), term.values, mean.shrink)[codes]
            why = f"How far {term.name} is above the mean of the rows with the same {label}."
            column = Column((term.values - means,), categorical=False)
            name = f"{term.name} against its {label}'s"
            yield Idea(name, why, inputs, eng.AgainstGroup(), (column,))
            if survey.levels[key] > MANY_LEVELS:  # trees can split a few categories directly
                why = f"The mean {term.name} of the rows with the same {label}."
                column = Column((means,), categorical=False)
                yield Idea(f"mean {term.name} by {label}", why, inputs, mean, (column,))
    if task is not Task.MULTICLASS:
        for pair in combinations(many_levels(survey)[:PAIRED_KEYS], 2):
            yield usual_target(survey, task, pair)


def _keys(survey: Survey) -> list[str]:
    """Categories, and whole numbers that act as labels."""
    return [
        name
        for name in survey.of_kind(Kind.CATEGORY, Kind.BOOLEAN, Kind.NUMBER)
        if survey.levels[name] <= len(survey.table) / ROWS_PER_GROUP
        and (
            survey.kinds[name] is not Kind.NUMBER
            or (survey.is_whole(name) and survey.numbers[name].measure.role is not Role.AMOUNT)
        )
    ][:MAX_KEYS]
