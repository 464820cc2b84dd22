"""A feature's versions: each is a row that points to the one before."""

import difflib
from dataclasses import dataclass

from flockstep.checks.reports import is_next_version, made_up_name
from flockstep_features.models import Feature, Origin, Status


@dataclass(frozen=True)
class Version:
    feature: Feature
    diff: str  # against the version before; empty for the first


def link_to_previous(feature: Feature, *, is_valid: bool) -> None:
    """Link a submission to the feature that it was edited from, or that has the same name.

    An invalid version supersedes only other invalid ones, so a typo can't hide a working feature.
    """
    previous = feature.previous or _same_idea(feature)
    if previous is None:
        return
    if not _is_named(feature) and (_is_named(previous) or not feature.inputs):
        feature.name = previous.name
    chain = _chain(previous)
    superseded = [old.pk for old in chain if is_valid or old.status == Status.INVALID]
    Feature.objects.filter(pk__in=superseded).update(latest=False)
    feature.previous, feature.version = chain[-1], chain[-1].version + 1


def history(feature: Feature) -> list[Version]:
    """Every version, newest first."""
    chain = _chain(feature)
    diffs = ["", *map(_diff, chain, chain[1:])]
    return list(map(Version, chain, diffs))[::-1]


def _is_named(feature: Feature) -> bool:
    return feature.name != made_up_name(feature.inputs)


def _same_idea(feature: Feature) -> Feature | None:
    """The same author's earlier feature with this name, unless it reads different columns."""
    if feature.origin != Origin.CODE or feature.forked_from_id is not None:
        return None
    namesakes = Feature.objects.filter(
        project=feature.project,
        origin=Origin.CODE,
        author=feature.author,
        credit=feature.credit,
        by_scout=feature.by_scout,
        name=feature.name,
        latest=True,
    ).exclude(status=Status.PENDING)
    for other in namesakes.order_by("-pk"):
        is_invalid = other.status == Status.INVALID
        if is_next_version(feature.name, feature.inputs, other.inputs, earlier_invalid=is_invalid):
            return other
    return None


def _chain(feature: Feature) -> list[Feature]:
    """This feature with its earlier and later judged versions, oldest first."""
    chain = [feature]
    while chain[0].previous is not None:
        chain.insert(0, chain[0].previous)
    judged = Feature.objects.exclude(status=Status.PENDING)
    while following := judged.filter(previous=chain[-1]).first():
        chain.append(following)
    return chain


def _diff(old: Feature, new: Feature) -> str:
    lines = difflib.unified_diff(old.source.splitlines(), new.source.splitlines(), lineterm="", n=2)
    return "\n".join(list(lines)[2:])  # without the two file names
