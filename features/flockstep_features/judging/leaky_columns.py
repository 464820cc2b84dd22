"""The table's columns that look like leaks of the target."""

from flockstep_platform.models import Project


def leaky_columns(project: Project) -> frozenset[str]:
    """Whether or not they were judged as features. The first call makes a pass over the table."""
    # Imported here because it is slow, and pages import this module at start-up.
    from flockstep_features.judging.verdicts import table_leaks

    return frozenset(table_leaks(project))
