"""Load a project's rows, features and fits in the form that `flockstep.releasing` takes."""

from collections.abc import Sequence

import pandas as pd

from flockstep.embedding import embedding_name
from flockstep.model.quick import Reference, fit_design
from flockstep.releasing.fitting import Accepted, FittedFeature, embeddings_read
from flockstep.releasing.making import Material
from flockstep.stats.estimates import Estimate
from flockstep.stats.metrics import evaluate
from flockstep.tables.schema import Kind
from flockstep_explain.releases.scoring import holdout_problem
from flockstep_features.models import Feature
from flockstep_features.sandbox.pool import with_child
from flockstep_features.stored.designs import design_of
from flockstep_features.stored.embeddings import embedding_of
from flockstep_features.stored.fits import reference_of, stored_fit
from flockstep_features.stored.values import load_values
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_column, load_problem


def material_of(project: Project, features: Sequence[Feature]) -> Material:
    columns = [column for column in project.columns.defer("profile") if column.is_readable]
    values = {column.name: load_column(project, column) for column in columns}
    pictures = {column.name: column for column in columns if column.kind == Kind.IMAGE}
    for name in embeddings_read({f.source: f.inputs for f in features}, list(pictures)):
        values.setdefault(embedding_name(name), embedding_of(project, pictures[name]))
    table = pd.DataFrame(values, index=pd.RangeIndex(project.n_rows), copy=False)
    return Material(table, load_problem(project), holdout_problem(project), with_child)


def as_accepted(project: Project, features: Sequence[Feature]) -> list[Accepted]:
    return [
        Accepted(f.pk, f.name, "" if f.column_id else f.source, load_values(project, f))
        for f in features
    ]


def among(stored: Sequence[Feature], features: Sequence[FittedFeature]) -> list[Feature]:
    """The stored features that these were fitted from."""
    by_id = {feature.pk: feature for feature in stored}
    return [by_id[fitted.feature.id] for fitted in features]


def readable_cost(project: Project, accepted: Sequence[Feature], metric: str) -> Estimate:
    """How the quick model's score changes without the black boxes."""
    whole, readable = (
        reference_of(project, features, design_of(project, features)).scores
        for features in (accepted, [feature for feature in accepted if feature.readable])
    )
    return evaluate(load_problem(project), readable, less=whole)[metric]


def cross_validate(project: Project, features: Sequence[FittedFeature]) -> Reference:
    chosen = among(list(project.features.filter(pk__in=[f.feature.id for f in features])), features)
    design = design_of(project, chosen)
    return stored_fit(project, chosen, design) or fit_design(load_problem(project), design)
