"""A feature's output on the development rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flockstep.tables.problem import Problem, out_of_fold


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
        stacked = pd.concat(self.frames, ignore_index=True)
        positions = np.split(np.arange(len(stacked)), len(self.frames))
        return stacked.iloc[out_of_fold(problem, positions)].reset_index(drop=True)
