"""Actions on a view's results: proposing a pruning, and saving a feature."""

from collections.abc import Sequence
from typing import TypeVar

from flockstep.checks.reports import MAX_NAME_LENGTH
from flockstep.errors import InputError
from flockstep.tables.wording import quote, shorten, some
from flockstep_explain.structure import sources
from flockstep_explain.structure.models import Data, View
from flockstep_explain.structure.questions import Question, stored
from flockstep_explain.structure.reports.clusters import clusters
from flockstep_explain.structure.reports.components import components
from flockstep_explain.structure.reports.groups import groups
from flockstep_explain.structure.variables import Variable
from flockstep_features.models import Feature
from flockstep_features.stored.changes import log
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Project, User

Item = TypeVar("Item")

MAX_REASON_LENGTH = 1000


def propose_pruning(
    *, project: Project, feature_ids: Sequence[int], reason: str, member: User
) -> list[Feature]:
    """Ask the reviewers to retire these. Nothing leaves the accepted set until one agrees."""
    reason = " ".join(reason.replace("\0", "").split())
    if not reason or len(reason) > MAX_REASON_LENGTH:
        raise InputError(f"Give the reviewers a reason, in up to {MAX_REASON_LENGTH:,} characters.")
    if not feature_ids:
        raise InputError("Choose the features to prune.")
    with writing(project.pk):
        features = list(project.features.filter(pk__in=feature_ids).accepted())
        if len(features) < len(set(feature_ids)):
            raise InputError("Some of those features are not in the accepted set. Look again.")
        proposal = f"Proposed by {member}: {reason}"
        new = [feature for feature in features if feature.pruning_reason != proposal]
        # `reviewed` keeps jobs from replacing this proposal with their automatic ones.
        project.features.filter(pk__in=[f.pk for f in new]).update(
            pruning_reason=proposal, reviewed=True
        )
        for feature in new:
            log(feature, "proposed pruning", reason=reason, actor=member)
    return features


def save_as_feature(*, question: Question, number: int, author: User) -> Feature:
    """Submit the component or group of this number, or the clustering, for a verdict."""
    result = stored(question)
    if result is None or result.stamp != question.stamp:
        raise InputError("This view has not been computed for the present values. Open it first.")
    writers = {View.COMPONENTS: _component, View.CLUSTERS: _clusters, View.GROUPS: _group}
    name, source = writers[question.view](question, result.data, number)
    with writing(question.project.pk):
        same = Feature.objects.filter(project=question.project, source=source).listed().last()
        return same or submit_source(
            project=question.project, source=source, author=author, name=name
        )


def _component(question: Question, data: Data, number: int) -> tuple[str, str]:
    component = _numbered(components(question, data).components, number, "component")
    name = shorten(f"Component: {component.words}", MAX_NAME_LENGTH)
    return name, sources.component_source(
        _columns(question.variables),
        means=data["means"],
        spreads=data["spreads"],
        weights=data["weights"][number - 1],
        name=name,
        description=(
            f"Principal component {number} of {len(question.variables)} columns, with "
            f"{component.share:.0%} of their variance. It rises with {component.words}."
        ),
    )


def _clusters(question: Question, data: Data, number: int) -> tuple[str, str]:
    found, names = (
        clusters(question, data).clusters,
        [variable.name for variable in question.variables],
    )
    name = shorten(f"{len(found)} clusters of {some(names, 2)}", MAX_NAME_LENGTH)
    return name, sources.clusters_source(
        _columns(question.variables),
        means=data["means"],
        spreads=data["spreads"],
        centres={f"{c.number}: {c.words}": c.centre for c in found},
        name=name,
        description=f"The nearest of {len(found)} k-means centres, on {some(names, 8)}.",
    )


def _group(question: Question, data: Data, number: int) -> tuple[str, str]:
    group = _numbered(groups(question, data).groups, number, "group")
    members = [variable for variable in question.variables if variable.key in group.members]
    if len(members) == 1:
        raise InputError(f"{quote(group.formula)} is a column or a feature already.")
    name = shorten(group.formula, MAX_NAME_LENGTH)
    return name, sources.group_source(
        _columns(members),
        join=group.join,
        name=name,
        description="A group found by Mind the Gap: it is common in some clusters of rows, and "
        "rare in the others.",
    )


def _numbered(items: list[Item], number: int, what: str) -> Item:
    if not 1 <= number <= len(items):
        raise InputError(f"There is no {what} {number}: this view has {len(items)}.")
    return items[number - 1]


def _columns(variables: Sequence[Variable]) -> Sequence[Variable]:
    if features := [variable.name for variable in variables if not variable.is_column]:
        raise InputError(f"A feature reads only columns. Leave out {some(features)} to save this.")
    return variables
