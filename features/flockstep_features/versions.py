"""A feature's versions: each is a row that points to the one before."""

import difflib
from dataclasses import dataclass

from flockstep_features.models import Feature, Origin, Status


@dataclass(frozen=True)
class Version:
    feature: Feature
    diff: str  # against the version before; empty for the first


def link_to_previous(feature: Feature) -> None:
    """Make a new submission the next version, if it was edited from one or plainly is one."""
    previous = feature.previous or _same_idea(feature)
    if previous is None:
        return
    previous = _chain(previous)[-1]
    Feature.objects.filter(pk=previous.pk).update(latest=False)
    feature.previous, feature.version = previous, previous.version + 1


def history(feature: Feature) -> list[Version]:
    """Every version, newest first."""
    chain = _chain(feature)
    diffs = ["", *map(_diff, chain, chain[1:])]
    return list(map(Version, chain, diffs))[::-1]


def _same_idea(feature: Feature) -> Feature | None:
    """The same author's feature of the same name, unless it reads quite other columns."""
    if feature.origin != Origin.CODE:
        return None
    namesakes = Feature.objects.filter(
        project=feature.project,
        origin=Origin.CODE,
        author=feature.author,
        credit=feature.credit,
        name=feature.name,
        latest=True,
    ).exclude(status=Status.PENDING)
    for other in namesakes.order_by("-pk"):
        if other.status == Status.INVALID or set(other.inputs) & set(feature.inputs):
            return other
    return None


def _chain(feature: Feature) -> list[Feature]:
    """The judged versions around this one, oldest first."""
    chain = [feature]
    while chain[0].previous is not None:
        chain.insert(0, chain[0].previous)
    judged = Feature.objects.exclude(status=Status.PENDING)
    while not chain[-1].latest and (following := judged.filter(previous=chain[-1]).first()):
        chain.append(following)
    return chain


def _diff(old: Feature, new: Feature) -> str:
    lines = difflib.unified_diff(old.source.splitlines(), new.source.splitlines(), lineterm="", n=2)
    return "\n".join(list(lines)[2:])  # without the two file names
