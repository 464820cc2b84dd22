"""The SHAP values of the workbench's sample, for plots of one's own."""

from dataclasses import dataclass

import numpy as np

from flockstep_explain.workbench.bench import Bench


@dataclass(frozen=True)
class ShapValues:
    """Out of fold. A row's `base` and `values` add up to its raw score: a number, or log-odds."""

    positions: list[int]  # among the development rows, from 0
    features: list[str]
    outputs: list[str]  # the target; or its positive class; or all of its classes
    base: list[list[float]]  # (rows, outputs)
    values: list[list[list[float]]]  # (rows, features, outputs)
    data: list[list[float | None]]  # (rows, features): the model's input, in its strongest column
    texts: list[list[str]]  # (rows, features), as people know them


def shap_values(bench: Bench) -> ShapValues:
    fitted, project = bench.fitted, bench.project
    order = np.argsort(fitted.sample)
    rows = fitted.sample[order]
    values = fitted.by_feature(fitted.sample_shap)[..., order].transpose(2, 1, 0)
    strongest = [max(group, key=fitted.column_weights.item) for group in fitted.design.groups]
    data = np.empty((len(rows), len(strongest)))
    for _, places, matrix in fitted.by_fold(rows):
        data[places] = matrix[:, strongest]
    texts = [bench.texts(position, rows) for position in range(len(bench.features))]
    return ShapValues(
        positions=rows.tolist(),
        features=[feature.name for feature in bench.features],
        outputs=project.classes[-values.shape[2] :] or [project.target],
        base=(fitted.scores[rows] - values.sum(axis=1)).tolist(),
        values=values.tolist(),
        data=np.where(np.isfinite(data), data, np.array(None)).tolist(),
        texts=[list(row) for row in zip(*texts, strict=True)],
    )
