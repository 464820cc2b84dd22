"""A feature's output on the development rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flockstep.tables.problem import Problem


@dataclass(frozen=True)
class FeatureValues:
    """One frame, or one per fold for a feature that reads labels.

    Each frame has a row per development row, a fresh index, and columns of numbers,
    booleans (perhaps nullable), dates, or text that stands for categories. In fold k's
    frame, no value was computed from its own row's label or from a label of k's test rows.
    All frames have the same columns.
    """

    frames: tuple[pd.DataFrame, ...]

    @property
    def reads_labels(self) -> bool:
        return len(self.frames) > 1

    def for_fold(self, fold: int) -> pd.DataFrame:
        return self.frames[fold if self.reads_labels else 0]

    def out_of_fold(self, problem: Problem) -> pd.DataFrame:
        """Each row's value as the fold that tests it sees it; untested rows take the first's."""
        if not self.reads_labels:
            return self.frames[0]
        n_rows = len(problem.y)
        source = np.zeros(n_rows, dtype=np.intp)
        for k, fold in enumerate(problem.folds):
            source[fold.test] = k
        stacked = pd.concat(self.frames, ignore_index=True)
        return stacked.iloc[source * n_rows + np.arange(n_rows)].reset_index(drop=True)
