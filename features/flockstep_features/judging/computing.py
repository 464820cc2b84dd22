"""Run a feature's source on a project's rows, and turn the outcome into a feature's fields."""

from collections.abc import Collection, Iterable
from typing import Any

from flockstep.checks.reports import name_of, why_unreadable
from flockstep.checks.run import Checked, check_feature
from flockstep.model.values import FeatureValues
from flockstep.tables.kinds import kind_of
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_features.sandbox.pool import with_child
from flockstep_features.stored.embeddings import embeddings_of
from flockstep_features.stored.values import save_values
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import development_rows, load_problem, profile_of


def check_source(
    project: Project,
    source: str,
    aggregates: Aggregates | None = None,
    *,
    columns: Iterable[Column] | None = None,
    allowed: Collection[str] = (),
) -> Checked:
    """`columns` replace the saved ones. Those in `allowed` are readable even if unavailable."""
    columns = list(project.columns.all() if columns is None else columns)
    readable = {column for column in columns if column.is_readable or column.name in allowed}
    return check_feature(
        source,
        table=development_rows(project, [column for column in columns if column in readable]),
        problem=load_problem(project),
        forbidden={
            column.name: why_unreadable(column.use) for column in columns if column not in readable
        },
        aggregates=aggregates,
        embeddings=embeddings_of(project, columns),
        runner=with_child,
    )


def stored_output(project: Project, values: FeatureValues) -> dict[str, Any]:
    """Save the values, and return the `Feature` fields that describe them."""
    return {
        "values_files": save_values(project, values),
        "profile": output_profile(project, values),
    }


def declared_fields(checked: Checked, given_name: str) -> dict[str, Any]:
    """The `Feature` fields that the file declares, and what it printed."""
    return {
        "name": name_of(checked, given_name),
        "description": checked.description,
        "inputs": list(checked.inputs),
        "readable": checked.readable,
        "printed": checked.printed,
    }


def output_profile(project: Project, values: FeatureValues) -> dict[str, Any]:
    first = values.out_of_fold(load_problem(project)).iloc[:, 0]
    return profile_of(project, first, kind_of(first))
