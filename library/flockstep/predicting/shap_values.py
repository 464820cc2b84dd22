"""The SHAP values of a sample of the development rows, for plots of one's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from flockstep.predicting.out_of_fold import Fitted
from flockstep.stats.sampling import Rows


@dataclass(frozen=True)
class ShapValues:
    """Out of fold. A row's `base` and `values` add up to its raw score: a number, or log-odds."""

    positions: list[int]  # among the development rows, from 0
    features: list[str]
    outputs: list[str]  # the target; or its positive class; or all of its classes
    base: list[list[float]]  # (rows, outputs)
    values: list[list[list[float]]]  # (rows, features, outputs)
    # (rows, features): the encoded value of each feature's most important column
    data: list[list[float | None]]
    texts: list[list[str]]  # (rows, features): the values as pages show them


def shap_values(
    fitted: Fitted,
    names: Sequence[str],
    outputs: Sequence[str],
    texts_of: Callable[[int, Rows], list[str]],
) -> ShapValues:
    """`outputs` are the classes, or else the target. `texts_of` takes a feature's position."""
    order = np.argsort(fitted.sample)
    rows = fitted.sample[order]
    values = fitted.by_feature(fitted.sample_shap)[..., order].transpose(2, 1, 0)
    strongest = [max(group, key=fitted.column_weights.item) for group in fitted.design.groups]
    data = np.empty((len(rows), len(strongest)))
    for _, places, matrix in fitted.by_fold(rows):
        data[places] = matrix[:, strongest]
    texts = [texts_of(position, rows) for position in range(len(names))]
    return ShapValues(
        positions=rows.tolist(),
        features=list(names),
        outputs=list(outputs[-values.shape[2] :]),
        base=(fitted.scores[rows] - values.sum(axis=1)).tolist(),
        values=values.tolist(),
        data=np.where(np.isfinite(data), data, np.array(None)).tolist(),
        texts=[list(row) for row in zip(*texts, strict=True)],
    )
