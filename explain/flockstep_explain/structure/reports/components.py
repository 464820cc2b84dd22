"""Principal components, with their loadings in words."""

from dataclasses import dataclass
from itertools import accumulate

from flockstep.tables.wording import count
from flockstep_explain.structure.models import Data
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.reports.parts import (
    NamedVariable,
    Report,
    RowMap,
    in_words,
    named_variables,
    vocabulary_of,
)

MOST_VARIANCE = 0.9


@dataclass(frozen=True)
class Component:
    number: int
    share: float  # of the variance
    words: str
    loadings: list[float]  # its correlation with each variable
    with_target: float | None


@dataclass(frozen=True)
class Components(Report):
    variables: list[NamedVariable]
    shares: list[float]  # of the variance, for every component
    components: list[Component]  # the first few
    points: RowMap


def components(question: Question, data: Data) -> Components:
    shares = data["shares"]
    found = [
        Component(
            number=i + 1,
            share=shares[i],
            words=in_words(question.variables, data["weights"][i]),
            loadings=loadings,
            with_target=data["with_target"][i + 1],
        )
        for i, loadings in enumerate(data["loadings"])
    ]
    needed = 1 + sum(total < MOST_VARIANCE for total in accumulate(shares[:-1]))
    summary = "These columns don't vary."
    if found:
        summary = (
            f"{count(needed, 'component')} hold{'s' * (needed == 1)} {MOST_VARIANCE:.0%} of the "
            f"variance of {len(shares)} columns. The first, with {shares[0]:.0%}, stands for "
            f"{found[0].words}."
        )
    (x, y), scale = data["map"], vocabulary_of(question, data).scale
    points = RowMap(x, y, [scale * value for value in data["colours"]])
    return Components(summary, data["rows"], named_variables(question), shares, found, points)
