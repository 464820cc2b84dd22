"""Suggest features.

1. The standard features for each kind of column are tried, and kept if they seem to help.
2. Thousands of formulas and aggregates get a quick score on some of the rows.
3. The best few are added to the model, and kept if they lower its loss on the other rows.
4. If any was kept, 2 and 3 are repeated, and it can be a part of further formulas.
5. A smooth model of the columns is kept if it then still saves much loss.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, product
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.embedding import as_cells, embedding_name
from flockstep.eng.learner import Learner
from flockstep.model.design import Column, encode
from flockstep.model.values import FeatureValues
from flockstep.scout import by_kind, formulas, words
from flockstep.scout.aggregates import aggregate_ideas
from flockstep.scout.families import family_ideas, family_sums, volumes
from flockstep.scout.names import Names
from flockstep.scout.screening import Screen, rebuilds_target
from flockstep.scout.smooth import smooth_models
from flockstep.scout.split import Split, split_rows
from flockstep.scout.suggestions import Idea, Suggestion, written
from flockstep.scout.survey import Survey
from flockstep.scout.terms import Term
from flockstep.scout.trial import OBVIOUS, SEARCHED, SMOOTH, Bar, Outcome, Trial, fitted, gains_in
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Kind

Progress = Callable[[float, str], None]

MAX_SUGGESTIONS = 15
MAX_COLUMNS = 100  # of the accepted set, in the search's own models
UNUSED_COLUMNS = 10
AT_ONCE = 40  # aggregates to compute at a time, to bound memory
ROUNDS = 3
FINALISTS = 6
MISSES = 3  # so many failed trials in a row end a round
LEAK = (
    "It gives the target exactly, so one of its columns was probably computed from the answer. "
    "Check that each is known when a prediction is made."
)


class Related(Protocol):
    """The aggregates of a project's related tables."""

    def sensible(self) -> list[str]: ...

    def many(self, names: Sequence[str]) -> pd.DataFrame: ...


def suggest(
    table: pd.DataFrame,
    problem: Problem,
    *,
    kinds: Mapping[str, Kind],
    names: Names | None = None,
    accepted: Sequence[FeatureValues] = (),
    related: Related | None = None,
    embeddings: Mapping[str, NDArray[np.floating]] | None = None,
    within: NDArray[np.intp] | None = None,
    seconds: float = 60.0,
    progress: Progress = lambda share, text: None,
) -> list[Suggestion]:
    """Features that would add to the `accepted` ones, in the order in which to submit them.

    `table` has the development rows, and `kinds` names the columns that may be read. `embeddings`
    has an array of (rows, dimensions) for each column of pictures. Given the positions of some
    rows `within`, only a gain on those counts. After `seconds`, the search ends with what it has.
    No feature's code is run.
    """
    deadline = time.monotonic() + seconds
    progress(0.0, "Looking at the columns")
    split = split_rows(problem, within, len(kinds))
    survey = _survey(table, split, kinds, names or Names(), related, embeddings or {})
    if split.is_too_small:
        obvious = by_kind.obvious_ideas(survey, problem.task, ordered=problem.ordered)
        ideas = list(obvious) if within is None else []
    else:
        values = (one.out_of_fold(problem).iloc[split.rows] for one in accepted)
        columns = [column for one in values for column in encode(FeatureValues((one,)))]
        ideas = _Search(survey, split, columns, deadline, progress).run()
    told = (words.with_telling_words(idea, survey, split.confirming) for idea in ideas)
    return written(list(told)[:MAX_SUGGESTIONS], survey.spell)


def _survey(
    table: pd.DataFrame,
    split: Split,
    kinds: Mapping[str, Kind],
    names: Names,
    related: Related | None,
    embeddings: Mapping[str, NDArray[np.floating]],
) -> Survey:
    own: dict[str, Kind] = {name: kind for name, kind in kinds.items() if kind is not Kind.IMAGE}
    aggregates = [name for name in related.sensible() if name not in table] if related else []
    batches = (aggregates[at : at + AT_ONCE] for at in range(0, len(aggregates), AT_ONCE))
    parts = chain([table[list(own)]], map(related.many, batches) if related else ())
    rows = pd.concat([part.iloc[split.rows].reset_index(drop=True) for part in parts], axis=1)
    for name, vectors in embeddings.items():
        rows[embedding_name(name)] = as_cells(vectors[split.rows])
        own[embedding_name(name)] = Kind.IMAGE
    return Survey(rows, own, names, dict.fromkeys(aggregates))


