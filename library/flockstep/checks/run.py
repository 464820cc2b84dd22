"""Run a submitted feature, check it, and give its values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from flockstep.checks import confined, folds
from flockstep.checks.inside import Fit
from flockstep.checks.later_rows import check_later_rows_are_unread
from flockstep.checks.limits import SHOWN_PRINTED_BYTES, Limits
from flockstep.checks.output import FEWER_COLUMNS
from flockstep.checks.runners import Child, Reply, Runner, garbled, map_runs
from flockstep.checks.wording import find_line, normal_source, show_row
from flockstep.compute.threads import core_count
from flockstep.embedding import embedding_name
from flockstep.errors import FeatureError, InputError
from flockstep.events import Aggregate
from flockstep.frames import named
from flockstep.model.values import FeatureValues
from flockstep.tables.problem import Fold, Problem

if TYPE_CHECKING:
    from flockstep.tables.targets import Target

T = TypeVar("T")
# For each picture column, a function that returns its embeddings on the development rows.
Embeddings = Mapping[str, Callable[[], "pd.Series[str]"]]

PARALLEL_FITS = min(4, core_count())


class Aggregates(Protocol):
    """The columns that related tables add, by the names that `Events` gives them."""

    def development_rows(self, names: Sequence[str]) -> pd.DataFrame: ...

    def later_rows(self, names: Iterable[str]) -> "pd.Series[bool]": ...


@dataclass(frozen=True)
class Failure:
    message: str
    advice: str
    line: int | None


@dataclass(frozen=True)
class Checked:
    """Either `values` or `failure` is set. The rest is filled in as far as it is known."""

    name: str
    description: str
    inputs: tuple[str, ...]
    printed: str
    values: FeatureValues | None
    failure: Failure | None
    readable: bool = True


def check_feature(
    source: str,
    *,
    table: pd.DataFrame,
    problem: Problem,
    forbidden: Mapping[str, str],
    runner: Runner,
    aggregates: Aggregates | None = None,
    embeddings: Embeddings | None = None,
) -> Checked:
    """Check a feature on the development rows, and compute it for every fold.

    `table` holds the columns that features may read, aligned with `problem.y`. `forbidden` says why
    each other column can't be read. `aggregates` computes related tables' columns. Reading an
    embedding counts as reading its picture column. A faulty feature gives a `failure`: this raises
    only if `runner` can't run any code, or if the pictures can't be embedded.
    """
    run = _Run(source, table.set_axis(problem.rows + 1), forbidden, runner, aggregates, embeddings)
    return run.outcome(lambda: _checked_frames(run, problem))


def compute_feature(
    source: str,
    *,
    table: pd.DataFrame,
    target: "Target",
    forbidden: Mapping[str, str],
    runner: Runner,
) -> Checked:
    """Fit on the whole table and return its values, unchecked. Don't use them for scoring."""
    run = _Run(source, table.set_axis(pd.RangeIndex(1, len(table) + 1)), forbidden, runner)

    def frames() -> tuple[pd.DataFrame, ...]:
        fit, reply = run.first_fit()
        if reply.frame is None:
            labelled = np.flatnonzero(~np.isnan(target.y))
            y = target.y[labelled].astype(np.int64 if target.classes else np.float64)
            reply = run.compute(replace(fit, train=labelled, y=y), shown=True)
        return (_frame(reply),)

    return run.outcome(frames)


