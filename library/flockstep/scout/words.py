"""Word models: which columns get one, its ridge penalty, and its most telling words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from flockstep.eng.words import WordModel
from flockstep.scout.names import listed, spaced
from flockstep.scout.suggestions import Idea
from flockstep.scout.survey import OF_EACH_KIND, Survey
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Kind, Task

FEW_LETTERS = 300_000  # in all. Above this, character n-grams are slow and add little
MAX_WORDY = 3
MIN_PHRASES = 50
LEAST_PENALTY = 0.2
SHOWN_CLASSES = 10
TELLING_ROWS = 5_000


def word_models(survey: Survey, categories: Sequence[str]) -> Iterator[Idea]:
    """One for each text, and one for the categories whose values are phrases, such as titles."""
    texts = [(name,) for name in survey.of_kind(Kind.TEXT)[:OF_EACH_KIND]]
    wordy = tuple(name for name in categories if _are_phrases(survey.table[name]))
    for inputs in filter(None, [*texts, wordy[:MAX_WORDY]]):
        label = listed([survey.names.of(name) for name in inputs])
        why = f"A prediction of {spaced(survey.names.target)} from the words in {label}."
        letters = sum(_distinct(survey.table[name]).str.len().sum() for name in inputs)
        yield Idea(f"word model of {label}", why, inputs, WordModel(bool(letters < FEW_LETTERS)))


def with_penalty(idea: Idea, choosing: Problem) -> Idea:
    """The best ridge penalty is noise over signal: lower if words explain most of the target.

    `idea` has its cross-fitted values.
    """
    if not isinstance(idea.recipe, WordModel) or choosing.task is not Task.NUMERIC:
        return idea
    y, scores = choosing.y[choosing.tested], idea.columns[0].for_fold(0)[choosing.tested]
    noise = np.mean((y - scores) ** 2)
    if noise >= y.var() / 2:
        return idea
    penalty = max(round(float(noise / (y.var() - noise)), 1), LEAST_PENALTY)
    return replace(idea, recipe=replace(idea.recipe, penalty=penalty))


def with_telling_words(idea: Idea, survey: Survey, problem: Problem) -> Idea:
    """A word model's description lists the words that move its prediction most."""
    if not isinstance(idea.recipe, WordModel):
        return idea
    some = slice(None, None, len(problem.y) // TELLING_ROWS + 1)
    texts, y, classes = survey.table[list(idea.inputs)][some], problem.y[some], survey.names.classes
    # Without character n-grams, which would share each word's weight.
    found = WordModel().fit(texts, y).telling_words(texts)

    def side(code: int) -> str:
        return f"For {classes[code]}" if classes else f"For class {code}"

    if problem.task is Task.NUMERIC:
        sides = dict(zip(("Higher with", "Lower with"), found, strict=True))
    elif len(found) == 2:
        sides = {side(1): found[0], side(0): found[1]}
    else:
        codes = np.unique(y)[:SHOWN_CLASSES]
        sides = {side(code): words[:3] for code, words in zip(codes, found[::2], strict=False)}
    shown = [f"{opening}: {', '.join(words)}." for opening, words in sides.items() if words]
    return replace(idea, why=" ".join([idea.why, *shown]))


def _are_phrases(values: pd.Series) -> bool:
    """Whether there are many values of several words each, which are then likely to share words."""
    distinct = _distinct(values).iloc[:500]
    words = distinct.str.count(r"[^\s_]+")
    return bool(len(distinct) >= MIN_PHRASES and words.mean() >= 2)


def _distinct(values: pd.Series) -> pd.Series:
    return values.dropna().drop_duplicates().astype("str")
