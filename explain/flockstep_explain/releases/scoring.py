"""Keep releases' scores, to compare them row by row."""

import numpy as np
import pandas as pd

from flockstep.model.design import Floats
from flockstep.releasing.conclusions import Scores
from flockstep.releasing.scoring import holdout_of, scored_folds, scores_of
from flockstep.tables.problem import Problem
from flockstep_explain.releases.models import Release
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem, load_splits
from flockstep_platform.storage.files import load_frame, save_frame


def holdout_problem(project: Project) -> Problem | None:
    return holdout_of(load_problem(project), load_splits(project))


def save_scores(project: Project, out_of_fold: Floats, holdout: Floats | None) -> str:
    stacked = out_of_fold if holdout is None else np.vstack([out_of_fold, holdout])
    return save_frame(f"{project.folder}/releases", pd.DataFrame(stacked).rename(columns=str))


def splits_key(project: Project) -> str:
    """Changes when rows, labels or folds do."""
    return str(pd.util.hash_pandas_object(load_splits(project)).sum())


def paired_scores(new: Release, old: Release, metric: str) -> tuple[Scores | None, Scores | None]:
    """Cross-validated and on the holdout, with `old` as the baseline, if they had the same rows."""
    project = new.project
    if not new.splits_key == old.splits_key == splits_key(project):
        return None, None
    problem, holdout = load_problem(project), holdout_problem(project)
    after, before = (load_frame(release.scores_file).to_numpy() for release in (new, old))
    cut = len(problem.y)
    problem = scored_folds(problem, after[:cut], before[:cut])
    return (
        scores_of(problem, metric, after[:cut], before[:cut]),
        scores_of(holdout, metric, after[cut:], before[cut:]) if holdout else None,
    )
