"""Checks of how a feature behaves, run beside it in the confined child.

They catch mistakes. Malicious code could switch them off, but would still be in the sandbox.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.checks.output import differences, tolerances
from flockstep.checks.wording import find_line, show_row, show_value
from flockstep.errors import FeatureError

Positions = NDArray[np.intp]
Transform = Callable[[pd.DataFrame], pd.DataFrame]

BATCH_ROWS = 300
LONE_ROWS = 6
# Patterns of the calls that usually cause each failure, used to point at a line.
CHANCE = (
    r"random|\.sample\(|shuffle|uuid|\bnow\(|time\("
    r"|(KMeans|Regressor|Classifier|Projection|SVD|PCA)\("
)
SORTING = r"sort|\[::-1\]|\.sample\(|merge\(|concat\(|groupby\("
NEIGHBOURS = (
    r"shift\(|diff\(|rolling\(|cum\w+\(|[bf]fill|interpolate\(|[Ll]agg|LagImp|\.index\b|arange\("
)
STATISTICS = (
    r"\.(mean|median|mode|std|var|min|max|sum|rank|quantile|value_counts|transform|duplicated)\("
    r"(?!axis=1)|q?cut\(|get_dummies|factorize|\.codes|fit_transform|zscore|Grouped|\blen\("
)
LEARN_IN_FIT = (
    "Learn what you need from other rows in `fit`, and only apply it in `transform`: use "
    "SimpleImputer, StandardScaler, KBinsDiscretizer or GroupwiseTransformer, or a class of "
    "your own."
)
STAND_ALONE = f"A prediction may be asked for one row, with any of its values. {LEARN_IN_FIT}"


@dataclass(frozen=True)
class Fitted:
    """A fitted feature, with the values that it gave for some input rows."""

    source: str
    transform: Transform
    inputs: pd.DataFrame
    values: pd.DataFrame

    @cached_property
    def tolerance(self) -> NDArray[np.float64]:
        return tolerances(self.values)

    def mismatch(self, rows: Positions, found: pd.DataFrame) -> tuple[str, str, str] | None:
        """The first row that now has another value, with the old value and the new."""
        before, now = self.values.shape[1], found.shape[1]
        if before != now:
            return show_row(self.inputs, rows[0]), f"{before} columns", str(now)
        cells = np.argwhere(differences(self.values.iloc[rows], found, self.tolerance))
        if not len(cells):
            return None
        i, j = cells[0]
        old, new = self.values.iat[rows[i], j], found.iat[i, j]
        return show_row(self.inputs, rows[i]), show_value(old), show_value(new)

    def rerun(self, rows: Positions) -> tuple[str, str, str] | None:
        return self.mismatch(rows, self.transform(self.inputs.iloc[rows]))

    def fail(self, message: str, advice: str, *suspects: str) -> FeatureError:
        return FeatureError(message, advice, find_line(self.source, *suspects))


class FailsOnly(Exception):
    """The feature worked on all rows, but raised `__cause__` under one of the checks."""

    def __init__(self, circumstance: str, advice: str) -> None:
        self.circumstance = circumstance
        self.advice = advice


@contextmanager
def noting(circumstance: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise FailsOnly(circumstance, advice) from error


def check_index(source: str, index: pd.Index) -> None:
    """Refuse reordered rows. The input has a RangeIndex, so a permuted index reveals them."""
    if index.dtype.kind != "i" or index.is_monotonic_increasing:
        return
    in_place = np.arange(len(index))
    if np.array_equal(np.sort(index), in_place):
        moved = int(np.argmax(index != in_place))
        raise FeatureError(
            f"The rows come out in another order: the value in place {moved + 1} belongs to "
            f"the row in place {index[moved] + 1}.",
            "Keep rows aligned with the input. If you have to sort, end with `.sort_index()`.",
            find_line(source, SORTING),
        )


def check_same_twice(first: Fitted, again: pd.DataFrame) -> None:
    if found := first.mismatch(np.arange(len(again)), again):
        raise first.fail(
            "The values differ from one run to the next: {} gives {}, then {}.".format(*found),
            "Give whatever is random a seed, such as random_state=0, and don't read the clock.",
            CHANCE,
        )


def check_rows_stand_alone(fitted: Fitted) -> None:
    """Check that a row gets the same value in a shuffled batch, and by itself."""
    count = len(fitted.inputs)
    shuffled = np.random.default_rng(0).permutation(count)
    telling = _telling_rows(fitted.inputs)
    batch = pd.unique(np.concatenate([shuffled[: min(BATCH_ROWS, count // 2)], telling]))
    for rows in (batch, *telling[:LONE_ROWS, np.newaxis]):
        company = "alone" if len(rows) == 1 else f"among {len(rows)} rows"
        which = show_row(fitted.inputs, rows[0]) if len(rows) == 1 else "a sample of the rows"
        with noting(f"when it gets only {which}", STAND_ALONE):
            found = fitted.rerun(rows)
        if found:
            check_same_twice(fitted, fitted.transform(fitted.inputs))
            raise _dependence(fitted, shuffled, found, company)


def check_looks_only_back(fitted: Fitted) -> None:
    """Check that, in time order, removing later rows doesn't change earlier rows' values."""
    count = len(fitted.inputs)
    ends = {0, min(BATCH_ROWS, count // 3), count // 2, *_telling_rows(fitted.inputs)[:3]}
    for end in sorted(ends):
        with noting(f"when it gets only the first {end + 1:,} of the rows", STAND_ALONE):
            found = fitted.rerun(np.arange(end + 1))
        if found:
            check_same_twice(fitted, fitted.transform(fitted.inputs))
            raise fitted.fail(
                "A value depends on later rows: {} gives {} with them, and {} without.".format(
                    *found
                ),
                f"A lag may look back, never ahead. {LEARN_IN_FIT}",
                r"shift\(-|bfill|center=True|interpolate|sort",
                STATISTICS,
            )


def _dependence(
    fitted: Fitted, shuffled: Positions, found: tuple[str, str, str], company: str
) -> FeatureError:
    row, old, new = found
    if old.endswith(" columns"):
        return fitted.fail(
            f"The columns depend on the rows at hand: {row} gives {old} among all the rows, "
            f"and {new} {company}.",
            "Use OneHotEncoder, which learns its columns in `fit`, or return the category as "
            "one column of text.",
            r"get_dummies|expand=True|pivot|unstack|crosstab",
        )
    if moved := fitted.rerun(shuffled):
        return fitted.fail(
            "A value depends on the order of the rows: {} gives {}, and {} once they are "
            "shuffled.".format(*moved),
            "Keep rows aligned with the input, and compute each from its own values. Lags need "
            "a project that is ordered by time.",
            f"{SORTING}|{NEIGHBOURS}|{CHANCE}",
            STATISTICS,
        )
    return fitted.fail(
        f"A value depends on the other rows in the batch: {row} gives {old} among all the "
        f"rows, and {new} {company}.",
        LEARN_IN_FIT,
        STATISTICS,
    )


def _telling_rows(inputs: pd.DataFrame) -> Positions:
    """The rows most likely to reveal use of a batch statistic: missing values, then extremes."""

    def candidates() -> Iterator[int]:
        missing = inputs.isna().to_numpy()
        yield from missing.argmax(axis=0)[missing.any(axis=0)][: LONE_ROWS // 2]
        for _, column in inputs.iloc[:, :LONE_ROWS].items():
            if column.dtype.kind in "iufM" and column.count():
                yield from (int(column.argmax()), int(column.argmin()))
        yield from (0, len(inputs) - 1)

    return np.asarray(list(dict.fromkeys(candidates())), dtype=np.intp)