class _Done(Exception):
    """The time is up, or there are enough suggestions."""


class _Search:
    def __init__(
        self,
        survey: Survey,
        split: Split,
        accepted: list[Column],
        deadline: float,
        progress: Progress,
    ) -> None:
        self.survey, self.split, self.task = survey, split, split.confirming.task
        self.deadline, self.progress = deadline, progress
        self.present = set(map(_fingerprint, accepted))
        self.trial = Trial(split, accepted)
        self.kept: list[Idea] = []
        self.leaks: list[Idea] = []
        self.tried: set[str] = set()  # names: a searched idea gets one trial

    def run(self) -> list[Idea]:
        with suppress(_Done), np.errstate(all="ignore"):
            for idea in self._weigh_columns():
                self._try(idea, SEARCHED)
            self._try_the_obvious()
            self._search()
            self._try_a_smooth_model()
        return [*self.leaks, *filter(self._is_sound, self.kept)]

    def _weigh_columns(self) -> list[Idea]:
        """Rank the columns by importance, and return the best that the model doesn't use yet."""
        survey, trial = self.survey, self.trial
        own = {name: one for name, one in survey.columns.items() if name in survey.kinds}
        unused = [name for name, column in own.items() if _fingerprint(column) not in self.present]
        columns = [*trial.columns, *(own[name] for name in unused)]
        gains = gains_in(fitted(trial.problem, columns) if unused else trial.model)
        totals: dict[int, float] = {}  # equal columns share their importance
        for column, gain in zip(columns, gains, strict=True):
            totals[_fingerprint(column)] = totals.get(_fingerprint(column), 0) + gain
        survey.importance = {name: totals[_fingerprint(column)] for name, column in own.items()}
        if len(trial.columns) > MAX_COLUMNS:
            best = np.sort(np.argsort(-gains[: len(trial.columns)], kind="stable")[:MAX_COLUMNS])
            self.trial = Trial(self.split, [columns[at] for at in best])
        unused.sort(key=lambda name: -survey.importance[name])
        why = "The column as it is, which the model doesn't use yet."
        return [
            Idea(survey.names.of(name), why, (name,), None, (own[name],))
            for name in unused[:UNUSED_COLUMNS]
            if survey.importance[name] > 0
        ]

    def _try_the_obvious(self) -> None:
        """A near miss gets a second trial if the model has improved, which leaves less noise."""
        obvious = by_kind.obvious_ideas(self.survey, self.task, ordered=self.split.choosing.ordered)
        close = []
        for idea in self._without_leaks(list(obvious)):
            self._step(0.2, f"Trying {idea.name}")
            if self._try(valued := self._valued(idea), OBVIOUS) is Outcome.CLOSE:
                close.append((valued, len(self.kept)))
        for idea, n_kept in close:
            if len(self.kept) > n_kept:
                self._try(idea, OBVIOUS)

    def _search(self) -> None:
        survey = self.survey
        numbers, sums = formulas.amounts(survey), [*volumes(survey), *family_sums(survey)]
        built = [*sums, *formulas.years_between(survey)]
        operands = [*numbers, *by_kind.spans(survey), *sums[:6]]
        aggregates = list(aggregate_ideas(survey))
        others = chain(
            aggregates,
            by_kind.sizes(survey),
            by_kind.prefixes(survey),
            family_ideas(survey),
            formulas.group_ideas(survey, numbers, self.task),
        )
        pairs: Iterable[tuple[Term, Term]] = combinations(operands, 2)
        for number in range(ROUNDS):
            share = 0.4 + 0.6 * number / ROUNDS
            self._step(share, "Screening formulas")
            terms = chain(built, (term for pair in pairs for term in formulas.joined(*pair)))
            ideas = self._new(chain(map(self._valued, others), (term.idea for term in terms)))
            if (first := next(ideas, None)) is None:
                return
            screen = Screen(self.split, self.trial.columns)
            shortlist = self._without_leaks(screen.shortlist(chain([first], ideas)))
            self._step(share + 0.1, "Confirming the best formulas on other rows")
            kept = self._confirm(screen.finalists(shortlist, FINALISTS) if shortlist else [])
            if not kept:
                return
            fresh = [term for idea in kept for term in self._operands(idea) if term not in operands]
            pairs = list(chain(product(fresh, operands), combinations(fresh, 2)))
            left = {idea.name: idea for idea in (*aggregates, *shortlist)}
            operands, others, built = [*operands, *fresh], chain(left.values()), []

    def _try_a_smooth_model(self) -> None:
        """It is a black box, so it comes last, where it can displace no readable feature."""
        if self.leaks or not self.split.wanted.all():
            return
        present = set(map(_fingerprint, self.trial.columns))
        used = [name for name, one in self.survey.columns.items() if _fingerprint(one) in present]
        for idea in smooth_models(self.survey, self.task, used):
            self._step(0.95, f"Trying a {idea.name}")
            self._try(self._valued(idea), SMOOTH)

    def _confirm(self, finalists: Iterable[Idea]) -> list[Idea]:
        kept: list[Idea] = []
        misses = 0
        for idea in finalists:
            if self._try(idea, SEARCHED) is Outcome.PASSED:
                kept, misses = [*kept, idea], 0
            elif (misses := misses + 1) == MISSES:
                break
        return kept

    def _try(self, idea: Idea, bar: Bar) -> Outcome:
        self._check()
        is_accepted = self.present.issuperset(map(_fingerprint, idea.columns))
        if is_accepted or any(np.isinf(column.for_fold(0)).any() for column in idea.columns):
            return Outcome.FAILED
        self.tried.add(idea.name)
        outcome = self.trial.admit(idea.columns, bar)
        if outcome is Outcome.PASSED:
            self.kept.append(idea)
        return outcome

    def _new(self, ideas: Iterable[Idea]) -> Iterator[Idea]:
        for idea in ideas:
            self._check()
            if idea.name not in self.tried and self._is_sound(idea):
                yield idea

    def _without_leaks(self, ideas: Sequence[Idea]) -> list[Idea]:
        """A formula that rebuilds the target is suggested only so that a verdict can hold it."""
        for idea in sorted(ideas, key=lambda idea: len(idea.inputs)):
            if self._is_sound(idea) and rebuilds_target(self.split.confirming, idea):
                self.leaks.append(replace(idea, why=LEAK))
        return list(filter(self._is_sound, ideas))

    def _is_sound(self, idea: Idea) -> bool:
        """False if it reads all of a leaking formula's columns, or nothing but some of them."""
        own = set(idea.inputs)
        return not any(own <= set(leak.inputs) or own >= set(leak.inputs) for leak in self.leaks)

    def _valued(self, idea: Idea) -> Idea:
        """The idea with its values, which are cross-fitted if it has to learn them."""
        if idea.columns or not isinstance(idea.recipe, Learner):
            return idea
        inputs = self.survey.table[list(idea.inputs)]
        idea = replace(idea, columns=self.split.cross_fitted(idea.recipe, inputs))
        return words.with_penalty(idea, self.split.choosing)

    def _operands(self, idea: Idea) -> list[Term]:
        """The terms that a kept idea offers to further formulas."""
        if idea.recipe is None:
            numeric = (name for name in idea.inputs if not self.survey.columns[name].categorical)
            return list(map(self.survey.term, numeric))
        return [idea.term] if idea.term else []

    def _step(self, share: float, text: str) -> None:
        self._check()
        self.progress(share, text)

    def _check(self) -> None:
        if time.monotonic() > self.deadline or len(self.kept) >= MAX_SUGGESTIONS:
            raise _Done


def _fingerprint(column: Column) -> int:
    return hash(column.for_fold(0).tobytes())
