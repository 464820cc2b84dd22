"""The score against the number of features, and the size to suggest."""

from dataclasses import dataclass

from flockstep.stats.estimates import Estimate
from flockstep.stats.rounding import digits_for, number
from flockstep.tables.wording import quote
from flockstep_explain.leaderboard.services import metric_of
from flockstep_explain.structure.models import Data
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.reports.parts import (
    NamedFeature,
    Report,
    vocabulary_of,
)

ENOUGH = 0.99
NEARLY_ENOUGH = 0.95


@dataclass(frozen=True)
class EliminationStep:
    """`kept` is its gain over no features, as a share of the whole accepted set's."""

    size: int
    kept: float | None  # null if the whole set's gain is within noise
    kept_error: float | None  # one standard error, paired with the whole set
    score: float  # in the headline metric
    score_error: float
    score_text: str

    @property
    def share(self) -> Estimate:
        return Estimate(self.kept or 0.0, self.kept_error or 0.0)


@dataclass(frozen=True)
class Elimination(Report):
    """A step keeps the first `size` features of `order`."""

    metric: str
    enough: int | None  # the smallest size that loses little
    steps: list[EliminationStep]
    order: list[NamedFeature]


def elimination(question: Question, data: Data) -> Elimination:
    metric, full = metric_of(question.project), Estimate(**data["steps"][0]["gain"])
    order = [NamedFeature(term.feature, term.name) for term in vocabulary_of(question, data).terms]
    learns, steps = full.low > 0, []
    for step in reversed(data["steps"]):
        score = Estimate(**step["metrics"][metric.key])
        steps.append(
            EliminationStep(
                size=step["size"],
                kept=step["gain"]["value"] / full.value if learns else None,
                kept_error=step["lost"]["error"] / full.value if learns else None,
                score=score.value,
                score_error=score.error,
                score_text=number(score.value, digits_for(score, most=9)),
            )
        )
    if not learns:
        summary = "The model's gain is within noise, so no smaller set can be judged against it."
        return Elimination(summary, data["rows"], metric.label, None, steps, order)
    enough = smallest_that_will_do(steps)
    summary = f"{keeps(enough, len(order))} The last to go is {quote(order[0].name)}."
    return Elimination(summary, data["rows"], metric.label, enough.size, steps, order)


def smallest_that_will_do(steps: list[EliminationStep]) -> EliminationStep:
    """The smallest size that keeps nearly all of the best size's gain.

    The best size beats the whole set if many features are noise.

    The maximum of many estimates is biased upwards, so one standard error is taken off it. The
    threshold is `ENOUGH`, lowered by up to one standard error, but not below `NEARLY_ENOUGH`.
    """
    best = max(step.share.value - step.share.error for step in steps)
    return next(
        step
        for step in steps
        if step.share.value >= best * max(min(ENOUGH, 1 - step.share.error), NEARLY_ENOUGH)
    )


def keeps(step: EliminationStep, n_features: int) -> str:
    """Such as: 8 of the 20 features keep 99% of the model's gain."""
    if step.size == n_features:
        return "The model needs every feature that it has."
    subject, kept = f"{step.size} of the {n_features:,} features", step.share
    if kept.low > 1:
        return f"{subject} {'does' if step.size == 1 else 'do'} better than all of them together."
    share = "all" if kept.value >= 1 else f"{int(100 * max(kept.value, 0))}%"
    return f"{subject} keep{'s' * (step.size == 1)} {share} of the model's gain."