class _Run:
    """The state of checking one feature file."""

    def __init__(
        self,
        source: str,
        table: pd.DataFrame,
        forbidden: Mapping[str, str],
        runner: Runner,
        aggregates: Aggregates | None = None,
        embeddings: Embeddings | None = None,
    ) -> None:
        self.source = normal_source(source)
        self.table = table
        self.embeddings = embeddings or {}
        named = {embedding_name(name): name for name in self.embeddings}
        self.pictures = {n: c for n, c in named.items() if n not in table and n not in forbidden}
        self.forbidden = {n: forbidden[c] for n, c in self.pictures.items() if c in forbidden}
        self.forbidden.update(forbidden)
        self.runner = runner
        self.aggregates = aggregates
        self.limits = Limits.for_rows(len(table))
        self.declared = confined.Declared()
        self.printed = ""

    def outcome(self, compute: Callable[[], tuple[pd.DataFrame, ...]]) -> Checked:
        values = failure = None
        try:
            values = FeatureValues(tuple(self._named(frame) for frame in compute()))
        except FeatureError as error:
            failure = Failure(error.message, error.advice, error.line)
        printed = confined.clean(self.printed, 2 * SHOWN_PRINTED_BYTES)
        declared = self.declared
        inputs = tuple(dict.fromkeys(self.pictures.get(name, name) for name in declared.inputs))
        return Checked(
            declared.name, declared.description, inputs, printed, values, failure, declared.readable
        )

    def first_fit(self, **details: Any) -> tuple[Fit, Reply]:
        """Find which columns the feature reads, and fit it on them, usually in the same child."""

        def declare_and_fit(child: Child) -> tuple[Fit, Reply] | None:
            self.declared = confined.describe(child, self.source)
            if self.declared.columns is None:
                # This child sees every readable column, so it computes no values.
                self.declared = confined.describe(
                    child, self.source, self.table.reset_index(drop=True)
                )
                return None
            if self._unembedded():  # embedding would outlast the child's time limit
                return None
            fit = self._fit(details)
            return fit, confined.compute(child, fit)

        if done := self._in_child(declare_and_fit, shown=True):
            return done
        fit = self._fit(details)
        return fit, self.compute(fit, shown=True)

    def compute(self, fit: Fit, *, shown: bool) -> Reply:
        return self._in_child(lambda child: confined.compute(child, fit), shown=shown)

    def check_size(self, columns: int) -> None:
        """Limit the output by its size as float64, however compactly the child sent it."""
        most = self.limits.output // (8 * len(self.table))
        if columns > most:
            raise FeatureError(
                f"The output has {columns:,} columns; with this many rows the limit is {most:,}.",
                FEWER_COLUMNS,
            )

    def _add_aggregates(self) -> None:
        known = {*self.table.columns, *self.forbidden}
        names = [n for n in self.declared.inputs if n not in known and Aggregate.parse(n)]
        if names and self.aggregates:
            try:
                added = self.aggregates.development_rows(names)
            except InputError as error:
                advice = "The Data tab lists the related tables and their columns."
                raise FeatureError(
                    str(error), advice, find_line(self.source, r"(Events|Lookup)\(")
                ) from None
            self.table = self.table.join(added.set_axis(self.table.index))

    def _unembedded(self) -> list[str]:
        known = {*self.table.columns, *self.forbidden}
        return [n for n in self.declared.inputs if n in self.pictures and n not in known]

    def _fit(self, details: dict[str, Any]) -> Fit:
        for name in self._unembedded():
            self.table = self.table.assign(**{name: self.embeddings[self.pictures[name]]().array})
        self._add_aggregates()
        confined.check_inputs(self.source, self.declared.inputs, self.table, self.forbidden)
        if not self.declared.columns:
            raise garbled()
        inputs = self.table[list(self.declared.inputs)]
        rows = np.arange(len(inputs))
        return Fit(self.source, self.declared.columns, inputs, rows, rows, **details)

    def _in_child(self, work: Callable[[Child], T], *, shown: bool) -> T:
        """Run `work` in a child. With `shown`, what it prints is kept for the author."""

        def noting_printed(child: Child) -> T:
            try:
                return work(child)
            finally:
                if shown:
                    self.printed = child.printed

        return self.runner(self.source, self.limits, noting_printed)

    def _named(self, frame: pd.DataFrame) -> pd.DataFrame:
        try:
            return named(frame, self.declared.output)
        except FeatureError as error:
            error.line = find_line(self.source, r"\boutput\s*=")
            raise


def _checked_frames(run: _Run, problem: Problem) -> tuple[pd.DataFrame, ...]:
    """A feature is first fitted on all rows with no labels. For most, that is the only fit."""
    first = problem.folds[0]
    fit, reply = run.first_fit(ordered=problem.ordered, trial=(first.train, first.test))
    later = run.aggregates.later_rows(run.declared.inputs) if run.aggregates else None
    if later is not None and later.any():
        frames = _fold_by_fold(run, fit, problem, with_labels=reply.frame is None)
        check_later_rows_are_unread(
            lambda part: _frame(run.compute(part, shown=False)),
            replace(fit, y=problem.y if reply.frame is None else None),
            problem,
            later.to_numpy(),
            frames,
        )
        frames = frames[:1] if all(frame.equals(frames[0]) for frame in frames) else frames
    # In time order, even what is learned without labels must come from the past alone.
    elif reply.frame is None or reply.facts.get("learns"):
        frames = _fold_by_fold(run, fit, problem, with_labels=reply.frame is None)
    else:
        run.check_size(reply.frame.shape[1])
        frames = (reply.frame,)
    for frame in frames:
        _check_finite(fit, frame)
    return frames


def _fold_by_fold(
    run: _Run, whole: Fit, problem: Problem, *, with_labels: bool
) -> tuple[pd.DataFrame, ...]:
    """Each fit runs in a new child, so that it can't remember another fit's labels."""
    plan = folds.plan_fits(problem, cross_fit=with_labels)

    def compute(rows: Fold) -> pd.DataFrame | None:
        is_first = with_labels and rows is plan.fits[0]
        fit = replace(
            whole,
            train=rows.train,
            wanted=rows.test,
            y=problem.y[rows.train] if with_labels else None,
            trial=whole.trial if is_first else None,
        )
        try:
            return _frame(run.compute(fit, shown=is_first))
        except FeatureError:
            if problem.ordered and len(rows.train) < len(problem.folds[0].train):
                return None  # the very first rows may be too few to learn from
            raise

    results = map_runs(run.runner, compute, plan.fits, PARALLEL_FITS)
    run.check_size(len({name for result in results if result is not None for name in result}))
    return folds.assemble(plan, results, problem)


def _frame(reply: Reply) -> pd.DataFrame:
    if reply.frame is None:
        raise FeatureError(
            "The feature reads labels in some fits and not in others.",
            "Read `y` in every fit, or in none.",
        )
    return reply.frame


def _check_finite(fit: Fit, values: pd.DataFrame) -> None:
    infinite = np.flatnonzero(np.isinf(values.select_dtypes("float").to_numpy()).any(axis=1))
    if len(infinite):
        examples = " and ".join(show_row(fit.inputs, row) for row in infinite[:2])
        raise FeatureError(
            f"The output is infinite in {len(infinite):,} of the rows, such as {examples}.",
            "A division by zero or the log of zero does that. Missing values are fine: end with "
            "`.replace([np.inf, -np.inf], np.nan)`, or use np.log1p.",
            find_line(
                fit.source, r"\s/\s|[\])\w]/[\w(]+[\[.]|\blog(2|10)?\b|\.div|\bexp\b|\binf\b"
            ),
        )
