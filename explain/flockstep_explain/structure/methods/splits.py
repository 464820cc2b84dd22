"""LightGBM's split importance: the training loss that the splits on each feature removed."""

import numpy as np

from flockstep.model.design import Design, Floats
from flockstep.model.quick import FoldModel


def split_totals(design: Design, model: FoldModel, kind: str) -> Floats:
    """Each feature's "gain" or "split" count, over all its columns."""
    by_column = model.booster.feature_importance(kind)
    return np.array([by_column[list(columns)].sum() for columns in design.groups], dtype=float)


def split_shares(design: Design, models: tuple[FoldModel, ...]) -> Floats:
    """Each feature's share of the gain of all splits in all folds."""
    totals: Floats = np.sum([split_totals(design, model, "gain") for model in models], axis=0)
    return totals / (totals.sum() or 1)
