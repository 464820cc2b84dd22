"""Check for a leak between rows of one key: a later row's aggregates cover an
earlier row's future.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.checks.inside import Fit
from flockstep.checks.output import differences, tolerances
from flockstep.checks.wording import show_row
from flockstep.errors import FeatureError
from flockstep.tables.problem import Problem


def check_later_rows_are_unread(
    compute: Callable[[Fit], pd.DataFrame],
    whole: Fit,
    problem: Problem,
    later: NDArray[np.bool_],
    frames: tuple[pd.DataFrame, ...],
) -> None:
    """In each fold, a child that is never sent the later rows must give the same values.

    The folds already keep later rows out of `fit`. This keeps them out of `transform`, even for
    code that remembers what it has seen from one call to the next.
    """
    for fold, values in zip(problem.folds, frames, strict=True):
        early = (
            fold.test[: len(fold.test) // 2] if problem.ordered else fold.test[~later[fold.test]]
        )
        if not len(early):
            continue
        sent = np.union1d(fold.train, early)
        fit = replace(
            whole,
            inputs=whole.inputs.iloc[sent],
            train=np.searchsorted(sent, fold.train),
            wanted=np.searchsorted(sent, early),
            y=None if whole.y is None else whole.y[fold.train],
            trial=None,
        )
        alone = compute(fit)
        shared = values.columns.intersection(alone.columns)
        expected = values[shared].iloc[early]
        differs = differences(expected, alone[shared], tolerances(expected)).any(axis=1)
        if shared.empty or differs.any():
            raise FeatureError(
                f"The value for {show_row(whole.inputs, early[differs.argmax()])} changes when "
                "later rows are withheld. Their aggregates include events after this row's "
                "cutoff, so that is a leak.",
                "Compute each row's value from its own aggregates.",
            )
