"""The contributors' board: people and crowd studies, with their credit."""

from collections import defaultdict
from dataclasses import dataclass

from flockstep_explain.models import Board
from flockstep_features.estimates import Estimate
from flockstep_features.models import Feature, Origin, Status
from flockstep_platform.models import Project


@dataclass(frozen=True)
class Contributor:
    name: str
    is_study: bool
    submitted: int
    accepted: int
    credit: Estimate | None  # loss saved beyond the baseline; None until it is shared out
    share: float  # of all positive credit


def contributor_of(feature: Feature) -> str:
    """A study and a person may have the same name."""
    return f"{'study' if feature.origin == Origin.CROWD else 'person'}:{feature.credit}"


def list_contributors(project: Project) -> list[Contributor]:
    board = Board.objects.filter(project=project).first() or Board()
    features = Feature.objects.filter(project=project, baseline=False).listed()
    theirs = defaultdict(list)
    for feature in features.only("origin", "credit", "status"):
        theirs[contributor_of(feature)].append(feature)
    credits = {key: Estimate(**credit) for key, credit in board.credit.items() if key in theirs}
    total = sum(max(credit.value, 0) for credit in credits.values()) or 1
    contributors = [
        Contributor(
            name=own[0].credit,
            is_study=own[0].origin == Origin.CROWD,
            submitted=len(own),
            accepted=sum(feature.status == Status.ACCEPTED for feature in own),
            credit=credits.get(key),
            share=max(credits[key].value, 0) / total if key in credits else 0,
        )
        for key, own in theirs.items()
    ]
    return sorted(contributors, key=lambda one: (-one.share, -one.accepted, one.name))
