"""Score a release on the holdout. Nothing but the scores is shown.

Holdout rows go only to features that are already fitted, in child processes whose state and printed
output are discarded. No feature gets the holdout's labels.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flockstep.compute.threads import parallel_map
from flockstep.errors import FeatureError
from flockstep.model.design import Floats
from flockstep.release.trees import UNKNOWN
from flockstep.releasing.fitting import FittedFeature, Model, design_from
from flockstep.tables.problem import Problem


@dataclass(frozen=True)
class Opened:
    scores: Floats
    baseline: Floats
    failed: list[str]  # the features that were scored as unknown
    values: dict[int, Floats]  # what the models were given, by feature


def open_holdout(table: pd.DataFrame, holdout: Problem, model: Model, baseline: Model) -> Opened:
    """`table` has every row of the project."""
    features = {fitted.feature.id: fitted for fitted in (*model.features, *baseline.features)}
    count, failed = len(holdout.rows), []
    with_past = np.concatenate([model.reference.problem.rows, holdout.rows])

    def block_of(fitted: FittedFeature) -> Floats:
        rows = with_past if fitted.part.looks_back else holdout.rows
        try:
            return fitted.encoded(table[fitted.part.inputs].iloc[rows])[-count:]
        except FeatureError:  # the feature could hide holdout values in its message or line
            failed.append(fitted.feature.name)
            return np.full((count, len(fitted.part.outputs)), UNKNOWN)

    blocks = dict(zip(features, parallel_map(block_of, features.values()), strict=True))

    def scores_by(one: Model) -> Floats:
        design = design_from(count, one.features, [blocks[f.feature.id] for f in one.features])
        return one.final.raw_scores(design.matrix(0))

    return Opened(scores_by(model), scores_by(baseline), sorted(failed), blocks)
