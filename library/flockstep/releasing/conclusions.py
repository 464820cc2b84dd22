"""What a release's scores mean, in sentences, and when to doubt them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flockstep.errors import InputError
from flockstep.stats.estimates import Z_95, Estimate
from flockstep.stats.metric_names import Metric
from flockstep.stats.rounding import digits_for, estimate_text, number
from flockstep.tables.wording import count, some

NOTHING_ACCEPTED = "No feature has been accepted yet, so there is nothing to release."
ROWS = ALL, DEVELOPMENT = "all", "development"  # what a release may be fitted on
NOTHING_READABLE = "Every accepted feature is a black box, so a readable release would be empty."
MANY_OPENINGS = 5
ROUNDING = 1e-12


@dataclass(frozen=True)
class Scores:
    rows: int
    score: Estimate
    baseline: Estimate
    change: Estimate  # paired, row by row


def summary(validated: Scores, sealed: Scores | None, metric: Metric, *, needs_people: bool) -> str:
    """The scores in a sentence or two.

    The crowd never answers questions on the holdout. So if new rows will have people's answers
    (`needs_people`), the cross-validated score is given too.
    """

    def sentence(scores: Scores, where: str) -> str:
        subject = f"{where}, this release"
        return change_sentence(scores.change, metric, subject=subject, other="the baseline")

    if sealed is None:
        return sentence(validated, "In cross-validation")
    holdout = f"On the {count(sealed.rows, 'holdout row')}"
    if not needs_people:
        return sentence(sealed, holdout)
    without = sentence(sealed, f"{holdout}, without people's answers")
    return f"{without} {sentence(validated, 'In cross-validation, with them')}"


def change_sentence(change: Estimate, metric: Metric, *, subject: str, other: str) -> str:
    if not (change.value or change.error):
        return f"{subject} scores the same as {other}."
    by = estimate_text(Estimate(abs(change.value), change.error))
    name = _in_sentence(metric)
    if not round(change.value, digits_for(change, most=9)):
        return f"{subject} is level with {other}: they differ by {by} in {name}."
    side = "better" if (change.value > 0) == metric.higher_is_better else "worse"
    if change.low > 0 or change.high < 0:
        return f"{subject} is {side} than {other} by {by} in {name}: more than chance."
    return f"{subject} looks {side} than {other} by {by} in {name}, which could be chance."


def readable_sentence(black_boxes: Sequence[str], cost: Estimate, metric: Metric) -> str:
    """`cost` is the change in the quick model's score when the black boxes are left out."""
    subject = f"Without {some(black_boxes)}, which nobody can read, the cross-validated quick model"
    return change_sentence(cost, metric, subject=subject, other="the full one")


def holdout_warnings(failed: Sequence[str], opening: int) -> Iterator[str]:
    for name in failed:
        yield (
            f"“{name}” failed on the holdout, where it was scored as unknown, and may fail on new "
            "rows. Its error is withheld, since it could quote holdout rows."
        )
    if opening >= MANY_OPENINGS:
        yield (
            f"The holdout has been opened {opening} times. If its scores have guided choices, "
            "they are now too optimistic."
        )


def no_better_than_a_guess(
    score: Estimate, guess: float, metric: Metric, *, where: str
) -> Iterator[str]:
    """A warning unless the score clearly beats `guess`, that of the best constant prediction."""
    ahead = (score.value - guess) * (1 if metric.higher_is_better else -1)
    if ahead <= Z_95 * score.error + ROUNDING:
        how = "no better" if ahead <= ROUNDING else "not clearly better"
        guessed = number(guess, digits_for(score))
        yield (
            f"{where}, this release is {how} than giving every row the same answer: its "
            f"{_in_sentence(metric)} is {estimate_text(score)}, against {guessed}. "
            "Don't rely on its predictions."
        )


def shortfall(validated: Estimate, sealed: Estimate, metric: Metric) -> Iterator[str]:
    """Both scores must come from the same kind of answers to the crowd's questions."""
    behind = (validated.value - sealed.value) * (1 if metric.higher_is_better else -1)
    if behind > Z_95 * math.hypot(validated.error, sealed.error):
        yield (
            "The holdout scores clearly worse than cross-validation. Its rows may differ from "
            "the rest, or features may have been tuned to the folds. Trust the holdout."
        )


def _in_sentence(metric: Metric) -> str:
    name = metric.label
    return name[0].lower() + name[1:] if name[1].islower() else name  # but not "ROC AUC"


def may_leak(name: str, concern: str) -> str:
    return f"“{name}” may leak the target. {concern}"


def left_out(held: int) -> Iterator[str]:
    if held:
        yield f"Left out while waiting for a reviewer: {count(held, 'held feature')}."


def check_rows(rows: str) -> None:
    if rows not in ROWS:
        raise InputError(
            f"A release is fitted on “{ALL}” rows or “{DEVELOPMENT}” rows, not “{rows}”."
        )
