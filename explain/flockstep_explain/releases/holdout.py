"""Open the holdout. Only scores come out of here.

Its rows go to features that are already frozen, in children whose state and printing are thrown
away. Its labels go to no feature at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from flockstep.compute.threads import parallel_map
from flockstep.errors import FeatureError
from flockstep.model.design import Floats
from flockstep.release.trees import UNKNOWN
from flockstep.tables.problem import Problem
from flockstep_explain.releases.fitting import FittedFeature, Model, design_from
from flockstep_features.stored.crowd_columns import CrowdColumn
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_column, load_problem


@dataclass(frozen=True)
class Opened:
    scores: Floats
    baseline: Floats
    failed: list[str]  # the features that were scored as unknown


def open_holdout(
    project: Project, holdout: Problem, model: Model, baseline: Model, crowd: Sequence[CrowdColumn]
) -> Opened:
    features = {fitted.feature.pk: fitted for fitted in (*model.features, *baseline.features)}
    names = {name for fitted in features.values() for name in fitted.part.inputs}
    table = pd.DataFrame(
        {c.name: load_column(project, c) for c in project.columns.filter(name__in=names)},
        index=pd.RangeIndex(project.n_rows),
    )
    for column in crowd:  # nobody labels the holdout
        table[column.name] = column.by_people.fillna(column.without_people)
    count, failed = len(holdout.rows), []
    with_past = np.concatenate([load_problem(project).rows, holdout.rows])

    def block_of(fitted: FittedFeature) -> Floats:
        rows = with_past if fitted.part.looks_back else holdout.rows
        try:
            return fitted.encoded(table[fitted.part.inputs].iloc[rows])[-count:]
        except FeatureError:  # its message and its line are the feature's to choose: drop both
            failed.append(fitted.feature.name)
            return np.full((count, len(fitted.part.outputs)), UNKNOWN)

    blocks = dict(zip(features, parallel_map(block_of, features.values()), strict=True))

    def scores_by(one: Model) -> Floats:
        design = design_from(count, one.features, [blocks[f.feature.pk] for f in one.features])
        return one.final.raw_scores(design.matrix(0))

    return Opened(scores_by(model), scores_by(baseline), sorted(failed))
