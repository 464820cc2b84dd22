"""The table's columns that give the target away."""

from flockstep_platform.models import Project


def leaky_columns(project: Project) -> frozenset[str]:
    """Whether or not they were judged as features. The first call makes a pass over the table."""
    from flockstep_features.judging.verdicts import (
        table_leaks,  # pages import this module at start-up
    )

    return frozenset(table_leaks(project))
