"""The slow test: fit every fold again, and see what the model itself makes of a feature."""

from collections.abc import Iterable, Sequence

from flockstep_features.reference.encoding import Floats, build_design
from flockstep_features.reference.losses import prior_scores
from flockstep_features.verdicts.accepted import Profile
from flockstep_platform.tables.problem import Problem


def refit(problem: Problem, features: Iterable[Sequence[Profile]]) -> Floats:
    """The out-of-fold raw scores of the reference model on these features."""
    design = build_design(len(problem.y), [[p.column for p in feature] for feature in features])
    if not design.columns:
        return prior_scores(problem)
    # Most accepted features never get here, and LightGBM is slow to import.
    from flockstep_features.reference.model import fit_scores

    return fit_scores(problem, design)
