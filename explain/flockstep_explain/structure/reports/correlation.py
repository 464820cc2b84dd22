"""Correlations among the accepted features, and with the target."""

from dataclasses import dataclass
from itertools import combinations

from flockstep.stats.rounding import number
from flockstep.tables.wording import quote
from flockstep_explain.structure.models import Data
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.reports.parts import (
    Report,
    vocabulary_of,
)

MAX_PAIRS = 10
RELATED = 0.3
NEAR_COPY = 0.9


@dataclass(frozen=True)
class Correlated:
    feature: int | None  # null for the target
    name: str
    category: bool  # a category's associations have no sign
    with_target: float | None


@dataclass(frozen=True)
class CorrelatedPair:
    first: Correlated  # the one that is more correlated with the target
    second: Correlated
    value: float
    near_copy: bool


@dataclass(frozen=True)
class Correlation(Report):
    """The target is the first variable. The matrix has nulls where a variable doesn't vary."""

    method: str
    variables: list[Correlated]
    matrix: list[list[float | None]]
    drawn: list[int]  # the variables that fit in a chart, with correlated ones together
    pairs: list[CorrelatedPair]  # the closest


def correlation(question: Question, data: Data) -> Correlation:
    vocabulary, matrix = vocabulary_of(question, data), data["matrix"]
    classes = vocabulary.classes
    target = vocabulary.target.name + (f" = {classes[1]}" if len(classes) == 2 else "")
    variables = [Correlated(None, target, len(classes) > 2, matrix[0][0])]
    for (pk, part, category), value in zip(data["parts"], matrix[0][1:], strict=True):
        name = vocabulary.term(pk).name + (f": {part}" if part else "")
        variables.append(Correlated(pk, name, category, value))
    related = [
        (matrix[i][j], variables[i], variables[j])
        for i, j in combinations(range(1, len(variables)), 2)
        if abs(matrix[i][j] or 0) >= RELATED and variables[i].feature != variables[j].feature
    ]
    related.sort(key=lambda pair: -abs(pair[0]))
    pairs = [_pair(*pair) for pair in related[:MAX_PAIRS]]

    best = max(variables[1:], key=strength)
    closeness = number(best.with_target or 0, 2)
    summary = f"{quote(best.name)} is most correlated with the target ({closeness}). "
    if pairs:
        names = f"{quote(pairs[0].first.name)} and {quote(pairs[0].second.name)}"
        summary += f"The closest pair is {names} ({number(pairs[0].value, 2)})."
    else:
        summary += "No two features are strongly correlated."
    return Correlation(
        summary, data["rows"], question.method, variables, matrix, data["drawn"], pairs
    )


def strength(variable: Correlated) -> float:
    return abs(variable.with_target or 0)


def _pair(value: float, a: Correlated, b: Correlated) -> CorrelatedPair:
    """Only numbers can be near copies: a category may determine its partner and hold more."""
    first, second = sorted((a, b), key=strength, reverse=True)
    near_copy = abs(value) >= NEAR_COPY and not (a.category or b.category)
    return CorrelatedPair(first, second, value, near_copy)
