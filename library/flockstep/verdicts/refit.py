"""The slow test: fit every fold again, and see what the model itself makes of a feature."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from flockstep.model.design import Design, Floats, build_design
from flockstep.stats.estimates import Estimate
from flockstep.tables.problem import Problem
from flockstep.verdicts.accepted import AcceptedSet, Profile


def design_of(problem: Problem, features: Iterable[Sequence[Profile]]) -> Design:
    return build_design(len(problem.y), [[p.column for p in feature] for feature in features])


def refit(problem: Problem, features: Iterable[Sequence[Profile]]) -> Floats:
    """The out-of-fold raw scores of the reference model on these features."""
    from flockstep.model.quick import fit_scores  # LightGBM is slow to import

    return fit_scores(problem, design_of(problem, features))


def refit_gain(accepted: AcceptedSet, candidate: Sequence[Profile]) -> Estimate:
    """It is remembered, as a feature is often tried, given a name, tried again and submitted."""
    key = _digest(candidate)
    if key not in accepted.refitted:
        layout = accepted.layout
        scores = refit(layout.problem, [*(m.profiles for m in accepted.members), candidate])
        accepted.refitted[key] = layout.yardstick.compare(before=accepted.all_scores, after=scores)
    return accepted.refitted[key]


def _digest(candidate: Sequence[Profile]) -> bytes:
    digest = hashlib.sha256()
    for column in (p.column for p in candidate):
        digest.update(bytes([column.categorical, column.reads_labels]))
        for values in column.versions:
            digest.update(np.ascontiguousarray(values).data)
    return digest.digest()
