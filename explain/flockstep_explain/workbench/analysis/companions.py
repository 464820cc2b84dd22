"""Find the column that is most correlated with a feature.

A dependence plot varies one feature and holds the others fixed. If another column is strongly
correlated with that feature, the plot extrapolates to rows unlike any that the model has seen.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.model.design import Floats
from flockstep.predicting.out_of_fold import Fitted, kept_with_the_fit
from flockstep_explain.workbench.analysis.grids import Grid

CLOSE = 0.7
COMMON_CATEGORIES = 3


def closest_companion(
    fitted: Fitted, grid: Grid, columns: Sequence[int]
) -> tuple[int, float] | None:
    """The column with the highest correlation ratio to the grid, and the ratio, if it is high."""
    ranks, column_of = _standard_ranks(fitted)
    points = np.unique(grid.point_of_row, return_inverse=True)[1]
    counts, n_rows = np.bincount(points), len(points)
    # With so few rows for each point, any column would seem correlated: merge the points in fours.
    if n_rows < 2 * len(counts):
        points = points // 4
        counts = np.bincount(points)
    sums = (points == np.arange(len(counts))[:, None]) @ ranks
    explained = (sums**2 / counts[:, None]).sum(axis=0) / n_rows
    beyond_chance = 1 - (1 - explained) * (n_rows - 1) / max(n_rows - len(counts), 1)
    beyond_chance[np.isin(column_of, columns)] = 0
    best = beyond_chance.argmax()
    if beyond_chance[best] < CLOSE**2:
        return None
    return int(column_of[best]), float(np.sqrt(beyond_chance[best]))


@kept_with_the_fit
def _standard_ranks(fitted: Fitted) -> tuple[Floats, NDArray[np.intp]]:
    """The sample's standardised ranks, and the design column that each comes from.

    A categorical column is replaced by indicators of its commonest categories.
    """
    parts: list[Floats] = []
    column_of: list[int] = []
    for j, column in enumerate(fitted.design.columns):
        values = column.for_fold(0)[fitted.sample]
        flags = [1.0 * (values == code) for code in range(COMMON_CATEGORIES)]
        parts += flags if column.categorical else [values]
        column_of += [j] * (len(parts) - len(column_of))
    ranks = pd.DataFrame(np.column_stack(parts)).rank()
    standard = (ranks - ranks.mean()).fillna(0)
    return (standard / standard.std(ddof=0)).fillna(0).to_numpy(), np.array(column_of)
