"""The judge on a whole table, with the product's own folds and holdout, and useless features."""

from collections.abc import Iterable
from itertools import count

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from flockstep.model.values import FeatureValues
from flockstep.tables.folds import make_splits
from flockstep.tables.problem import Problem, build_problem
from flockstep.tables.schema import Task
from flockstep.tables.targets import Target
from flockstep.verdicts.accepted import Member
from flockstep.verdicts.judge import Judge, Ruling, Verdict
from tests.support.made_up import Table


def problem_of(
    y: np.ndarray, task: Task, *, by: np.ndarray | None = None, ordered: bool = False
) -> Problem:
    classes = () if task is Task.NUMERIC else tuple(map(str, range(int(y.max()) + 1)))
    target = Target(task, classes, y.astype(float), pd.Series(y), ())
    splits, _ = make_splits(target, None if by is None else pd.Series(by), ordered=ordered)
    return build_problem(splits, task=task, n_classes=len(classes), ordered=ordered)


class Trials:
    """A `Judge`, and an accepted set of the table's columns (by default, all of them)."""

    def __init__(
        self, columns: pd.DataFrame, problem: Problem, accepted: Iterable[str] | None = None
    ) -> None:
        self.problem, self.ids = problem, count()
        self.judge = Judge(problem, columns.reindex(problem.rows).reset_index(drop=True))
        names = columns if accepted is None else accepted
        self.accepted = [self.judge.column(next(self.ids), name) for name in names]

    def member(self, output: object, name: str = "", **details) -> Member:
        """`output` is a column or a frame with a value for every row of the table."""
        if not isinstance(output, FeatureValues):
            frame = pd.DataFrame(output).iloc[self.problem.rows]
            output = FeatureValues((frame.reset_index(drop=True),))
        id_ = next(self.ids)
        return self.judge.member(id_, name or f"feature {id_}", output, **details)

    def verdict(self, output: object, **details) -> Verdict:
        """Of an author whose budget is whole."""
        return self.judge.judge([self.member(output, **details)], self.accepted).verdicts[0]

    def batch(self, outputs: Iterable[object], **options) -> Ruling:
        members = [each if isinstance(each, Member) else self.member(each) for each in outputs]
        return self.judge.judge(members, self.accepted, **options)

    def target_encoded(self, categories: np.ndarray) -> FeatureValues:
        """Fitted inside each fold, and cross-fitted on its training rows."""
        codes, y = categories[self.problem.rows, None], self.problem.y
        kind = "continuous" if self.problem.task is Task.NUMERIC else self.problem.task.value
        frames = []
        for fold in self.problem.folds:
            encoder = TargetEncoder(target_type=kind, cv=KFold(5, shuffle=True, random_state=0))
            crossed = encoder.fit_transform(codes[fold.train], y[fold.train])
            encoded = encoder.transform(codes)
            encoded[fold.train] = crossed
            frames.append(pd.DataFrame(encoded))
        return FeatureValues(tuple(frames))


def noise(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    rows = len(table.y)
    return [
        rng.normal(size=rows),
        rng.normal(size=(rows, 4)),
        rng.integers(0, rng.choice([3, 30, 300]), rows).astype(str),
        rng.random(rows) < rng.choice([0.03, 0.5]),
        np.where(rng.random(rows) < 0.85, np.nan, rng.integers(0, 2, rows)),
    ][rng.integers(5)]


def copy(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    column = table.columns[rng.choice(table.may_matter)]
    if pd.api.types.is_numeric_dtype(column):
        changes = [column * 2.54 + 7, -column, np.arcsinh(column), column.rank()]
    else:
        changes = [column + "!", pd.get_dummies(column), column == column.mode()[0]]
    return changes[rng.integers(len(changes))]


def noisy_copy(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    column, rows = table.columns[rng.choice(table.may_matter)], len(table.y)
    if pd.api.types.is_numeric_dtype(column):
        return column + rng.normal(0, column.std() * rng.choice([0.01, 0.1, 0.3, 1]), rows)
    kept = rng.random(rows) > rng.choice([0.02, 0.1, 0.3])
    return column.where(kept, rng.permutation(column.to_numpy()))


def encoded_noise(trials: Trials, table: Table, rng: np.random.Generator) -> object:
    return trials.target_encoded(rng.integers(0, rng.choice([10, 100, 1000]), len(table.y)))


USELESS = {
    "Noise": noise,
    "Copies": copy,
    "Noisy copies": noisy_copy,
    "Target-encoded noise": encoded_noise,
}
