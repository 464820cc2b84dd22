"""Score releases: on the holdout, on some development rows, and against each other."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.model.design import Floats
from flockstep.stats.losses import prior
from flockstep.stats.metric_names import Metric
from flockstep.stats.metrics import FORMULAS, evaluate
from flockstep.tables.problem import HOLDOUT, Fold, Problem
from flockstep.tables.schema import Task
from flockstep_explain.releases.findings import Scores
from flockstep_explain.releases.models import Release
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem, load_splits
from flockstep_platform.storage.files import load_frame, save_frame

CERTAIN = 30.0  # as a logit


def holdout_problem(project: Project) -> Problem | None:
    """The holdout as one fold's test rows. It holds their labels."""
    problem, splits = load_problem(project), load_splits(project)
    sealed = splits[splits["part"] == HOLDOUT].sort_values("order", kind="stable")
    if sealed.empty:
        return None
    return replace(
        testing(problem, np.arange(len(sealed))),
        y=sealed["y"].to_numpy(problem.y.dtype),
        units=np.unique(sealed["unit"].to_numpy(), return_inverse=True)[1],
        rows=sealed.index.to_numpy(np.intp),
    )


def testing(problem: Problem, rows: NDArray[np.intp]) -> Problem:
    """The problem, to be scored on these rows alone."""
    return replace(problem, folds=(Fold(rows[:0], rows),))


def scores_of(problem: Problem, metric: str, scores: Floats, baseline: Floats) -> Scores:
    return Scores(
        rows=len(problem.tested),
        score=evaluate(problem, scores)[metric],
        baseline=evaluate(problem, baseline)[metric],
        change=evaluate(problem, scores, less=baseline)[metric],
    )


def best_guess(problem: Problem, metric: Metric) -> float:
    """The best score that one answer for all of the tested rows can get."""
    y = problem.y[problem.tested]
    guesses = [prior(problem, y)]
    if problem.task is Task.NUMERIC:
        guesses.append(np.median(y, keepdims=True))
    elif problem.task is Task.BINARY:  # the rarer class may give the better F1
        guesses.append(np.array([CERTAIN]))
    scores = [FORMULAS[metric.key](y, np.tile(guess, (len(y), 1)))[0] for guess in guesses]
    return max(scores) if metric.higher_is_better else min(scores)


def save_scores(project: Project, out_of_fold: Floats, holdout: Floats | None) -> str:
    stacked = out_of_fold if holdout is None else np.vstack([out_of_fold, holdout])
    return save_frame(f"{project.folder}/releases", pd.DataFrame(stacked).rename(columns=str))


def splits_key(project: Project) -> str:
    """Changes when rows, labels or folds do."""
    return str(pd.util.hash_pandas_object(load_splits(project)).sum())


def paired_scores(new: Release, old: Release, metric: str) -> tuple[Scores | None, Scores | None]:
    """Cross-validated and on the holdout, with `old` as the baseline, if their rows are alike."""
    project = new.project
    if not new.splits_key == old.splits_key == splits_key(project):
        return None, None
    problem, holdout = load_problem(project), holdout_problem(project)
    after, before = (load_frame(release.scores_file).to_numpy() for release in (new, old))
    cut = len(problem.y)
    return (
        scores_of(problem, metric, after[:cut], before[:cut]),
        scores_of(holdout, metric, after[cut:], before[cut:]) if holdout else None,
    )
