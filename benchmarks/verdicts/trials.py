"""The verdict rule on a table, with the product's own folds and holdout and no database."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from flockstep.model.values import FeatureValues
from flockstep.tables.folds import make_splits
from flockstep.tables.problem import Problem, build_problem
from flockstep.tables.schema import Task
from flockstep.tables.targets import Target
from flockstep.verdicts.accepted import AcceptedSet, Member, profile
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.identities import Identities
from flockstep.verdicts.layout import Layout
from flockstep.verdicts.leaks import Provenance
from flockstep.verdicts.refit import refit
from flockstep.verdicts.rule import decide


def problem_of(
    y: np.ndarray, task: Task, *, by: np.ndarray | None = None, ordered: bool = False
) -> Problem:
    classes = () if task is Task.NUMERIC else tuple(map(str, range(int(y.max()) + 1)))
    target = Target(task, classes, y.astype(float), pd.Series(y), ())
    splits, _ = make_splits(target, None if by is None else pd.Series(by), ordered=ordered)
    return build_problem(splits, task=task, n_classes=len(classes), ordered=ordered)


class Trials:
    """Judges candidates against the `accepted` columns of a table (by default, all of them)."""

    def __init__(
        self, columns: pd.DataFrame, problem: Problem, accepted: Iterable[str] | None = None
    ) -> None:
        self.problem = problem
        self.layout = Layout(problem)
        members = [
            Member(id_, name, profile(self.layout, self.values(columns[name])))
            for id_, name in enumerate(columns if accepted is None else accepted)
        ]
        scores = refit(problem, [member.profiles for member in members])
        self.accepted = AcceptedSet(self.layout, members, scores)
        numbers = columns.select_dtypes("number") if problem.task is Task.NUMERIC else {}
        self.identities = Identities(
            problem, {name: numbers[name].to_numpy(float)[problem.rows] for name in numbers}
        )

    def values(self, output: object) -> FeatureValues:
        """From a column or a frame that has a value for every row of the table."""
        frame = pd.DataFrame(output).iloc[self.problem.rows]
        return FeatureValues((frame.reset_index(drop=True),))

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

    def judge(
        self,
        candidate: object,
        provenance: Provenance = Provenance.NEW_COLUMNS,
        earlier_attempts: int = 0,
    ) -> Finding:
        values = candidate if isinstance(candidate, FeatureValues) else self.values(candidate)
        return decide(
            self.accepted.members,
            lambda: self.accepted,
            self.identities,
            profile(self.layout, values),
            provenance=provenance,
            earlier_attempts=earlier_attempts,
        )
