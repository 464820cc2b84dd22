"""A question's stand-in: one model for yes against no, or one for each option against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.stats.sampling import Rows
from flockstep_crowd.methods.language.passages import Passages
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.stand_ins.learners import Model
from flockstep_crowd.methods.stand_ins.stand_in import (
    FEWEST_OF_EACH,
    Quality,
    Trained,
    quality_of,
    too_few,
    train_stand_in,
    vectors_of,
)

YES, NO = "yes", "no"


@dataclass(frozen=True)
class Learned:
    """With too few answers, only `quality` is set. Frames have a column for each model."""

    quality: Quality
    models: dict[str, Model] = field(default_factory=dict)
    chances: pd.DataFrame = field(default_factory=pd.DataFrame)
    held_out: pd.DataFrame = field(default_factory=pd.DataFrame)  # out-of-fold probabilities
    judged: Rows | None = None  # the positions of the items that `quality` was measured on


def learn_answers(
    items: Passages | Vectors | pd.DataFrame,
    given: "pd.Series[str]",
    answers: Sequence[str],
    *,
    typical: NDArray[np.bool_] | None = None,
) -> Learned:
    """`given` has people's answer for each item. One that is not among `answers` is unknown.

    An option that was seldom chosen gets no model, and counts as an AUC of 0.5 in the quality.
    """
    known = given.isin(answers)
    counts = given[known].value_counts()
    if reason := lacking(given, answers):
        return Learned(Quality(int(known.sum()), usable=False, reason=reason))
    common = [answer for answer in answers if counts.get(answer, 0) >= FEWEST_OF_EACH]
    inputs = vectors_of(items) if isinstance(items, Passages) else items
    trained = {
        answer: train_stand_in(inputs, np.where(known, given == answer, np.nan), typical=typical)
        for answer in ([YES] if YES in answers else common)
    }
    models = {answer: one.model for answer, one in trained.items() if one.model}
    widest = max(trained.values(), key=lambda one: one.quality.labelled)
    if not models:
        return Learned(widest.quality)
    return Learned(
        widest.quality if YES in answers else _overall(trained, counts, widest.quality.labelled),
        models,
        pd.DataFrame({answer: one.probabilities for answer, one in trained.items()}, given.index),
        pd.DataFrame({answer: one.held_out for answer, one in trained.items()}, given.index),
        widest.judged,
    )


def lacking(given: "pd.Series[str]", answers: Sequence[str]) -> str:
    """Why these answers are too few to learn from. Empty if they are enough."""
    counts = [int((given == answer).sum()) for answer in answers]
    if YES in answers:
        return too_few(*counts)
    *_, second, first = sorted(counts)
    if second >= FEWEST_OF_EACH:
        return ""
    return (
        f"A stand-in needs {FEWEST_OF_EACH} items for each of two options. So far the commonest "
        f"have {first} and {second}."
    )


def likeliest(chances: pd.DataFrame) -> "pd.Series[str]":
    """The answer for each row that has chances."""
    chances = chances.dropna()
    if YES in chances:
        return (chances[YES] > 0.5).map({True: YES, False: NO}).astype("str")
    return chances.idxmax(axis=1).astype("str")


def _overall(trained: dict[str, Trained], counts: "pd.Series[int]", labelled: int) -> Quality:
    """The options' AUCs, and the ends of their intervals, averaged by how often each was chosen."""
    found = {
        answer: (t.quality.auc, t.quality.low, t.quality.high) for answer, t in trained.items()
    }
    figures = np.array([found.get(answer, (0.5, 0.5, 0.5)) for answer in counts.index])
    auc, low, high = np.average(figures, axis=0, weights=counts).tolist()
    return quality_of(auc, low, high, labelled)
