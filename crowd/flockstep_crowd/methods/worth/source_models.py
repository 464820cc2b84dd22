"""Out-of-fold predictions from machine features, crowd features, and both.

All three come from one kind of model, so that they differ by their features alone. Columns get
the quick model. Embeddings get a linear one: trees make poor use of them, which would overstate
what the crowd adds.
"""

from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.linear_model import LogisticRegression, Ridge

from flockstep.model.design import Floats
from flockstep.model.quick import fit_reference
from flockstep.model.values import FeatureValues
from flockstep.stats.losses import model_target, predictions, prior_scores
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Task
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.stand_ins.ridge import fit_ridge

Source = Literal["majority", "guesses", "machine", "crowd", "hybrid"]


def predict_by_source(
    problem: Problem, machine: pd.DataFrame | Vectors | None, crowd: pd.DataFrame | None
) -> dict[Source, Floats]:
    """Probabilities (rows, classes) or numbers (rows,), from the fewest features to the most."""
    features: dict[Source, list[FeatureValues]] = {}
    if isinstance(machine, pd.DataFrame):
        if machine.size:
            features["machine"] = [FeatureValues((machine.reset_index(drop=True),))]
    elif machine is not None:
        features["machine"] = [_embedding_scores(problem, machine)]
    if crowd is not None and crowd.notna().to_numpy().any():
        features["crowd"] = [FeatureValues((_indicators(crowd),))]
    if len(features) == 2:
        features["hybrid"] = features["machine"] + features["crowd"]

    predict = _linear if isinstance(machine, np.ndarray) else _trees
    predicted: dict[Source, Floats] = {"majority": _readable(problem.task, prior_scores(problem))}
    return predicted | {source: predict(problem, used) for source, used in features.items()}


def _indicators(answers: pd.DataFrame) -> pd.DataFrame:
    """A column of 1, 0 or NaN for each yes/no question, and for each option that was chosen."""
    columns = []
    for _, values in answers.items():
        if is_numeric_dtype(values):
            columns.append(values.astype("float64").to_frame())
        else:
            columns.append(pd.get_dummies(values, dtype="float64").mask(values.isna(), axis=0))
    return pd.concat(columns, axis=1, ignore_index=True).reset_index(drop=True)


def _embedding_scores(problem: Problem, vectors: Vectors) -> FeatureValues:
    """Reduce embeddings to cross-fitted scores, or their many columns would swamp the answers."""
    y = model_target(problem)
    outputs = np.eye(problem.n_classes)[y] if problem.task is Task.MULTICLASS else y[:, None] * 1.0
    frames = []
    for fold in problem.folds:
        ridge = fit_ridge(vectors[fold.train], outputs[fold.train])
        scores = ridge.scores(vectors)
        scores[fold.train] = ridge.left_out
        frames.append(pd.DataFrame(scores / (ridge.left_out.std() or 1.0)))
    return FeatureValues(tuple(frames))


def _trees(problem: Problem, features: list[FeatureValues]) -> Floats:
    return _readable(problem.task, fit_reference(problem, features).scores)


def _linear(problem: Problem, features: list[FeatureValues]) -> Floats:
    y = model_target(problem)
    predicted = _readable(problem.task, prior_scores(problem))
    for k, fold in enumerate(problem.folds):
        table = pd.concat([f.for_fold(k) for f in features], axis=1, ignore_index=True)
        table = table.astype(np.float64)
        inputs = 2 * (table - table.iloc[fold.train].mean()).fillna(0).to_numpy()
        train, test = inputs[fold.train], inputs[fold.test]
        if problem.task is Task.NUMERIC:
            predicted[fold.test] = Ridge().fit(train, y[fold.train]).predict(test)
        elif np.ptp(y[fold.train]):  # the earliest rows may all be of one class
            model = LogisticRegression(max_iter=500).fit(train, y[fold.train])
            predicted[fold.test] = 0
            predicted[np.ix_(fold.test, model.classes_)] = model.predict_proba(test)
    return predicted


def _readable(task: Task, scores: Floats) -> Floats:
    values = predictions(task, scores)
    if task is Task.BINARY:
        return np.hstack([1 - values, values])
    return values[:, 0] if task is Task.NUMERIC else values
